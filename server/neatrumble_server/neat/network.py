"""Running a genome: one ordered pass, in which only recurrent links are delayed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.compiled import (
    Floats,
    Record,
    Short,
    Table,
    inner,
    kernel,
    lean_kernel,
    table,
    vectorised,
)
from neatrumble_server.neat.genes import CLAMPED, MAX_LINKS, RELU, SIGMOID, STEP, TANH, Link, Node
from neatrumble_server.neat.genome import Genome

SLOPE = 4.9
# Unbounded activations are clipped, or a recurrent loop would overflow.
CLIP = 16.0


# A node that is linked to over half of the inputs has a weight for each, so there may be this many.
MAX_WIRES = 2 * MAX_LINKS
Sources = NDArray[np.uint16]


class Step(Record):
    """Work out one node from the wires before `end`."""

    node: Short
    dense: Short  # so many wires come first, and read the first values in order
    end: Short
    activation: Short
    remembered: bool  # a recurrent link reads it


class Program(NamedTuple):
    """A genome in the form that runs. A wire is a weight, and the index of the value it reads."""

    steps: Table[Step]
    weights: Floats
    sources: Sources


@kernel
def wire_up(nodes: Table[Node], links: Table[Link], first_output: int, program: Program) -> None:
    """Fill a step for each node from `first_output` on, and a wire for each enabled link.

    The network's values are one for each node, then each node's previous value.
    """
    steps, count = program.steps, len(nodes)
    from_inputs, from_others = np.zeros(count, np.int64), np.zeros(count, np.int64)
    remembered = np.zeros(count, np.bool_)
    for index in range(len(links)):
        link = links[index]
        if link.enabled:
            (from_inputs if link.source < first_output else from_others)[link.target] += 1
            remembered[link.source] |= nodes[link.source].depth >= nodes[link.target].depth
    for node in range(first_output, count):
        place = node - first_output
        while place > 0 and nodes[steps[place - 1].node].depth > nodes[node].depth:
            steps[place].node = steps[place - 1].node
            place -= 1
        steps[place].node = node
    dense_from, free, end = np.full(count, -1), np.zeros(count, np.int64), 0
    for place in range(count - first_output):
        step = steps[place]
        dense = 2 * from_inputs[step.node] > first_output
        step.dense = first_output * dense
        if dense:
            dense_from[step.node] = end
            program.weights[end : end + first_output] = 0.0
        free[step.node] = end + step.dense
        end += (first_output if dense else from_inputs[step.node]) + from_others[step.node]
        step.end, step.remembered = end, remembered[step.node]
        step.activation = nodes[step.node].activation
    for index in range(len(links)):
        link = links[index]
        if link.enabled and link.source < first_output and dense_from[link.target] >= 0:
            program.weights[dense_from[link.target] + link.source] = link.weight
        elif link.enabled:
            delayed = nodes[link.source].depth >= nodes[link.target].depth
            program.weights[free[link.target]] = link.weight
            program.sources[free[link.target]] = link.source + count * delayed
            free[link.target] += 1


@vectorised
def _dot(weights: Floats, values: Floats) -> float:
    total = 0.0
    for index in range(len(weights)):
        total += weights[index] * values[index]
    return total


@inner
def _squash(activation: int, total: float) -> float:
    if activation == SIGMOID:
        return 1.0 / (1.0 + math.exp(min(-SLOPE * total, 60.0)))
    if activation == TANH:
        return 2.0 / (1.0 + math.exp(min(-2.0 * total, 60.0))) - 1.0
    if activation == CLAMPED:
        return min(max(total, -1.0), 1.0)
    if activation == STEP:
        return 1.0 if total > 0 else 0.0
    return min(max(total, 0.0 if activation == RELU else -CLIP), CLIP)


@lean_kernel
def activate(program: Program, values: Floats) -> None:
    """Run the network once. `values[0]` is the bias, and the inputs follow it."""
    steps, count = program.steps, len(values) // 2
    values[0] = 1.0
    for index in range(len(steps)):
        if steps[index].remembered:
            values[count + steps[index].node] = values[steps[index].node]
    start = 0
    for index in range(len(steps)):
        step = steps[index]
        middle = start + step.dense
        total = _dot(program.weights[start:middle], values)
        weights, sources = program.weights[middle : step.end], program.sources[middle:]
        for wire in range(len(weights)):
            total += weights[wire] * values[sources[wire]]
        values[step.node] = _squash(step.activation, total)
        start = step.end


class Network:
    """A genome ready to run. Kernels take `program` and `values`; Python can call it."""

    def __init__(self, genome: Genome) -> None:
        self.genome = genome
        steps, wires = table(Step, len(genome.nodes) - genome.first_output), 2 * len(genome.links)
        self.program = Program(steps, np.zeros(wires), np.zeros(wires, np.uint16))
        self.values = np.zeros(2 * len(genome.nodes))
        wire_up(genome.nodes, genome.links, genome.first_output, self.program)

    def __call__(self, inputs: Sequence[float] | Floats) -> Floats:
        self.values[1 : self.genome.first_output] = inputs
        activate(self.program, self.values)
        return self.values[self.genome.first_output : self.genome.first_hidden].copy()

    def reset(self) -> None:
        self.values[:] = 0
