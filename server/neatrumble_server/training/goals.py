"""What the dials ask of the ships in practice, so that a network comes to know all mixtures."""

from typing import NamedTuple

import numpy as np

from neatrumble_server.compiled import Floats
from neatrumble_shared.dials import DIALS, UNASKED

_ANOTHER_DIAL = 0.2  # the chance of each dial but the first being set
_AT_AN_END = 0.4
# A bot must learn to ignore a beacon that it is not sent to.
_IDLE_BEACON = 0.25


class GoalMix(NamedTuple):
    present: Floats  # by dial: what the bot's own sliders ask
    as_present: float  # the share of ships that are asked just that
    at_random: float  # the share that are asked anything

    def draw(self, ships: int, rng: np.random.Generator) -> Floats:
        """Return the goals by ship and dial."""
        shape = (ships, len(DIALS))
        kinds, amounts = rng.random((ships, 1)), rng.random(shape)
        amounts = np.where(rng.random(shape) < _AT_AN_END, amounts.round(), amounts)
        first = np.arange(len(DIALS)) == rng.integers(len(DIALS), size=(ships, 1))
        anything = np.where(first | (rng.random(shape) < _ANOTHER_DIAL), amounts, UNASKED)
        others = np.where(kinds < self.as_present + self.at_random, anything, UNASKED)
        return np.where(kinds < self.as_present, self.present, others)

    @staticmethod
    def has_beacon(beacon_goals: Floats, rng: np.random.Generator) -> bool:
        return rng.random() < _IDLE_BEACON or bool((beacon_goals >= 0).any())
