"""Brains that use all that a brain can: memory, modules in several frames, states and dials."""

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.neat.genes import ACTIVATIONS
from neatrumble_server.neat.genome import BIAS, NodeSpec, build_genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Mutation
from neatrumble_shared.layouts import Layout


def tangled_genome(module, rng):
    """With every activation, and with links that go forward, back, and round to their source."""
    outputs = output_nodes(module)
    hidden = [NodeSpec(f"h{n}", n % len(ACTIVATIONS), 0.1 + n // 3 / 5) for n in range(12)]
    inner = [node.name for node in (*outputs, *hidden)]
    links = [
        (source, target, rng.normal(0, spread))
        for sources, spread in (((BIAS, *module.inputs), 0.6), (inner, 0.25))
        for source in sources
        for target in inner
        if rng.random() < 0.25
    ]
    return build_genome(module.inputs, outputs, links, hidden)


def tangled_tactics(seed=0):
    rng, genome = np.random.default_rng(seed), NO_TACTICS
    growth = Mutation(add_link=1.0, add_node=0.2, recurrent=0.0, new_weight=0.4, hidden="relu")
    for _ in range(60):
        genome = mutate(genome, replace(growth, weights=0.0), int(rng.integers(2**62)))
    return genome


def tangled_brain(*modules, seed=0, **goals):
    rng = np.random.default_rng(seed)
    return Brain(Layout(modules), tuple(tangled_genome(module, rng) for module in modules), **goals)
