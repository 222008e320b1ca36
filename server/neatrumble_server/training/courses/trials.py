"""Trials: a favourite flies many fresh starts, of a course and of those that the bot has passed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import SUCCESS
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.fitness import FORGETTING_COST
from neatrumble_server.compiled import Floats
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import CourseArena
from neatrumble_shared.courses import TEST_FLIGHTS, Course

_FEWEST_FLIGHTS = 25
# Some favourite is bound to be lucky, and a bot that has passed should pass the test on any seed.
# So it flies three times as many starts, and may fail only this part of what the mark allows.
_PASSING_FLIGHTS, _PASSING_FAILURES = 3 * TEST_FLIGHTS, 0.3


class Record(NamedTuple):
    tally: Floats  # of the mean flight
    passed: bool

    @property
    def success(self) -> float:
        return float(self.tally[SUCCESS])


class Trial(NamedTuple):
    own: Record
    kept: list[Record]  # by course passed before

    @property
    def passed(self) -> bool:
        return self.own.passed and all(record.passed for record in self.kept)

    def shares(self) -> Floats:
        """Of refinement, by course: the more for those that go worse."""
        shares = np.array([1.1 - record.success for record in (self.own, *self.kept)])
        return np.asarray(shares / shares.sum())

    def standing(self, points: Floats) -> tuple[bool, float]:
        forgotten = sum(1 - record.success for record in self.kept) / max(len(self.kept), 1)
        return self.passed, float(self.own.tally @ points) - FORGETTING_COST * forgotten


def hold_trial(
    brain: Brain, arena: CourseArena, kept: Sequence[CourseArena], rng: np.random.Generator
) -> Trial:
    own = _fly(brain, arena, _PASSING_FLIGHTS, _passing_share(arena.course), rng)
    count = TEST_FLIGHTS if own.passed else _FEWEST_FLIGHTS // 2
    return Trial(own, [_fly(brain, other, count, other.course.pass_mark, rng) for other in kept])


def _passing_share(course: Course) -> float:
    return min(1 - (1 - course.pass_mark) * _PASSING_FAILURES, course.pass_mark + 0.15)


def _fly(
    brain: Brain, arena: CourseArena, count: int, share: float, rng: np.random.Generator
) -> Record:
    """Stop early, once the share is out of reach."""
    arena.seat(brain)
    tallies: list[Floats] = []
    spare = math.floor(count * (1 - share) + 1e-9)
    while len(tallies) < count and (spare >= 0 or len(tallies) < _FEWEST_FLIGHTS):
        tallies.append(arena.fly(draw_seed(rng)))
        spare -= not tallies[-1][SUCCESS]
    return Record(np.mean(tallies, axis=0), spare >= 0)
