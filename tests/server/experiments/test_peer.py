"""neat-python as an oracle: the same genome must give the same outputs in both."""

import neat
import numpy as np
import pytest

from neatrumble_server.experiments import peer
from neatrumble_server.neat.founders import random_genomes
from neatrumble_server.neat.genes import LINEAR, SIGMOID, TANH
from neatrumble_server.neat.genome import BIAS, NodeSpec, build_genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.settings import Mutation

INPUTS = ("a", "b", "c", "d")
OUTPUTS = (NodeSpec("x", SIGMOID), NodeSpec("y", TANH))
# Its name for each activation, and the factor by which its slope differs from ours.
THEIRS = {SIGMOID: ("sigmoid", 4.9 / 5), TANH: ("tanh", 1 / 2.5), LINEAR: ("identity", 1.0)}


def as_theirs(genome, config):
    twin = neat.DefaultGenome(0)
    keys = [None, *config.genome_config.input_keys, *range(len(genome.nodes))]
    for index in range(genome.first_output, len(genome.nodes)):
        node = twin.nodes[keys[index]] = neat.genes.DefaultNodeGene(keys[index])
        node.activation, node.response = THEIRS[genome.nodes[index].activation]
        node.aggregation, node.bias = "sum", 0.0
    for number, link in enumerate(genome.links):
        key = keys[link.source], keys[link.target]
        if link.source == 0:
            twin.nodes[key[1]].bias = link.enabled * link.weight * twin.nodes[key[1]].response
        else:
            gene = twin.connections[key] = neat.genes.DefaultConnectionGene(key, number)
            gene.weight, gene.enabled = float(link.weight), bool(link.enabled)
    return neat.nn.FeedForwardNetwork.create(twin, config)


def assert_agree(ours, theirs, rng):
    for inputs in rng.uniform(-1, 1, (10, len(INPUTS))):
        assert ours(inputs) == pytest.approx(theirs.activate(inputs.tolist()), abs=1e-9)


@pytest.mark.parametrize("hidden", ["sigmoid", "tanh"])
def test_genomes_that_we_evolved_give_neat_pythons_outputs(hidden):
    rng, config = np.random.default_rng(1), peer.configure(len(INPUTS), len(OUTPUTS), 10)
    mutation = Mutation(add_node=0.3, add_link=0.7, toggle_link=0.1, recurrent=0, hidden=hidden)
    for genome in random_genomes(INPUTS, OUTPUTS, 5, 1.0, rng):
        for generation in range(150):
            genome = mutate(genome, mutation, int(rng.integers(2**62)))
            if generation % 5 == 0:
                assert_agree(Network(genome), as_theirs(genome, config), rng)
        assert len(genome.nodes) - genome.first_hidden >= 10


def test_genomes_that_neat_python_evolved_give_its_outputs():
    rng, config = np.random.default_rng(2), peer.configure(len(INPUTS), 1, 20)
    deepest = 0
    for _, (genome, theirs) in zip(range(400), peer.candidates(config, 2), strict=False):
        genome.fitness = float(sum(genome.size()))
        steps = theirs.node_evals
        nodes = [
            NodeSpec(str(step[0]), SIGMOID, place / len(steps))
            for place, step in enumerate(steps, start=1)
        ]
        links = [(BIAS, str(step[0]), step[3] * 5 / 4.9) for step in steps]
        links += [(str(s), str(step[0]), w * 5 / 4.9) for step in steps for s, w in step[5]]
        inputs = [str(key) for key in config.genome_config.input_keys]
        assert_agree(Network(build_genome(inputs, nodes[-1:], links, nodes[:-1])), theirs, rng)
        deepest = max(deepest, len(steps))
    assert deepest >= 4
