"""Long-evolved genomes, and a slow, obvious evaluator to check the compiled one against."""

import math

import numpy as np

from neatrumble_server.neat.crossover import cross
from neatrumble_server.neat.founders import random_genomes
from neatrumble_server.neat.genes import ACTIVATIONS, LINEAR, SIGMOID
from neatrumble_server.neat.genome import NodeSpec
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Mutation

INPUTS = ("a", "b", "c", "d")
OUTPUTS = (NodeSpec("stick.x", LINEAR), NodeSpec("stick.y", LINEAR), NodeSpec("go", SIGMOID))
WILD = [
    Mutation(
        rescale=0.1,
        add_link=0.7,
        add_node=0.3,
        toggle_link=0.2,
        remove_link=0.2,
        remove_node=0.1,
        recurrent=0.5,
        hidden=name,
    )
    for name in ACTIVATIONS
]


def founders(count, seed=0):
    return random_genomes(INPUTS, OUTPUTS, count, 1.0, np.random.default_rng(seed))


def descendants(count, seed):
    """Yield child after child of a small pool that is crossed and mutated at random."""
    rng, pool = np.random.default_rng(seed), founders(6, seed)
    for birth in range(count):
        first, *mates = (pool[slot] for slot in rng.permutation(6)[: rng.integers(1, 4)])
        child = cross(first, mates, birth % 2 == 0, seed + birth)
        pool[birth % 6] = mutate(child, WILD[birth % len(WILD)], seed * count + birth)
        yield pool[birth % 6]


def naive_outputs(genome, inputs_over_time):
    """Work each node out by recursion over its links, with no use of an order."""
    squash = [
        lambda x: 1 / (1 + math.exp(min(-4.9 * x, 60))),
        math.tanh,
        lambda x: min(max(x, -16), 16),
        lambda x: min(max(x, 0), 16),
        lambda x: float(x > 0),
        lambda x: min(max(x, -1), 1),
    ]
    links = [
        (int(link.source), int(link.target), float(link.weight), late)
        for link, late in zip(genome.links, genome.recurrent, strict=True)
        if link.enabled
    ]

    def value(node, now, before):
        if node not in now:
            total = sum(
                weight * (before[source] if late else value(source, now, before))
                for source, target, weight, late in links
                if target == node
            )
            now[node] = squash[genome.nodes[node].activation](total)
        return now[node]

    before = [0.0] * len(genome.nodes)
    for inputs in inputs_over_time:
        now = dict(enumerate([1.0, *inputs]))
        before = [value(node, now, before) for node in range(len(genome.nodes))]
        yield before[genome.first_output : genome.first_hidden]
