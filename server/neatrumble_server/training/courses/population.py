"""The population on a course: whole brains, their raw tallies, and rtNEAT's births among them."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.brain import Genomes
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.neat.crossover import distance
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.selection import draw_parents, weakest
from neatrumble_server.neat.settings import Breeding
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.flights import SUCCESS, TERMS
from neatrumble_server.training.courses.variation import Variation
from neatrumble_shared.errors import UserError

SIZE = 60
# Failing every flight of the courses that the bot has passed costs so many points.
FORGETTING_COST = 50.0
_BREEDING = Breeding(size=SIZE, species=4, disjoint_cost=0.02, pressure=4.0, parents=0.3, mates=2)
_REMEMBERED_BIRTHS = 200


class Birth(NamedTuple):
    child: int
    parents: tuple[int, ...]
    left: int
    slot: int
    refined: bool  # by gradients, not bred


class Ranking(NamedTuple):
    """By slot."""

    member: Ints
    species: Ints
    fitness: Floats  # NaN until it has flown
    success: Floats  # the share of its flights
    flights: Ints

    @property
    def order(self) -> list[int]:
        """Slots from the fittest down, with the untried last."""
        slots: list[int] = np.argsort(-self.fitness, kind="stable").tolist()
        return slots


class CoursePopulation:
    """Species go by one module: the one that steers."""

    def __init__(self, brains: Sequence[Genomes], steering: int) -> None:
        self.brains, self._steering = list(brains), steering
        self._members = Population([brain[steering] for brain in brains], _BREEDING)
        self._tallies = np.zeros((len(brains), len(TERMS)))
        self._flights, self._forgotten = np.zeros((2, len(brains)), np.int64)
        self.births: deque[Birth] = deque(maxlen=_REMEMBERED_BIRTHS)
        self._speciate()

    def renew(self, brains: Sequence[Genomes]) -> None:
        """The same members, which have gained senses or links."""
        self.brains = list(brains)
        self._members.genomes = [brain[self._steering] for brain in brains]
        self._speciate()

    def _speciate(self) -> None:
        """Distances are a thousand times smaller among refined genomes, so measure them."""
        genomes, costs = self._members.genomes, (_BREEDING.disjoint_cost, _BREEDING.weight_cost)
        gaps = [distance(a.links, b.links, *costs) for a, b in pairwise(genomes)]
        self._members.speciate(float(np.quantile(gaps, 0.7)))

    def forget_flights(self) -> None:
        self._tallies[:], self._flights[:], self._forgotten[:] = 0, 0, 0

    @property
    def ids(self) -> list[int]:
        return self._members.ids

    @property
    def untried(self) -> int:
        return int((self._flights == 0).sum())

    def slot_of(self, member: int) -> int:
        if member not in self.ids:
            raise UserError("that member has left the population")
        return self.ids.index(member)

    def credit(self, slot: int, tally: Floats, *, forgot: bool) -> None:
        self._tallies[slot] += tally
        self._flights[slot] += 1
        self._forgotten[slot] += forgot

    def mean_tally(self, slot: int) -> Floats:
        return np.asarray(self._tallies[slot] / max(self._flights[slot], 1))

    def fitness(self, points: Floats) -> Floats:
        totals = self._tallies @ points - FORGETTING_COST * self._forgotten
        return np.asarray(totals / np.where(self._flights > 0, self._flights, np.nan))

    def ranking(self, points: Floats) -> Ranking:
        return Ranking(
            np.array(self.ids),
            self._members.species.copy(),
            self.fitness(points),
            self._tallies[:, SUCCESS] / np.maximum(self._flights, 1),
            self._flights.copy(),
        )

    def weakest(self, points: Floats) -> int | None:
        """By fitness shared within species, or None while fewer than two have flown."""
        slot = weakest(self.fitness(points), self._members.species, _BREEDING.pressure)
        return None if slot < 0 else slot

    def choose_parents(self, points: Floats, leaving: int, rng: np.random.Generator) -> list[int]:
        fitness = self.fitness(points)
        fitness[leaving] = np.nan
        if np.isnan(fitness).all():
            return [(leaving + 1) % len(fitness)]
        slots: list[int] = draw_parents(
            fitness,
            self._members.species,
            _BREEDING.pressure,
            _BREEDING.parents,
            1 + _BREEDING.mates,
            np.array([draw_seed(rng)]),
        ).tolist()
        return slots

    def breed(
        self, slot: int, parents: Sequence[int], variation: Variation, rng: np.random.Generator
    ) -> None:
        by_module = zip(*(self.brains[parent] for parent in parents), strict=True)
        child = tuple(variation.child(genomes, rng) for genomes in by_module)
        self.admit(slot, child, tuple(self.ids[parent] for parent in parents), refined=False)

    def admit(self, slot: int, child: Genomes, parents: tuple[int, ...], *, refined: bool) -> None:
        left = self.ids[slot]
        self.brains[slot] = child
        self._members.replace(slot, child[self._steering])
        self._tallies[slot], self._flights[slot], self._forgotten[slot] = 0, 0, 0
        self.births.append(Birth(self.ids[slot], parents, left, slot, refined))
