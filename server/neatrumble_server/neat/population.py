"""A population that evolves by rtNEAT: one member out, one child in, and the size never changes."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from neatrumble_server.compiled import Floats
from neatrumble_server.neat.crossover import cross, distance
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.selection import draw_parents, weakest
from neatrumble_server.neat.settings import Breeding
from neatrumble_server.rng import draw_seed

_FIRST_THRESHOLD = 3.0
_THRESHOLD_RANGE = (1e-3, 1e4)
# The threshold moves about four times in each turnover of the population.
_THRESHOLD_STEP = 1.1


class Population:
    """Members live in slots. Callers keep fitness in an array by slot, NaN for the unjudged."""

    def __init__(self, genomes: Sequence[Genome], breeding: Breeding) -> None:
        self.breeding = breeding
        self.genomes = list(genomes)
        self.ids = list(range(len(genomes)))  # never reused
        self.next_id = len(genomes)
        self.species = np.zeros(len(genomes), np.int64)
        self.next_species = 1
        self.threshold = _FIRST_THRESHOLD

    def __len__(self) -> int:
        return len(self.genomes)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.genomes, twin.ids = self.genomes.copy(), self.ids.copy()
        twin.species = self.species.copy()
        return twin

    def breed(self, fitness: Floats, rng: np.random.Generator) -> Genome:
        """Return a child, which is not yet a member."""
        parent = self.crossed(self.choose_parents(fitness, rng), rng)
        return mutate(parent, self.breeding.mutation, draw_seed(rng))

    def choose_parents(self, fitness: Floats, rng: np.random.Generator) -> list[int]:
        breeding = self.breeding
        count = 1 + breeding.mates if rng.random() < breeding.crossover else 1
        rng_state = np.array([draw_seed(rng)])
        slots: list[int] = draw_parents(
            fitness, self.species, breeding.pressure, breeding.parents, count, rng_state
        ).tolist()
        return slots

    def crossed(self, slots: Sequence[int], rng: np.random.Generator) -> Genome:
        parent, *mates = (self.genomes[slot] for slot in slots)
        if not mates:
            return parent
        return cross(parent, mates, rng.random() < self.breeding.averaging, draw_seed(rng))

    def weakest(self, fitness: Floats) -> int | None:
        """The slot to free next, or None while fewer than two members have been judged."""
        if self.breeding.lifespan:
            ages = np.where(np.isnan(fitness), 0, self.next_id - np.array(self.ids))
            if ages[oldest := int(ages.argmax())] > self.breeding.lifespan * len(self):
                return oldest
        slot = weakest(fitness, self.species, self.breeding.pressure)
        return None if slot < 0 else slot

    def replace(self, slot: int, child: Genome, species: int | None = None) -> None:
        """A child is placed by its genes, unless the caller keeps the species."""
        self.genomes[slot] = child
        self.ids[slot] = self.next_id
        self.next_id += 1
        if species is not None:
            self.species[slot] = species
            return
        self.species[slot] = -1
        self._place(slot, self._representatives())
        if self.next_id % max(len(self) // 4, 1) == 0:
            self._move_threshold()
        self._review(self.next_id % len(self))

    def evolve(self, fitness: Floats, rng: np.random.Generator) -> int | None:
        """One step of rtNEAT. Return the child's slot, whose fitness the caller must renew."""
        slot = self.weakest(fitness)
        if slot is not None:
            survivors = fitness.copy()
            survivors[slot] = np.nan
            self.replace(slot, self.breed(survivors, rng))
        return slot

    def _representatives(self) -> dict[int, Genome]:
        found = dict(zip(self.species.tolist(), self.genomes, strict=True))
        found.pop(-1, None)
        return found

    def _place(self, slot: int, representatives: dict[int, Genome]) -> None:
        links, breeding = self.genomes[slot].links, self.breeding
        for species in sorted(representatives):
            other = representatives[species].links
            if (
                distance(links, other, breeding.disjoint_cost, breeding.weight_cost)
                < self.threshold
            ):
                self.species[slot] = species
                return
        self.species[slot] = self.next_species
        self.next_species += 1

    def _review(self, slot: int) -> None:
        """Place one older member again. All take turns, so species follow the threshold."""
        before = int(self.species[slot])
        self.species[slot] = -1
        representatives = self._representatives()
        representatives.setdefault(before, self.genomes[slot])
        self._place(slot, representatives)

    def _move_threshold(self) -> None:
        surplus = len(set(self.species.tolist())) - self.breeding.species
        moved = self.threshold * _THRESHOLD_STEP ** min(max(surplus, -1), 2)
        self.threshold = min(max(moved, _THRESHOLD_RANGE[0]), _THRESHOLD_RANGE[1])
