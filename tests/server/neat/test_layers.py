"""A genome as matrices does what the running network does, and its gradients are true."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.neat.founders import random_genomes
from neatrumble_server.neat.genes import LINEAR, MAX_LINKS, SIGMOID
from neatrumble_server.neat.genome import Genome, NodeSpec
from neatrumble_server.neat.layers import Layers
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.optimiser import Optimiser
from neatrumble_server.neat.settings import Mutation
from neatrumble_server.neat.widening import widened

OUTPUTS = [NodeSpec("x", LINEAR), NodeSpec("y", SIGMOID)]
seeds = st.integers(0, 2**32)


def evolved(seed, inputs=5):
    rng = np.random.default_rng(seed)
    [genome] = random_genomes([f"in{n}" for n in range(inputs)], OUTPUTS, 1, 0.4, rng)
    for hidden in rng.choice(["tanh", "relu", "sigmoid", "linear"], 20).tolist():
        growth = Mutation(weights=0, add_link=0.8, add_node=0.3, new_weight=0.4, hidden=hidden)
        genome = mutate(genome, growth, int(rng.integers(2**62)))
    return genome


def trace(genome, seed, steps=6):
    """The inputs as `Layers` takes them, and the outputs of the running network."""
    network, taps, rng = Network(genome), Layers(genome).taps, np.random.default_rng(seed)
    rows = [
        (network(rng.uniform(-1, 1, len(genome.inputs))), network.values[taps])
        for _ in range(steps)
    ]
    outputs, inputs = map(np.array, zip(*rows, strict=True))
    return inputs.astype(np.float32), outputs


@given(seed=seeds, hidden=st.sampled_from([0, 6]))
def test_layers_agree_with_the_network_recurrent_links_and_all(seed, hidden):
    genome = widened(evolved(seed), hidden, seed)
    genome = mutate(genome, Mutation(weights=1, redraw=0, least_nudge=0.1, most_nudge=0.1), seed)
    layers, (inputs, outputs) = Layers(genome), trace(genome, seed)
    assert layers.outputs(layers.forward(inputs)) == pytest.approx(outputs, abs=1e-4)


@settings(max_examples=20)
@given(seed=seeds)
def test_gradients_match_finite_differences(seed):
    genome, rng = evolved(seed), np.random.default_rng(seed)
    layers, inputs = Layers(genome), trace(genome, seed, 20)[0]
    slopes = rng.normal(0, 1, (len(inputs), 2)).astype(np.float32)
    gradients = layers.backward(layers.forward(inputs), slopes)
    steps = [rng.normal(0, 2e-4, block.weights.shape) * block.free for block in layers.blocks]

    def loss_after(share):
        for block, step in zip(layers.blocks, steps, strict=True):
            block.weights[:] += share * step
        return float((layers.outputs(layers.forward(inputs)) * slopes).sum(dtype=float))

    foretold = sum((gradient * step).sum() for gradient, step in zip(gradients, steps, strict=True))
    assert (loss_after(1) - loss_after(-2)) / 2 == pytest.approx(foretold, rel=0.05, abs=2e-4)


@settings(max_examples=20)
@given(seed=seeds, inputs=st.sampled_from([5, 160]), hidden=st.sampled_from([8, 256]))
def test_widening_changes_nothing_but_the_room_to_learn(seed, inputs, hidden):
    genome = evolved(seed, inputs)
    wide = Genome.from_bytes(widened(genome, hidden, seed).to_bytes())
    assert len(genome.nodes) < len(wide.nodes) and len(wide.links) <= MAX_LINKS
    assert trace(wide, seed)[1] == pytest.approx(trace(genome, seed)[1], abs=1e-9)
    assert widened(wide, hidden, seed + 1).digest == wide.digest


def test_descent_fits_a_bend_and_the_genome_inherits_it():
    rng = np.random.default_rng(0)
    [blank] = random_genomes(["a", "b"], OUTPUTS[:1], 1, 0.1, rng)
    layers = Layers(widened(blank, 16, 0))
    optimiser = Optimiser(layers)
    inputs = np.column_stack([np.ones(256), rng.uniform(-1, 1, (256, 2))]).astype(np.float32)
    wanted = abs(inputs[:, 1:2] - inputs[:, 2:3])
    for step in range(300):
        values = layers.forward(inputs)
        optimiser.observe(values)
        optimiser.step(layers.backward(values, layers.outputs(values) - wanted), 0.03 * 0.99**step)
    network = Network(layers.genome())
    assert [network(pair)[0] for pair in ((0.5, -0.5), (-0.5, 0.5), (0.3, 0.3))] == pytest.approx(
        [1, 1, 0], abs=0.12
    )
