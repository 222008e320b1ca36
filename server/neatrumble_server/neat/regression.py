"""Fitting a genome's weights to examples."""

import numpy as np

from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.layers import Layers, Singles
from neatrumble_server.neat.optimiser import Optimiser

_STEPS, _BATCH, _RATE = 250, 384, 0.1


def fitted(
    genome: Genome,
    inputs: Singles,
    targets: Singles,
    decay: float,
    rng: np.random.Generator,
    leeway: Singles | None = None,
    steps: int | None = None,
) -> Genome:
    """Least squares, with the weights decaying toward the genome's own.

    `inputs` are as `Layers.taps` lists them. What the examples do not speak of stays as it was.
    `leeway` divides the decay of the links from each input.
    """
    layers, steps = Layers(genome), steps or _STEPS
    optimiser, priors = Optimiser(layers), [block.weights.copy() for block in layers.blocks]
    for step in range(steps):
        batch = rng.integers(len(inputs), size=_BATCH)
        values = layers.forward(inputs[batch])
        if step % 10 == 0:
            optimiser.observe(values)
        errors = (layers.outputs(values) - targets[batch]) / np.float32(_BATCH)
        gradients = layers.backward(values, errors)
        for gradient, block, prior in zip(gradients, layers.blocks, priors, strict=True):
            pull = np.float32(decay) * (block.weights - prior)
            gradient += pull if block.source or leeway is None else pull / leeway[:, None]
        optimiser.step(gradients, _RATE * (1 - step / steps))
    return layers.genome()


def outputs_of(genome: Genome, inputs: Singles) -> Singles:
    layers = Layers(genome)
    return layers.outputs(layers.forward(inputs))
