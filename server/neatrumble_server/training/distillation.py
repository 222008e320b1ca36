"""Holding a network to what it did in one task, while it learns another."""

from typing import NamedTuple, Self

import numpy as np

from neatrumble_server.bots.brain import Genomes
from neatrumble_server.neat.layers import Singles
from neatrumble_server.training.experience import Task


class Distillation(NamedTuple):
    inputs: Singles  # as `Layers.taps` lists them
    outputs: Singles
    tolerances: Singles  # by output

    def draw(self, count: int, rng: np.random.Generator) -> Self:
        rows = rng.integers(len(self.inputs), size=count)
        return self._replace(inputs=self.inputs[rows], outputs=self.outputs[rows])

    def slopes(self, outputs: Singles) -> Singles:
        """Of a Huber loss, by each output that the network now gives for the examples."""
        misses = np.clip((outputs - self.outputs) / self.tolerances, -1, 1)
        return np.asarray(misses / self.tolerances, np.float32)


def examples_of(teacher: Genomes, task: Task, rollouts: int) -> list[Distillation]:
    """By module. The noise makes the examples also show how to recover from a slip."""
    by_module = zip(*(task.roll_out(teacher) for _ in range(rollouts)), strict=True)
    return [
        Distillation(
            np.concatenate([part.inputs for part in seen]),
            np.concatenate([part.means for part in seen]),
            noise.tolerances,
        )
        for seen, noise in zip(by_module, task.noises, strict=True)
    ]
