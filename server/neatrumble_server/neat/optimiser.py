"""Gradient descent for a genome's layers."""

import numpy as np

from neatrumble_server.neat.layers import Layers, Singles

_MOMENTUM = 0.8
_DAMPING = 0.01  # inputs that vary less than this are not magnified any further
# Of the running means: of the inputs' second moments, and of the gradient's size.
_MOMENT_MEMORY, _SIZE_MEMORY = 0.7, 0.95


class Optimiser:
    """Momentum, with each layer's inputs whitened, as in K-FAC.

    Senses are strongly correlated, and some are rare. Whitening lets all be learned at one pace.
    A step is scaled to move a node's total by about `rate`, whatever the size of the gradient.
    """

    def __init__(self, layers: Layers) -> None:
        self._blocks = layers.blocks
        self._momenta = [np.zeros_like(block.weights) for block in layers.blocks]
        self._moments: dict[int, Singles] = {}
        self._inverses: dict[int, Singles] = {}
        self._squares = [np.zeros(block.weights.shape[1], "f") for block in layers.blocks]
        self._steps = 0

    def observe(self, values: list[Singles]) -> None:
        """Take in how each layer's values vary together. Call it before stepping."""
        for source in {block.source for block in self._blocks}:
            moment = values[source].T @ values[source] / np.float32(len(values[source]))
            moment += _MOMENT_MEMORY * (self._moments.get(source, moment) - moment)
            self._moments[source] = moment
            damped = moment + np.float32(_DAMPING) * np.eye(len(moment), dtype=np.float32)
            self._inverses[source] = np.linalg.inv(damped)

    def step(self, gradients: list[Singles], rate: float) -> None:
        self._steps += 1
        for index, (block, gradient) in enumerate(zip(self._blocks, gradients, strict=True)):
            momentum = self._momenta[index]
            momentum += (1 - _MOMENTUM) * (gradient - momentum)
            inverse = self._inverses[block.source]
            direction = inverse @ momentum * block.free
            square = abs((gradient * (inverse @ gradient)).sum(0))  # rounding may tip it below 0
            self._squares[index] = square + _SIZE_MEMORY * (self._squares[index] - square)
            size = np.sqrt(self._squares[index] / (1 - _SIZE_MEMORY**self._steps))
            block.weights[:] -= direction * (rate / (size + 0.01 * size.mean() + 1e-12))
