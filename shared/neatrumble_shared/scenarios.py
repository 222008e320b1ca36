"""The game modes as people see them, and the rules of a round as an arena takes them."""

from typing import Literal, NamedTuple

from neatrumble_shared.maps import OPEN, Map

Mode = Literal["free", "teams", "hill", "waves", "hero"]
# What a score counts: a ship's kills, the other team's losses, a team's seconds on the hill, its
# ships that still fly when nobody respawns, or those that it has left in a wave.
Goal = Literal["kills", "team_kills", "hill", "elimination", "waves"]

# The phases of a round. Nothing moves but in the fight.
PHASES = ("fight", "countdown", "standings")
FIGHT, COUNTDOWN, STANDINGS = range(len(PHASES))
DEFENDERS, ATTACKERS = 1, 2  # the teams in waves


class ModeInfo(NamedTuple):
    label: str
    description: str
    teams: tuple[str, ...] = ()  # the names of teams 1 and 2, if there are sides
    equal_teams: bool = False  # people choose theirs, and bots make up the numbers
    has_hero: bool = False  # the mode brings its own bots, and a person may fly the first


MODES: dict[Mode, ModeInfo] = {
    "free": ModeInfo(
        "Free for all", "Everyone against everyone. The first to the winning score takes the round."
    ),
    "teams": ModeInfo(
        "Team deathmatch",
        "Two teams of people and bots. Each ship that one loses is a point for the other.",
        ("Orange", "Blue"),
        equal_teams=True,
    ),
    "hill": ModeInfo(
        "Hold the hill",
        "Two teams. The one with more ships on the hill scores a point each second.",
        ("Orange", "Blue"),
        equal_teams=True,
    ),
    "waves": ModeInfo(
        "Waves",
        "People and their squads stand together against ever larger waves of bots.",
        ("People", "Bots"),
    ),
    "hero": ModeInfo(
        "Hero and swarm",
        "You fly one strong ship against a team of weak ones.",
        ("Hero", "Swarm"),
        has_hero=True,
    ),
}


class Scenario(NamedTuple):
    """Numbers, since compiled kernels judge the round. The default is an endless fight."""

    winning_score: int = 0  # 0: no score wins
    goal: Goal = "kills"
    round_seconds: float = 0  # then the team that is ahead wins; 0 for no limit
    lives: int = 0  # in waves: the ships that the people may lose to each wave, for each of them
    countdown_seconds: float = 0
    standings_seconds: float = 0
    map: Map = OPEN

    def endless(self) -> "Scenario":
        """The same fight as one round that never ends, for practice."""
        return Scenario(goal="hill" if self.goal == "hill" else "kills", map=self.map)


ENDLESS = Scenario()
