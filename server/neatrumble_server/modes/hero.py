"""Hero and swarm: one strong ship against a team of weak ones, in rounds without respawning."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.from_machine import machine_bot
from neatrumble_server.bots.match import NO_TEAMS, Loadout, Sides
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.knowledge.files import examples
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_shared.rules import MAX_SHIPS, SHIELD, WEAPON_NAMES
from neatrumble_shared.scenarios import Scenario

HERO_TEAM, SWARM_TEAM = 1, 2
TEAM_NAMES = {HERO_TEAM: "hero", SWARM_TEAM: "swarm"}

Shield = Annotated[float, Meta(ge=0.05, le=100)]  # times an ordinary ship's


class HeroMode(Struct, frozen=True, forbid_unknown_fields=True):
    swarm: Annotated[int, Meta(ge=1, le=MAX_SHIPS - 1)] = 8
    hero_shield: Shield = 5.0
    hero_weapon: Literal["laser", "double", "triple", "rocket"] = "double"
    swarm_shield: Shield = 0.5
    round_seconds: Annotated[float, Meta(ge=5, le=3600)] = 60.0

    def scenario(self) -> Scenario:
        return Scenario(goal="elimination", round_seconds=self.round_seconds)

    def loadout(
        self, teams: Sequence[int] = (), *, hero: bool = False, person: bool = False
    ) -> Loadout:
        if not hero:
            return Loadout(team=SWARM_TEAM, shield=self.swarm_shield * SHIELD)
        weapon = WEAPON_NAMES.index(self.hero_weapon)
        return Loadout(team=HERO_TEAM, shield=self.hero_shield * SHIELD, weapon=weapon)

    def sides(self) -> Sides:
        return NO_TEAMS

    def first_bots(self, recipe: Recipe, rewards: Mapping[str, float], seed: int) -> list[Bot]:
        """The hero, then the swarm, from the machines that are shipped."""
        hero, swarm = (parse_machine(examples()[name]) for name in TEAM_NAMES.values())
        return [
            machine_bot(
                f"Swarm-{n}" if n else "Hero", swarm if n else hero, recipe, rewards, seed + n
            )
            for n in range(1 + self.swarm)
        ]
