"""The maps and modes in which a bot practises, and the senses that it needs there."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from neatrumble_server.arena.state import EMPTY
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.match import NO_TEAMS, Loadout, Match, Sides
from neatrumble_shared.scenarios import ENDLESS, Scenario
from neatrumble_shared.sensors import HILL_SENSORS, RANGE_SENSORS

# Of the arenas. Strength is rated in the open free-for-all, and an evening on one map must not
# cost a bot what it knew.
_PLAIN_SHARE = 0.4
_ALLY_SENSORS = ("ally1.near", "ally1.dx", "ally1.dy")


class Environment(NamedTuple):
    scenario: Scenario = ENDLESS
    loadouts: Sides = NO_TEAMS  # of the learners, and of their opponents

    def seated(self, bot: Bot) -> Self:
        """The teams take either end of the map. One of the learners stands in for their owner."""
        (own, other), rng = self.loadouts, bot.rng
        if own.get("team") and other.get("team") and rng.random() < 0.5:
            own, other = own | Loadout(team=other["team"]), other | Loadout(team=own["team"])
        if own.get("team") and bot.rewards["guard"]:
            own = own | Loadout(owner=int(rng.integers(bot.recipe.schooling.learners)))
        return self._replace(loadouts=(own, other))


PLAIN = Environment()


def draw_environment(
    bot: Bot, environments: Sequence[Environment], *, tactics: bool
) -> Environment:
    """Tactics are for where the bot is. Skills must also stay good in the open."""
    others = [environment for environment in environments if tactics or environment != PLAIN]
    if not others or (not tactics and bot.rng.random() < _PLAIN_SHARE):
        return PLAIN
    return others[bot.rng.integers(len(others))].seated(bot)


def senses_for(environments: Sequence[Environment]) -> tuple[str, ...]:
    """Each sense costs time and storage, so a bot gains it when it first has a use for it."""
    uses = {
        RANGE_SENSORS: any(scenario.map.walls for scenario, _ in environments),
        HILL_SENSORS: any(scenario.goal == "hill" for scenario, _ in environments),
        _ALLY_SENSORS: any(own.get("team") for _, (own, _) in environments),
    }
    return tuple(name for names, used in uses.items() if used for name in names)


def environment_of(match: Match, seat: int) -> Environment:
    """What a ship of a live game faces, as two equal sides."""
    ships, scenario = match.arena.ships, match.scenario
    ship = ships[seat]
    if scenario.goal == "kills":  # here a team is a squad, whose enemies also fight each other
        return Environment(scenario.endless(), (Loadout(team=1) if ship.team else {}, {}))
    rivals = ships[(ships["pilot"] != EMPTY) & (ships["team"] != ship.team)]
    own, other = (
        Loadout(team=team, shield=float(like.full_shield), weapon=int(like.first_weapon))
        for team, like in ((1, ship), (2, rivals[0] if len(rivals) else ship))
    )
    return Environment(scenario.endless(), (own, other))
