"""A private copy of a course, which one brain flies again and again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.seating import new_arena, place_beacon, take_seat
from neatrumble_server.arena.state import BRAIN, SCRIPTS
from neatrumble_server.arena.tally import COLUMNS, DEATH, FORGOT, HASTE, SECONDS, SUCCESS
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.fitness import FORGETTING_COST, PERIOD
from neatrumble_server.bots.simulation import install, new_brain_buffers
from neatrumble_server.bots.traces import NO_TRACES, Traces
from neatrumble_server.compiled import Floats, table
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses import flights
from neatrumble_server.training.courses.flights import SUCCEEDED, WAITING, Track
from neatrumble_shared.courses import COURSE_TERMS, TEST_FLIGHTS, Course, CourseRewards
from neatrumble_shared.rules import DECISION_SECONDS
from neatrumble_shared.scenarios import Scenario
from neatrumble_shared.sensors import RANGE_SENSORS

_OPPONENTS_TEAM = 2
_BEACON_SENSORS = ("beacon.dx", "beacon.dy", "beacon.seen", "beacon.near")


class Path(NamedTuple):
    poses: Floats  # by decision: x, y, heading
    success: bool


class Surroundings(NamedTuple):
    opponents: Floats  # x, y, heading, alive
    shots: Floats  # x, y, heading, whether it is the learner's own
    asteroids: Floats  # x, y, radius


def points_of(rewards: CourseRewards) -> Floats:
    """By column of a flight's tally."""
    points = np.zeros(len(COLUMNS))
    for term in COURSE_TERMS:
        points[COLUMNS.index(term.name)] = getattr(rewards, term.name) * term.scale
    points[FORGOT] = -FORGETTING_COST / PERIOD
    return points


def senses_of(course: Course) -> tuple[str, ...]:
    return (*(_BEACON_SENSORS if course.beacon else ()), *(RANGE_SENSORS if course.walls else ()))


class CourseArena:
    def __init__(self, course: Course, traces: Traces = NO_TRACES) -> None:
        self.course, self._track = course, flights.track_of(course)
        self.arena = new_arena(1 + len(course.opponents), 0, Scenario(map=course.map))
        self.buffers = new_brain_buffers(1, traces)
        take_seat(self.arena, BRAIN)
        for opponent in course.opponents:
            pilot = SCRIPTS[opponent.pilot]
            take_seat(self.arena, pilot, team=_OPPONENTS_TEAM, side=1, shield=opponent.shield)
        if course.beacon:
            place_beacon(self.arena, (course.beacon.x, course.beacon.y))
        self.longest = int(self._track.rules[0].decisions)
        self.log = flights.Log(
            table(flights.Flight, 1),
            points_of(course.rewards),
            np.zeros((self.longest + 1, 4)),
        )
        self.flight = self.log.flights[0]
        self._ship_seconds = 0.0

    def seat(self, brain: Brain) -> None:
        """Its dials are left at 0, as the beacon's would fly the course for it."""
        install(
            self.arena, self.buffers, [0], Brain(brain.layout, brain.genomes, tactics=brain.tactics)
        )

    def launch(self, seed: int, decisions: int = 0, track: Track | None = None) -> None:
        self.flight.state, self.flight.seed, self.flight.decisions = WAITING, seed, 0
        self.advance(decisions, track)

    def advance(self, decisions: int, track: Track | None = None) -> None:
        before = int(self.flight.decisions)
        flights.fly(self.arena, self.buffers, track or self._track, self.log, decisions)
        flown = int(self.flight.decisions) - before
        self._ship_seconds += flown * DECISION_SECONDS * len(self.arena.ships)

    def fly(self, seed: int, track: Track | None = None) -> Floats:
        """A whole flight. Return its tally."""
        self.launch(seed, self.longest, track)
        return self.tally()

    def tally(self) -> Floats:
        """Every flight counts as one period of fitness, however long it took."""
        tally: Floats = self.arena.tallies[0].copy()
        tally[SECONDS] = PERIOD
        return tally

    def take_effort(self) -> float:
        """The ship-seconds flown since the last call, the opponents' included."""
        effort, self._ship_seconds = self._ship_seconds, 0.0
        return effort

    def path(self) -> Path:
        poses = self.log.path[: self.flight.decisions + 1, :3].copy()
        return Path(poses, bool(self.flight.state == SUCCEEDED))

    def surroundings(self) -> Surroundings:
        ships, rocks = self.arena.ships[1:], self.arena.asteroids
        shots = self.arena.shots[: self.arena.worlds[0].shots]
        facing, going = np.arctan2(ships["hy"], ships["hx"]), np.arctan2(shots["vy"], shots["vx"])
        return Surroundings(
            np.column_stack([ships["x"], ships["y"], facing, ships["alive"]]),
            np.column_stack([shots["x"], shots["y"], going, shots["owner"] == 0]),
            np.column_stack([rocks["x"], rocks["y"], rocks["radius"]]),
        )


def forgets(brain: Brain, kept: Sequence[CourseArena], rng: np.random.Generator) -> bool:
    """Whether it fails one flight of one of the courses that its bot keeps."""
    arena = kept[int(rng.integers(len(kept)))]
    arena.seat(brain)
    return not arena.fly(draw_seed(rng))[SUCCESS]


class CourseResult(NamedTuple):
    success: float  # the share of flights
    passed: bool
    flights: int
    died: float  # the share of flights. The other failures ran out of time
    seconds: float | None  # that a success took, on average


def take_test(brain: Brain, course: Course, seed: int, count: int = TEST_FLIGHTS) -> CourseResult:
    arena, rng = CourseArena(course), np.random.default_rng([seed, 2])
    arena.seat(brain)
    means = np.mean([arena.fly(draw_seed(rng)) for _ in range(count)], axis=0).tolist()
    success, died, haste = (means[column] for column in (SUCCESS, DEATH, HASTE))
    seconds = course.seconds * (1 - haste / success) if success else None
    return CourseResult(success, success >= course.pass_mark, count, died, seconds)
