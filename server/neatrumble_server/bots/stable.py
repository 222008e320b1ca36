"""One module's population, together with each member's raw tallies."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from neatrumble_server.arena.tally import COLUMNS, SECONDS
from neatrumble_server.bots.fitness import estimate
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.population import Population


@dataclass
class Stable:
    population: Population
    practice: Floats  # slot, tally column
    live: Floats
    turn: int = 0  # the slot that iterative selection flies next
    engaged: list[int] = field(default_factory=list)  # ids with a live episode still open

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

    def admit(self, child: Genome, points: Floats, practice: Floats | None = None) -> bool:
        """Replace the weakest member. A child that has flown may also replace an untried one."""
        fitness = self.fitness(points)
        free = np.isnan(fitness)
        for member in self.engaged:
            if (slot := self.slot_of(member)) is not None:
                fitness[slot], free[slot] = np.nan, False
        if practice is not None and free.any():
            slot = int(free.argmax())
        else:
            slot = self.population.weakest(fitness)
        if slot is not None:
            self.put(slot, child, practice)
        return slot is not None

    def put(self, slot: int, child: Genome, practice: Floats | None) -> None:
        self.population.replace(slot, child)
        self.practice[slot] = 0 if practice is None else practice
        self.live[slot] = 0
