"""Holding an actor to the habits that it was taught, while it is refined.

Only the average is held: where the taught network would circle, so should the actor, by and large.
A penalty at each decision, as by KL divergence, would also hold back its dodging.
"""

import numpy as np

from neatrumble_server.bots.skills import Skills
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.layers import Layers, Singles

_WEIGHT, _LASTING_HOURS = 0.1, 256.0
_RIDGE = 0.01
# Past these an output changes nothing, so it may go as far as it likes. The gun is not held at all:
# a bot whose teacher never fired would stay helpless.
_RANGES = {
    "move.x": (-1, 1),
    "move.y": (-1, 1),
    "shoot.x": (0, 0),
    "shoot.y": (0, 0),
    "hold": (0, 0),
}


class Anchor:
    def __init__(self, taught: Genome, hold: float) -> None:
        self._layers, self._senses, self._hold = Layers(taught), taught.first_output, hold
        ranges = [_RANGES.get(name, (0, 1)) for name in taught.outputs]
        self._lowest, self._highest = np.array(ranges, np.float32).T

    def slopes(self, means: Singles, inputs: Singles) -> Singles:
        """The penalty's slope by each of the actor's outputs, for a batch of decisions."""
        # Its recurrent links need not be the actor's, so they carry nothing.
        own = np.zeros((len(inputs), len(self._layers.taps)), np.float32)
        own[:, : self._senses] = inputs[:, : self._senses]
        taught = self._layers.outputs(self._layers.forward(own)).clip(self._lowest, self._highest)
        gaps = means.clip(self._lowest, self._highest) - taught
        basis = np.column_stack([inputs[:, 0], taught])
        gram = basis.T @ basis + _RIDGE * len(basis) * np.eye(basis.shape[1])
        usual = basis @ np.linalg.solve(gram, basis.T @ gaps)
        return np.asarray(_WEIGHT * self._hold * usual, np.float32)


def anchors_of(skills: Skills) -> list[Anchor]:
    """By module, or none. Habits hold less and less as the skills practise."""
    hold = 1 - skills.hours / _LASTING_HOURS
    return [Anchor(genome, hold) for genome in skills.habits if hold > 0]
