"""Running a genome: one ordered pass, in which only recurrent links are delayed."""

import math
from collections.abc import Sequence

import numpy as np

from neatrumble_server.compiled import (
    Floats,
    Record,
    Short,
    Table,
    inner,
    kernel,
    lean_kernel,
    table,
)
from neatrumble_server.neat.genes import RELU, SIGMOID, STEP, TANH, Link, Node
from neatrumble_server.neat.genome import Genome

_SLOPE = 4.9
# Unbounded activations are clipped, or a recurrent loop would overflow.
_CLIP = 16.0


class Step(Record):
    """Work out one node from the wires before `end`."""

    node: Short
    end: Short
    activation: Short
    remembered: bool  # a recurrent link reads it


class Wire(Record):
    weight: float
    source: Short  # index into the values


@kernel
def wire_up(
    nodes: Table[Node],
    links: Table[Link],
    first_output: int,
    steps: Table[Step],
    wires: Table[Wire],
) -> None:
    """Fill a step for each node from `first_output` on, and a wire for each enabled link.

    The network's values are one for each node, then each node's previous value.
    """
    count = len(nodes)
    ends = np.zeros(count, np.int64)
    remembered = np.zeros(count, np.bool_)
    for index in range(len(links)):
        link = links[index]
        if link.enabled:
            ends[link.target] += 1
            remembered[link.source] |= nodes[link.source].depth >= nodes[link.target].depth
    for node in range(first_output, count):
        place = node - first_output
        while place > 0 and nodes[steps[place - 1].node].depth > nodes[node].depth:
            steps[place].node = steps[place - 1].node
            place -= 1
        steps[place].node = node
    end = 0
    for place in range(count - first_output):
        step = steps[place]
        end, ends[step.node] = end + ends[step.node], end
        step.end, step.remembered = end, remembered[step.node]
        step.activation = nodes[step.node].activation
    for index in range(len(links)):
        link = links[index]
        if link.enabled:
            wire = wires[ends[link.target]]
            ends[link.target] += 1
            delayed = nodes[link.source].depth >= nodes[link.target].depth
            wire.weight, wire.source = link.weight, link.source + count * delayed


@inner
def _squash(activation: int, total: float) -> float:
    if activation == SIGMOID:
        return 1.0 / (1.0 + math.exp(min(-_SLOPE * total, 60.0)))
    if activation == TANH:
        return 2.0 / (1.0 + math.exp(min(-2.0 * total, 60.0))) - 1.0
    if activation == STEP:
        return 1.0 if total > 0 else 0.0
    return min(max(total, 0.0 if activation == RELU else -_CLIP), _CLIP)


@lean_kernel
def activate(steps: Table[Step], wires: Table[Wire], values: Floats) -> None:
    """Run the network once. `values[0]` is the bias, and the inputs follow it."""
    count = len(values) // 2
    values[0] = 1.0
    for index in range(len(steps)):
        if steps[index].remembered:
            values[count + steps[index].node] = values[steps[index].node]
    start = 0
    for index in range(len(steps)):
        step = steps[index]
        incoming = wires[start : step.end]
        total = 0.0
        for wire in range(len(incoming)):
            total += incoming[wire].weight * values[incoming[wire].source]
        values[step.node] = _squash(step.activation, total)
        start = step.end


class Network:
    """A genome ready to run. Kernels take `steps`, `wires` and `values`; Python can call it."""

    def __init__(self, genome: Genome) -> None:
        self.genome = genome
        self.steps = table(Step, len(genome.nodes) - genome.first_output)
        self.wires = table(Wire, len(genome.links))
        self.values = np.zeros(2 * len(genome.nodes))
        wire_up(genome.nodes, genome.links, genome.first_output, self.steps, self.wires)

    def __call__(self, inputs: Sequence[float] | Floats) -> Floats:
        self.values[1 : self.genome.first_output] = inputs
        activate(self.steps, self.wires, self.values)
        return self.values[self.genome.first_output : self.genome.first_hidden].copy()

    def reset(self) -> None:
        self.values[:] = 0
