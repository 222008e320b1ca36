"""Hero and swarm: one strong ship against a team of weak ones, in rounds without respawning.

mode = HeroMode()
mode.begin(match)
match.add_person(**mode.hero)  # or add_bot(hero_bot(...), **mode.hero)
for bot in swarm_bots(mode, recipe, rewards, seed):
    match.add_bot(bot, **mode.swarmer)
"""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.from_machine import machine_bot
from neatrumble_server.bots.match import Loadout, Match
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.knowledge.files import examples
from neatrumble_server.knowledge.machine import Machine
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_shared.rules import MAX_SHIPS, SHIELD, TICK_RATE, WEAPON_NAMES

HERO_TEAM, SWARM_TEAM = 1, 2
TEAM_NAMES = {HERO_TEAM: "hero", SWARM_TEAM: "swarm"}

Shield = Annotated[float, Meta(ge=0.05, le=100)]  # times an ordinary ship's


class HeroMode(Struct, frozen=True, forbid_unknown_fields=True):
    swarm: Annotated[int, Meta(ge=1, le=MAX_SHIPS - 1)] = 8
    hero_shield: Shield = 5.0
    hero_weapon: Literal["laser", "double", "triple", "rocket"] = "double"
    swarm_shield: Shield = 0.5
    round_seconds: Annotated[float, Meta(ge=5, le=3600)] = 60.0

    @property
    def hero(self) -> Loadout:
        weapon = WEAPON_NAMES.index(self.hero_weapon)
        return Loadout(team=HERO_TEAM, shield=self.hero_shield * SHIELD, weapon=weapon)

    @property
    def swarmer(self) -> Loadout:
        return Loadout(team=SWARM_TEAM, shield=self.swarm_shield * SHIELD)

    def begin(self, match: Match) -> None:
        """Play by these rules from now on. Ships that are seated later wait for the next round."""
        world = match.arena.worlds[0]
        world.elimination_ticks = round(self.round_seconds * TICK_RATE)
        world.round_ticks = 0


def starting_machine(team: int) -> Machine:
    return parse_machine(examples()[TEAM_NAMES[team]])


def hero_bot(recipe: Recipe, rewards: Mapping[str, float], seed: int) -> Bot:
    return machine_bot("Hero", starting_machine(HERO_TEAM), recipe, rewards, seed)


def swarm_bots(
    mode: HeroMode, recipe: Recipe, rewards: Mapping[str, float], seed: int
) -> list[Bot]:
    machine = starting_machine(SWARM_TEAM)
    return [
        machine_bot(f"Swarm-{number}", machine, recipe, rewards, seed + number)
        for number in range(1, mode.swarm + 1)
    ]
