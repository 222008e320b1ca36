"""One round of hero against swarm, and what each side has to show for it."""

from typing import NamedTuple

from neatrumble_server.arena.state import TALLY_ROWS_PER_SEAT
from neatrumble_server.arena.tally import DAMAGE, KILL
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.match import Match
from neatrumble_server.modes.hero import HERO_TEAM, HeroMode
from neatrumble_shared.rules import HULL, LASER, SHIELD, TICK_RATE, WEAPONS


class HeroRound(NamedTuple):
    winner: int  # a team, or 0 if time ran out
    swarm_killed: float  # the share of it that the hero shot down
    hero_hurt: float  # the swarm's hits as a share of those that kill a hero, at most 1

    def merit(self, team: int) -> float:
        """A draw pays no more than a loss, or the weaker side would learn to hide."""
        progress = self.swarm_killed if team == HERO_TEAM else self.hero_hurt
        return (self.winner == team) + progress


def fight(mode: HeroMode, hero: Brain, swarm: Brain, seed: int) -> HeroRound:
    """All of the swarm's ships fly one brain."""
    match = Match(1 + mode.swarm, seed, watched=False)
    match.set_scenario(mode.scenario())
    match.add_pilot(hero, **mode.loadout(hero=True))
    for _ in range(mode.swarm):
        match.add_pilot(swarm, **mode.loadout())
    world, tallies = match.arena.worlds[0], match.arena.tallies
    world.stop_at_round = 1
    match.step(round(mode.round_seconds * TICK_RATE))
    lethal_hits = (mode.hero_shield * SHIELD + HULL) / WEAPONS[LASER].damage
    return HeroRound(
        int(world.winning_team),
        float(tallies[:TALLY_ROWS_PER_SEAT, KILL].sum()) / mode.swarm,
        min(float(tallies[TALLY_ROWS_PER_SEAT:, DAMAGE].sum()) / lethal_hits, 1.0),
    )
