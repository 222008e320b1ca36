"""A population with each member's raw tallies, and the one step of rtNEAT.

The live game, practice and the training ground all `breed` a child, `admit` it in place of the
weakest member, and `credit` what is flown.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from msgspec import structs

from neatrumble_server.arena.tally import COLUMNS, COMPANY, PRAISE, SECONDS
from neatrumble_server.bots.fitness import Scoring, estimate
from neatrumble_server.bots.species import place_by_style
from neatrumble_server.bots.tactics import scope
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding, Mutation
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_server.rng import draw_seed

_LEADERS = 4
_TESTED_SECONDS = 2.0
_UNSCORED = Scoring(np.zeros(len(COLUMNS)))


class Child(NamedTuple):
    genome: Genome
    species: int  # that of its parents
    parents: tuple[int, ...] = ()  # ids


@dataclass
class ScoredPopulation:
    population: Population
    practice: Floats  # slot, tally column
    live: Floats
    turn: int = 0  # the slot that iterative selection flies next
    # Its bot sets these six.
    scoring: Scoring = _UNSCORED
    memory: float = np.inf  # the seconds beyond which a record fades
    difference: float = 0.0  # in style, between species; 0 where they go by genes
    parsimony: float = 0.0
    taught: Genome | None = None  # None for whole networks
    pinned: frozenset[int] = frozenset()  # the urges that mutation leaves alone
    engaged: list[int] = field(default_factory=list)  # ids with a live episode still open
    parents: dict[int, tuple[int, ...]] = field(default_factory=dict)  # by id, where known

    @classmethod
    def untried(cls, genomes: Sequence[Genome], breeding: Breeding, first_id: int = 0) -> Self:
        population, shape = Population(genomes, breeding), (len(genomes), len(COLUMNS))
        population.ids = [first_id + member for member in population.ids]
        population.next_id += first_id
        return cls(population, np.zeros(shape), np.zeros(shape))

    def copy(self) -> Self:
        return replace(
            self,
            population=self.population.copy(),
            practice=self.practice.copy(),
            live=self.live.copy(),
            engaged=[],
            parents=dict(self.parents),
        )

    def fitness(self) -> Floats:
        return estimate(self.practice, self.live, self.population.species, *self.scoring)

    def ranking(self) -> list[int]:
        """Slots from the fittest down, with the untried last."""
        slots: list[int] = np.argsort(-self.fitness(), kind="stable").tolist()
        return slots

    def by_species(self) -> list[list[int]]:
        """The ranking of each species, in the order of their fittest."""
        ranked: dict[int, list[int]] = {}
        for slot in self.ranking():
            ranked.setdefault(int(self.population.species[slot]), []).append(slot)
        return list(ranked.values())

    def leaders(self) -> list[int]:
        return self.ranking()[: max(len(self.population) // 3, 1)]

    def untried_slots(self) -> list[int]:
        """Members that have no record, and are not flying now."""
        blank = np.flatnonzero(self.practice[:, SECONDS] + self.live[:, SECONDS] == 0)
        return [slot for slot in blank.tolist() if self.population.ids[slot] not in self.engaged]

    def slot_of(self, member: int) -> int | None:
        ids = self.population.ids
        return ids.index(member) if member in ids else None

    def breed_gently(self, rng: np.random.Generator, parent: int | None = None) -> Child:
        """Practice can afford wild children. One that flies among people must not look a fool."""
        population, mutation = self.population, self.population.breeding.mutation
        if parent is None:
            drawn = population.species[population.choose_parents(self.fitness(), rng)[0]]
            parent = next(slot for slot in self.ranking() if population.species[slot] == drawn)
        nudge = max(mutation.least_nudge / 8, sys.float_info.min)
        mutation = structs.replace(
            mutation, least_nudge=nudge, most_nudge=nudge, relative_nudge=0.0, new_links=1
        )
        return self.child_of([parent], rng, mutation)

    def breed(self, rng: np.random.Generator, count: int = 1) -> list[Child]:
        fitness = self.fitness()
        return [
            self.child_of(self.population.choose_parents(fitness, rng), rng) for _ in range(count)
        ]

    def child_of(
        self, slots: Sequence[int], rng: np.random.Generator, mutation: Mutation | None = None
    ) -> Child:
        """Tactics inherit from all parents, and weak genes then fade toward what was taught."""
        population, taught = self.population, self.taught
        if taught is None:
            genome, allowed = population.crossed(slots, rng), None
        else:
            genomes = [*(population.genomes[slot] for slot in slots), taught]
            evolved = weighted_sum(genomes, [*[1 / len(slots)] * len(slots), -1], self.parsimony)
            genome = weighted_sum([evolved, taught], [1, 1]) if len(taught.links) else evolved
            allowed = scope(self.practice + self.live, self.pinned)
        genome = mutate(genome, mutation or population.breeding.mutation, draw_seed(rng), allowed)
        parents = tuple(population.ids[slot] for slot in slots)
        return Child(genome, int(population.species[slots[0]]), parents)

    def admit(self, child: Child, practice: Floats | None = None) -> int | None:
        """Replace the weakest member, if any can be judged yet. Return the child's slot."""
        if (slot := self.weakest()) is not None:
            self.put(slot, child, practice)
        return slot

    def judge(self, slots: Sequence[int], amount: float, rng: np.random.Generator) -> int:
        """Mark members as praised (+1) or scolded (−1). Return how many children were born."""
        self.live[slots, PRAISE] = (self.live[slots, PRAISE] + amount).clip(-1, 1)
        children = [self.breed_gently(rng, slot) for slot in slots[:_LEADERS] if amount > 0]
        born = [slot for child in children if (slot := self.admit(child)) is not None]
        self.live[born, PRAISE] = amount
        return len(born)

    def weakest(self) -> int | None:
        """A few species of styles are protected. Any beyond those give up their places first."""
        fitness = self.fitness()
        fitness[self.spared(fitness)] = np.nan
        if self.difference:
            ranked, kept = self.by_species(), self.population.breeding.species
            for slots in reversed(ranked[kept:]):
                if not np.isnan(fitness[slots[-1]]):
                    return slots[-1]
            fitness[[slots[0] for slots in ranked]] = np.nan
        return self.population.weakest(fitness)

    def spared(self, fitness: Floats) -> list[int]:
        """Slots that keep their members: those flying, and leaders that people have tested."""
        slots = [slot for member in self.engaged if (slot := self.slot_of(member)) is not None]
        if self.live[:, COMPANY].any() or self.live[:, PRAISE].any():
            for slot in np.argsort(-fitness, kind="stable")[: min(_LEADERS, len(fitness) // 4)]:
                if self.live[slot, COMPANY] >= _TESTED_SECONDS or self.live[slot, PRAISE] >= 0.5:
                    slots.append(int(slot))
        return slots

    def put(self, slot: int, child: Child, practice: Floats | None = None) -> None:
        population = self.population
        self.parents.pop(population.ids[slot], None)
        population.replace(slot, child.genome, child.species if self.difference else None)
        self.parents[population.ids[slot]] = child.parents
        self.practice[slot] = self.live[slot] = 0
        if practice is not None:
            self.credit(population.ids[slot], practice, live=False)

    def credit(self, member: int, tally: Floats, *, live: bool) -> None:
        """Add an episode to a member's record, if it is still a member."""
        if (slot := self.slot_of(member)) is None:
            return
        record = (self.live if live else self.practice)[slot]
        record += tally
        if record[SECONDS] > self.memory:
            record *= self.memory / record[SECONDS]
        if self.difference:
            place_by_style(self.population, self.practice + self.live, slot, self.difference)

    def fade(self, seconds: float) -> None:
        """Cut all records down to this length, since they were flown under other conditions."""
        for records in (self.practice, self.live):
            records *= seconds / np.maximum(records[:, SECONDS : SECONDS + 1], seconds)

    def resize(self, breeding: Breeding) -> None:
        """Breed by these settings from now on. The weakest leave, or the fittest are repeated."""
        population, size = self.population, len(self.population)
        slots = np.resize(self.ranking(), max(breeding.size, size))
        slots = np.append(np.sort(slots[: min(breeding.size, size)]), slots[size : breeding.size])
        added = range(population.next_id, population.next_id + max(breeding.size - size, 0))
        population.genomes = [population.genomes[slot] for slot in slots]
        population.ids = [*(population.ids[slot] for slot in slots[:size]), *added]
        population.next_id += len(added)
        population.species, population.breeding = population.species[slots], breeding
        self.practice, self.live, self.turn = self.practice[slots], self.live[slots], 0
