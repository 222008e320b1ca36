"""Habits: what a bot was shown. Refinement would soon train them away, so it is held to them."""

from typing import NamedTuple

from neatrumble_server.bots.brain import Genomes
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

_LASTING = 256 * SHIP_SECONDS_PER_ARENA_HOUR


class Habits(NamedTuple):
    genomes: Genomes = ()  # the bot as it was taught, if it ever was
    taught_at: float = 0.0  # how much it had practised then

    def hold(self, practised: float) -> float:
        """How firmly they hold by now, from 1 down to 0."""
        if not self.genomes:
            return 0.0
        return min(max(1 - (practised - self.taught_at) / _LASTING, 0.0), 1.0)
