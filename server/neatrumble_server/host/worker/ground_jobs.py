"""A ground worker's jobs. It keeps one ground's learner from `begin` until the next `begin`."""

import math
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import asdict, replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.host.worker.ground_pictures import pack_flights, pack_paths
from neatrumble_server.host.worker.networks import describe_networks
from neatrumble_server.training.courses.ground import TrainingGround
from neatrumble_shared.course_checks import check_course
from neatrumble_shared.courses import Course
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.flights import TICKS_PER_FRAME
from neatrumble_shared.wire.limits import Pace
from neatrumble_shared.wire.messages import Flights, MemberThoughts, Paths, PickedMember, Ranked


class TraineeLost(UserError):
    """The process that `begin` ran in died between two calls."""


class Judgement(NamedTuple):
    member: int
    breed: bool  # or else remove it


class Orders(NamedTuple):
    course: Course | None  # if it has changed
    judgements: list[Judgement]
    pace: Pace
    picked: set[int]
    newly_picked: set[int]
    drawn: bool  # somebody is looking


class Report(NamedTuple):
    ranking: list[Ranked]
    success: float | None
    passed: bool
    births: int  # these two since the last report
    arena_hours: float
    picture: Flights | Paths | None
    networks: dict[int, PickedMember]
    thoughts: dict[int, MemberThoughts]


class Trainee:
    def __init__(self, bot: Bot, seed: int) -> None:
        self._bot, self._seed = bot, seed
        self._ground: TrainingGround | None = None  # until there is a course that can be flown
        self._tick, self._births, self._hours = 0, 0, 0.0

    def result(self) -> Bot:
        return self._ground.result() if self._ground else self._bot

    def advance(self, orders: Orders) -> Report:
        if orders.course:
            self._lay_out(orders.course)
        ground = self._ground
        assert ground is not None
        for member, breed in orders.judgements:
            with suppress(UserError):  # selection has removed it meanwhile
                (ground.breed_from if breed else ground.remove)(member)
        if orders.pace == "fast":
            ground.rush()
        elif orders.pace == "watch":
            ground.step(TICKS_PER_FRAME)
            self._tick += TICKS_PER_FRAME
        return self._report(ground, orders)

    def _lay_out(self, course: Course) -> None:
        ground = self._ground
        if ground and replace(course, rewards=ground.course.rewards) == ground.course:
            ground.steer(asdict(course.rewards))
            return
        check_course(course)
        if ground:
            ground.set_course(course)
        else:
            self._ground = TrainingGround(self._bot, course, self._seed)

    def _report(self, ground: TrainingGround, orders: Orders) -> Report:
        ranking = self._ranking(ground)
        picked = [ranked.member for ranked in ranking if ranked.member in orders.picked]
        picture: Flights | Paths | None = None
        if orders.drawn:
            fast = orders.pace == "fast"
            picture = pack_paths(ground) if fast else pack_flights(ground, self._tick, picked)
        births, hours = ground.births - self._births, ground.arena_hours - self._hours
        self._births, self._hours = ground.births, ground.arena_hours
        networks = {m: _describe(ground, m) for m in picked if m in orders.newly_picked}
        thoughts = {member: _thoughts(ground, member) for member in picked}
        return Report(
            ranking, ground.success, ground.passed, births, hours, picture, networks, thoughts
        )

    def _ranking(self, ground: TrainingGround) -> list[Ranked]:
        found = ground.ranking()
        members, species = found.member.tolist(), found.species.tolist()
        fitness = [None if math.isnan(value) else value for value in found.fitness.tolist()]
        succeeds = (found.success >= 0.5).tolist()
        return [
            Ranked(members[s], species[s], 0.0, fitness[s], ground.parents(members[s]), succeeds[s])
            for s in found.order
        ]


def _describe(ground: TrainingGround, member: int) -> PickedMember:
    brain = ground.brain(member)
    members = [member] * (1 if ground.has_skills else len(brain.genomes))
    return PickedMember(describe_networks(brain, members, (), has_skills=ground.has_skills))


def _thoughts(ground: TrainingGround, member: int) -> MemberThoughts:
    values = [thought.values.tolist() for thought in ground.thoughts(member)]
    return MemberThoughts(values, ground.tallies(member))


_trainee: Trainee | None = None


def begin(bot: Bot, seed: int) -> None:
    global _trainee
    _trainee = Trainee(bot, seed)


def advance(orders: Orders) -> Report:
    return _begun().advance(orders)


def result() -> Bot:
    return _begun().result()


def _begun() -> Trainee:
    if _trainee is None:
        raise TraineeLost("its worker has been replaced")
    return _trainee
