"""Learning a course in view. Every member flies at once, each in its own copy of the course."""

from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.simulation import Thought, last_thoughts
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import CourseArena, Surroundings
from neatrumble_server.training.courses.flights import FLYING, WAITING
from neatrumble_server.training.courses.learner import CourseLearner
from neatrumble_shared.rules import DECISION_SECONDS, TICKS_PER_DECISION

# In decisions: the first launches are spread over so long, and an ended flight stays in view.
_STAGGER, _REST = 30, 6
# The share of members that are on their first flight, and so cannot be judged. rtNEAT times its
# births to hold it there.
_UNTRIED_SHARE = 0.5


class Poses(NamedTuple):
    """By slot."""

    member: Ints
    x: Floats
    y: Floats
    heading: Floats
    state: Ints  # of `flights`
    ticks: Ints  # since its launch


class TrainingGround(CourseLearner):
    """`step` is rtNEAT alone, and the flights that it shows are those that selection goes by."""

    def _forget_flights(self) -> None:
        super()._forget_flights()
        size = len(self._scored.population)
        self._arenas = [CourseArena(self.course) for _ in range(size)]
        self._seated: list[int | None] = [None] * size  # members
        self._rests = [slot * _STAGGER // size for slot in range(size)]
        self._usual_decisions = self.course.seconds / DECISION_SECONDS
        self._births_due = 0.0
        self._spare_ticks = 0

    def step(self, ticks: int) -> None:
        decisions, self._spare_ticks = divmod(self._spare_ticks + ticks, TICKS_PER_DECISION)
        self._births_due += decisions * len(self._arenas) * _UNTRIED_SHARE / self._usual_decisions
        while self._births_due >= 1:
            self._births_due -= 1
            has_room = len(self._scored.untried_slots()) < len(self._arenas) * _UNTRIED_SHARE
            if has_room and (weakest := self._scored.weakest()) is not None:
                self._give_birth(weakest)
        for slot in range(len(self._arenas)):
            self._fly_on(slot, decisions)
        self._try_leaders_if_due()

    def _fly_on(self, slot: int, decisions: int) -> None:
        arena, member = self._arenas[slot], self._scored.population.ids[slot]
        if self._seated[slot] != member:
            self._seated[slot], arena.flight.state = member, WAITING
            arena.seat(self.brain(member))
        if arena.flight.state == FLYING:
            arena.advance(decisions)
        elif self._rests[slot] > 0:
            self._rests[slot] -= decisions
            return
        else:
            arena.seat(self.brain(member))  # whose skills may have improved
            arena.launch(draw_seed(self._rng), decisions)
        self._ship_seconds += arena.take_effort()
        if arena.flight.state != FLYING:
            self._credit(slot, arena.tally())
            self._rests[slot] = _REST
            self._usual_decisions += (arena.flight.decisions + _REST - self._usual_decisions) / len(
                self._arenas
            )

    def poses(self) -> Poses:
        """A child is waiting until the next step."""
        flights = [arena.flight for arena in self._arenas]
        places = np.array([arena.log.path[arena.flight.decisions, :3] for arena in self._arenas])
        states = [
            flight.state if seated == member else WAITING
            for flight, seated, member in zip(
                flights, self._seated, self._scored.population.ids, strict=True
            )
        ]
        ticks = np.array([flight.decisions for flight in flights]) * TICKS_PER_DECISION
        x, y, heading = places.T
        return Poses(np.array(self._scored.population.ids), x, y, heading, np.array(states), ticks)

    def surroundings(self, slot: int) -> Surroundings:
        return self._arenas[slot].surroundings()

    def thoughts(self, member: int) -> list[Thought]:
        slot = self._slot_of(member)
        self._fly_on(slot, 0)  # which seats a member that is new
        return last_thoughts(self._arenas[slot].buffers, 0, tactics=self.has_skills)
