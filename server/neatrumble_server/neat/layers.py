"""A genome as matrices, so that its weights can follow a gradient over many decisions at once.

Any genome will do. What a recurrent link carries counts as one more input, so a gradient goes back
one decision and no further. Nothing flows back through a step node, and the links into a node
whose plasticity is below 1, as in a state machine's logic, are left as they are.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.compiled import Ints
from neatrumble_server.neat.genes import CLAMPED, LINEAR, MAX_WEIGHT, RELU, SIGMOID, STEP, TANH
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import CLIP, SLOPE

Singles = NDArray[np.float32]


class Block(NamedTuple):
    """The links from one layer to a later one. Layer 0 is the inputs."""

    source: int
    target: int
    weights: Singles  # source node, target node
    free: Singles  # 1 where there is a link that may change


class Layers:
    def __init__(self, genome: Genome) -> None:
        self._genome = genome
        links, count, first = genome.links, len(genome.nodes), genome.first_output
        self._enabled = np.flatnonzero(links["enabled"])
        targets = links["target"][self._enabled].astype(np.int64)
        sources = links["source"][self._enabled] + count * genome.recurrent[self._enabled]
        # The indices, in a running network's values, of the columns that `forward` takes.
        self.taps: Ints = np.union1d(np.arange(first), sources[sources >= count])
        members = [self.taps, *_layered(genome, sources, targets)]
        self._activations = [LINEAR, *(genome.nodes[m[0]].activation for m in members[1:])]
        layer, place = np.zeros((2, 2 * count), np.int64)
        for index, nodes in enumerate(members):
            layer[nodes], place[nodes] = index, np.arange(len(nodes))
        self._widths = [len(nodes) for nodes in members]
        outputs = np.arange(first, genome.first_hidden)
        self._outputs: list[tuple[int, Ints]] = [
            (index, np.flatnonzero(layer[outputs] == index)) for index in np.unique(layer[outputs])
        ]
        self.blocks: list[Block] = []
        self._genes: list[tuple[Ints, Ints, Ints]] = []
        pairs = layer[targets] * len(members) + layer[sources]
        plastic = genome.nodes["plasticity"][targets] == 1
        for pair in np.unique(pairs).tolist():
            target, source = divmod(pair, len(members))
            chosen = np.flatnonzero(pairs == pair)
            rows, columns = place[sources[chosen]], place[targets[chosen]]
            weights, free = np.zeros((2, self._widths[source], self._widths[target]), np.float32)
            weights[rows, columns] = links["weight"][self._enabled[chosen]]
            free[rows, columns] = changing = plastic[chosen]
            self.blocks.append(Block(source, target, weights, free))
            self._genes.append((self._enabled[chosen[changing]], rows[changing], columns[changing]))

    def forward(self, inputs: Singles) -> list[Singles]:
        """Return each layer's values, a row for each decision."""
        values = [inputs]
        for index, width in enumerate(self._widths[1:], start=1):
            parts = [values[b.source] @ b.weights for b in self.blocks if b.target == index]
            total = sum(parts[1:], parts[0]) if parts else np.zeros((len(inputs), width), "f")
            values.append(_squash(self._activations[index], total))
        return values

    def outputs(self, values: list[Singles]) -> Singles:
        if len(self._outputs) == 1:
            return values[self._outputs[0][0]]
        outputs = np.empty((len(values[0]), len(self._genome.outputs)), np.float32)
        for index, columns in self._outputs:
            outputs[:, columns] = values[index]
        return outputs

    def backward(self, values: list[Singles], slopes: Singles) -> list[Singles]:
        """From a loss's slope by each output, return its gradient by each block's weights."""
        by_value = {index: slopes[:, columns] for index, columns in self._outputs}
        by_total: dict[int, Singles] = {}
        gradients = []
        for source, target, weights, free in reversed(self.blocks):
            if target not in by_value:
                gradients.append(np.zeros_like(weights))
                continue
            if target not in by_total:
                by_total[target] = _through(
                    self._activations[target], values[target], by_value[target]
                )
            gradients.append(values[source].T @ by_total[target] * free)
            if source:
                back = by_total[target] @ weights.T
                by_value[source] = by_value[source] + back if source in by_value else back
        return gradients[::-1]

    def genome(self) -> Genome:
        """The genome with the weights as they now stand."""
        parent = self._genome
        links = parent.copy_links()
        for block, (genes, rows, columns) in zip(self.blocks, self._genes, strict=True):
            links["weight"][genes] = block.weights[rows, columns].clip(-MAX_WEIGHT, MAX_WEIGHT)
        return Genome(parent.inputs, parent.outputs, parent.nodes, links)


def _layered(genome: Genome, sources: Ints, targets: Ints) -> list[Ints]:
    """Nodes that can run together, alike in activation and in being outputs, in running order."""
    count, first = len(genome.nodes), genome.first_output
    inner = (sources >= first) & (sources < count)
    level = np.zeros(count, np.int64)
    for node in first + np.argsort(genome.nodes["depth"][first:], kind="stable"):
        level[node] = 1 + level[sources[inner & (targets == node)]].max(initial=0)
    # Outputs that nothing waits for all go last, so that they make one layer.
    level[np.setdiff1d(np.arange(first, genome.first_hidden), sources)] = level.max()
    activations = genome.nodes["activation"]

    def kind(node: int) -> tuple[int, bool, int]:
        return level[node], node < genome.first_hidden, activations[node]

    return [
        np.array(list(nodes)) for _, nodes in groupby(sorted(range(first, count), key=kind), kind)
    ]


def _squash(activation: int, total: Singles) -> Singles:
    if activation == SIGMOID:
        return np.asarray(0.5 + 0.5 * np.tanh(SLOPE / 2 * total), np.float32)
    if activation == TANH:
        return np.tanh(total)
    if activation == CLAMPED:
        return total.clip(-1, 1, out=total)
    if activation == STEP:
        return (total > 0).astype(np.float32)
    return total.clip(0 if activation == RELU else -CLIP, CLIP, out=total)


def _through(activation: int, value: Singles, slope: Singles) -> Singles:
    """The slope by a node's total, from that by its value."""
    if activation == SIGMOID:
        return np.asarray(slope * SLOPE * value * (1 - value), np.float32)
    if activation == TANH:
        return np.asarray(slope * (1 - value * value), np.float32)
    if activation == CLAMPED:
        return slope * (abs(value) < 1)
    if activation == RELU:
        return slope * (value > 0)
    return np.zeros_like(slope) if activation == STEP else slope
