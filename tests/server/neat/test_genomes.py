import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.neat.crossover import cross, distance
from neatrumble_server.neat.genes import LINEAR
from neatrumble_server.neat.genome import Genome, NodeSpec, build_genome, extended
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.settings import Mutation
from neatrumble_shared.errors import UserError
from tests.support.genomes import INPUTS, WILD, descendants, founders, naive_outputs

SIGNALS = np.random.default_rng(0).normal(size=(5, len(INPUTS)))


@pytest.fixture(scope="module")
def veteran():
    return list(descendants(2000, seed=9))[-1]


@pytest.mark.parametrize("seed", range(3))
def test_thousands_of_variations_leave_genomes_valid_and_true_to_a_naive_evaluator(seed):
    hidden = recurrent = 0
    for birth, genome in enumerate(descendants(3000, seed)):
        # Reading the stored form checks every invariant, and numbers the links afresh.
        reread = Genome.from_bytes(genome.to_bytes())
        assert (reread.links["innovation"] == genome.links["innovation"]).all()
        if birth % 100 == 99:
            network = Network(genome)
            compiled = [network(signal) for signal in SIGNALS]
            np.testing.assert_allclose(compiled, list(naive_outputs(genome, SIGNALS)), atol=1e-7)
            hidden = max(hidden, len(genome.nodes) - genome.first_hidden)
            recurrent = max(recurrent, genome.recurrent.sum())
    assert hidden >= 10 and recurrent >= 10


def test_variation_leaves_parents_unchanged(veteran):
    [mate] = founders(1)
    before = veteran.to_bytes(), mate.to_bytes()
    for seed in range(50):
        mutate(veteran, WILD[0], seed)
        mutate(cross(veteran, [mate], seed % 2 == 0, seed), WILD[1], seed)
    assert (veteran.to_bytes(), mate.to_bytes()) == before


def test_same_split_in_two_runs_gets_the_same_numbers():
    split = Mutation(weights=0, add_node=1, add_link=0, toggle_link=0, remove_link=0)
    parents = (build_genome(["a"], [NodeSpec("y", LINEAR)], [("a", "y", w)]) for w in (1.0, 3.0))
    a, b = (mutate(parent, split, seed) for seed, parent in enumerate(parents))
    assert len(a.links) == 3 and (a.links["innovation"] == b.links["innovation"]).all()
    assert distance(a.links, b.links, 1.0, 0.4) == pytest.approx(0.4 * 4 / 3)


def test_child_has_the_fitter_structure_and_either_weight(veteran):
    a, b = founders(2)
    child = cross(a, [b], False, 1).links["weight"]
    assert ((child == a.links["weight"]) ^ (child == b.links["weight"])).all()
    assert 0 < (child == a.links["weight"]).sum() < len(child)
    assert (cross(veteran, [a], False, 1).links["innovation"] == veteran.links["innovation"]).all()


def test_averaging_counts_all_parents_alike():
    first, *mates = parents = founders(5)
    mean = np.mean([parent.links["weight"] for parent in parents], axis=0)
    np.testing.assert_allclose(cross(first, mates, True, 0).links["weight"], mean)


def test_gene_disabled_in_a_parent_stays_so_three_times_in_four():
    a, b = founders(2)
    b.links["enabled"][:] = False
    enabled = np.mean([cross(a, [b], False, seed).links["enabled"] for seed in range(300)])
    assert enabled == pytest.approx(0.25, abs=0.03)


def test_recurrent_link_is_one_step_late():
    counter = build_genome(["a"], [NodeSpec("y", LINEAR)], [("a", "y", 1.0), ("y", "y", 1.0)])
    network = Network(counter)
    assert [network([1])[0] for _ in range(3)] == [1, 2, 3]
    network.reset()
    assert network([1])[0] == 1


def test_more_inputs_change_no_behaviour(veteran):
    wider = Network(extended(veteran, ("new", *reversed(INPUTS))))
    original = Network(veteran)
    for signal in SIGNALS:
        assert wider([7.0, *signal[::-1]]) == pytest.approx(original(signal))


def test_pickling_keeps_the_digest(veteran):
    assert pickle.loads(pickle.dumps(veteran)).digest == veteran.digest


@settings(max_examples=300)
@given(place=st.floats(0, 1, exclude_max=True), damage=st.binary(min_size=0, max_size=4))
def test_damaged_genome_is_refused_or_safe_to_run(veteran, place, damage):
    data = veteran.to_bytes()
    at = int(place * len(data))
    with suppress(UserError):
        genome = Genome.from_bytes(data[:at] + damage + data[at + max(len(damage), 1) :])
        assert genome.links["source"].max() < len(genome.nodes) > genome.links["target"].max()
        assert np.isfinite(Network(genome)(np.ones(len(genome.inputs)))).all()
