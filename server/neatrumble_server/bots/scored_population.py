"""One module's population, together with each member's raw tallies."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from neatrumble_server.arena.tally import COLUMNS, COMPANY, PRAISE, SECONDS
from neatrumble_server.bots.fitness import estimate
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding

_LEADERS = 4
_TESTED_SECONDS = 2.0


@dataclass
class ScoredPopulation:
    population: Population
    practice: Floats  # slot, tally column
    live: Floats
    turn: int = 0  # the slot that iterative selection flies next
    engaged: list[int] = field(default_factory=list)  # ids with a live episode still open
    parents: dict[int, tuple[int, ...]] = field(default_factory=dict)  # of those born live, by id

    @classmethod
    def untried(cls, population: Population) -> Self:
        shape = (len(population), len(COLUMNS))
        return cls(population, np.zeros(shape), np.zeros(shape))

    def copy(self) -> Self:
        return replace(
            self,
            population=self.population.copy(),
            practice=self.practice.copy(),
            live=self.live.copy(),
            engaged=[],
        )

    def fitness(self, points: Floats) -> Floats:
        return estimate(self.practice, self.live, points)

    def ranking(self, points: Floats) -> list[int]:
        """Slots from the fittest down, with the untried last."""
        slots: list[int] = np.argsort(-self.fitness(points), kind="stable").tolist()
        return slots

    def untried_slots(self) -> list[int]:
        """Members that have no record, and are not flying now."""
        blank = np.flatnonzero(self.practice[:, SECONDS] + self.live[:, SECONDS] == 0)
        return [slot for slot in blank.tolist() if self.population.ids[slot] not in self.engaged]

    def slot_of(self, member: int) -> int | None:
        ids = self.population.ids
        return ids.index(member) if member in ids else None

    def credit(self, member: int, tally: Floats, memory: float, *, live: bool) -> None:
        """Add an episode to a member's record, if it is still a member."""
        slot = self.slot_of(member)
        if slot is not None:
            record = (self.live if live else self.practice)[slot]
            record += tally
            if record[SECONDS] > memory:
                record *= memory / record[SECONDS]

    def shrink(self, breeding: Breeding, points: Floats) -> None:
        """Breed by these settings from now on, and keep as many of the fittest as they say."""
        kept, population = sorted(self.ranking(points)[: breeding.size]), self.population
        population.genomes = [population.genomes[slot] for slot in kept]
        population.ids = [population.ids[slot] for slot in kept]
        population.species, population.breeding = population.species[kept], breeding
        self.practice, self.live, self.turn = self.practice[kept], self.live[kept], 0

    def level(self, seconds: float) -> None:
        """Cut practice records down to this length, so that all members compete as equals."""
        self.practice *= seconds / np.maximum(self.practice[:, SECONDS : SECONDS + 1], seconds)

    def spared(self, fitness: Floats) -> list[int]:
        """Slots that keep their members: those flying, and leaders that people have tested."""
        slots = [slot for member in self.engaged if (slot := self.slot_of(member)) is not None]
        if self.live[:, COMPANY].any() or self.live[:, PRAISE].any():
            for slot in np.argsort(-fitness, kind="stable")[: min(_LEADERS, len(fitness) // 4)]:
                if self.live[slot, COMPANY] >= _TESTED_SECONDS or self.live[slot, PRAISE] >= 0.5:
                    slots.append(int(slot))
        return slots

    def admit(self, child: Genome, points: Floats, practice: Floats | None = None) -> bool:
        """Replace the weakest member. A child that has flown may also replace an untried one."""
        fitness = self.fitness(points)
        untried = np.isnan(fitness)
        if spared := self.spared(fitness):
            fitness[spared], untried[spared] = np.nan, False
        slot = self.population.weakest(fitness)
        if slot is None and practice is not None and untried.any():
            slot = int(untried.argmax())
        if slot is not None:
            self.put(slot, child, practice)
        return slot is not None

    def breed_live(self, points: Floats, rng: np.random.Generator, breeding: Breeding) -> bool:
        """One step of rtNEAT. Return whether the child found a place."""
        population, child = self.population, self.population.next_id
        slots = population.choose_parents(self.fitness(points), rng, breeding)
        known = self.parents | {child: tuple(population.ids[slot] for slot in slots)}
        admitted = self.admit(population.child_of(slots, rng, breeding), points)
        self.parents = {member: known[member] for member in population.ids if member in known}
        return admitted

    def put(self, slot: int, child: Genome, practice: Floats | None) -> None:
        self.population.replace(slot, child)
        self.practice[slot] = 0 if practice is None else practice
        self.live[slot] = 0
