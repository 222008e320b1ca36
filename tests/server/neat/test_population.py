import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding
from tests.support.genomes import WILD, founders


@settings(max_examples=25)
@given(
    scores=st.lists(st.floats(allow_nan=False), min_size=1, max_size=4),
    size=st.integers(2, 20),
    threshold=st.sampled_from([1e-9, 1.0, 1e9]),
    lifespan=st.sampled_from([0, 1.5]),
)
def test_size_is_exact_and_ids_are_new_for_any_scores(scores, size, threshold, lifespan):
    rng = np.random.default_rng(0)
    population = Population(founders(size), Breeding(size, lifespan=lifespan, mutation=WILD[0]))
    population.threshold = threshold
    seen = set(population.ids)
    for _ in range(100):
        slot = population.evolve(rng.choice(scores, size), rng)
        assert population.ids[slot] not in seen
        seen.add(population.ids[slot])
        assert len(population.genomes) == len(population.species) == size
        assert population.species.min() >= 0


def test_the_young_and_the_best_are_never_removed():
    population = Population(founders(4), Breeding(4))
    assert population.weakest(np.array([np.nan, -5, -9, np.nan])) == 2
    assert population.weakest(np.array([np.nan, -5, np.nan, np.nan])) is None


def test_sharing_protects_a_small_species_even_when_fitness_is_negative():
    population = Population(founders(6), Breeding(6))
    population.species[5] = 1
    assert population.weakest(np.array([-1.0, -2, -3, -4, -5, -6])) == 4


def test_lifespan_removes_the_oldest_however_lucky():
    population = Population(founders(4), Breeding(4, lifespan=2))
    rng, fitness = np.random.default_rng(0), np.array([100.0, 1, 2, 3])
    assert [population.evolve(fitness, rng) == 0 for _ in range(6)] == [False] * 5 + [True]


@pytest.mark.parametrize("target", [2, 6])
def test_threshold_moves_toward_the_species_target(target):
    rng = np.random.default_rng(target)
    population = Population(founders(40), Breeding(40, species=target))
    counts = []
    for _ in range(3000):
        population.evolve(rng.random(40), rng)
        counts.append(len(set(population.species)))
    assert np.mean(counts[1000:]) == pytest.approx(target, abs=1)


def test_genomes_level_off_even_when_size_is_rewarded():
    rng = np.random.default_rng(0)
    population = Population(founders(10), Breeding(10, mutation=WILD[0]))
    for _ in range(6000):
        population.evolve(np.array([len(g.nodes) for g in population.genomes], float), rng)
    assert max(len(g.nodes) - g.first_hidden for g in population.genomes) <= WILD[0].node_limit
    assert max(len(g.links) for g in population.genomes) <= WILD[0].link_limit + 2
