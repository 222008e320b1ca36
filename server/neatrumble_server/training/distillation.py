"""Holding a network to what it did in some examples, while it learns something else."""

from typing import NamedTuple, Self

import numpy as np

from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.layers import Layers, Singles

_WEIGHT = 1.0


class Distillation(NamedTuple):
    inputs: Singles  # as `Layers.taps` lists them
    outputs: Singles
    tolerances: Singles  # by output

    @classmethod
    def of(cls, genome: Genome, inputs: Singles, tolerances: Singles) -> Self:
        layers = Layers(genome)
        return cls(inputs, layers.outputs(layers.forward(_padded(inputs, layers))), tolerances)

    def fitted(self, layers: Layers) -> Self:
        return self._replace(inputs=_padded(self.inputs, layers))

    def draw(self, count: int, rng: np.random.Generator) -> Self:
        rows = rng.integers(len(self.inputs), size=count)
        return self._replace(inputs=self.inputs[rows], outputs=self.outputs[rows])

    def slopes(self, outputs: Singles) -> Singles:
        """Of a Huber loss, by each output that the network now gives for the examples."""
        misses = np.clip((outputs - self.outputs) / self.tolerances, -1, 1)
        return np.asarray(_WEIGHT * misses / self.tolerances, np.float32)


def _padded(inputs: Singles, layers: Layers) -> Singles:
    """Where the examples hold only senses, recurrent links carry nothing."""
    return np.pad(inputs, ((0, 0), (0, len(layers.taps) - inputs.shape[1])))
