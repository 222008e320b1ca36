"""Policy selection: which member of a population flies the next live episode."""

from collections.abc import Collection

import numpy as np

from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.bots.scored_population import ScoredPopulation

# A species whose mean is so many points behind flies less often, by a factor of e. Its best member
# says less, having mostly been lucky.
_TOLERANCE = 8.0


def choose(
    scored: ScoredPopulation,
    recipe: Recipe,
    rng: np.random.Generator,
    taken: Collection[str],
    *,
    explore: bool = True,
) -> int:
    """Return a slot. Genomes whose digests are `taken` fly other ships, and are passed over."""
    genomes = scored.population.genomes
    size = len(genomes)

    def first_free(slots: list[int]) -> int:
        free = (slot for slot in slots if not taken or genomes[slot].digest not in taken)
        return next(free, slots[0])

    if recipe.selection == "iterative":
        slot = first_free([(scored.turn + step) % size for step in range(size)])
        scored.turn = (slot + 1) % size
        return slot
    ranking = scored.ranking()
    if not explore:
        return first_free(ranking)
    untried = scored.untried_slots()
    if not untried and scored.difference:
        species, fitness = scored.by_species(), scored.fitness()
        flown = [[slot for slot in slots if np.isfinite(fitness[slot])] for slots in species]
        means = np.array([fitness[slots].mean() if slots else -1e9 for slots in flown])
        odds = np.exp((means - means.max()) / _TOLERANCE)
        return first_free(species[rng.choice(len(species), p=odds / odds.sum())])
    if not untried and rng.random() < recipe.epsilon:
        ranking = ranking[int(rng.integers(min(recipe.shortlist or size, size))) :] + ranking
    return first_free(untried + ranking)
