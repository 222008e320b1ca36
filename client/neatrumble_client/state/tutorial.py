"""The challenges of a first launch, and how the game tells that each is met."""

import math
from collections.abc import Callable
from typing import NamedTuple

from neatrumble_client.state.session import Session
from neatrumble_client.state.timeline import GameEvent
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.courses import Course
from neatrumble_shared.events import HIT
from neatrumble_shared.wire.requests import AddBot, SetCourse, SetGroundPace, Steer
from neatrumble_shared.wire.results import Done
from neatrumble_shared.world import World

# A name of its own leaves the player's bots as they are.
SERVER_OPTIONS = ("--name=tutorial", "--afresh", "--from=starter-easy", "--bots=4")
PUPIL = "Pupil"
_DISTANCE, _HITS, _VERDICTS = 800.0, 5, 5
_QUIET_FIRE = 0.05  # of the most that a bot can fire
_LONGEST_STEP = 200.0  # further than this in a frame, a ship has respawned


def _has_beacon(course: Course) -> bool:
    return course.goal == "reach" and course.pass_mark >= 0.9


def _hides_beacon(course: Course) -> bool:
    if not (_has_beacon(course) and course.beacon):
        return False
    starts = [complex(start.x, start.y) for start in course.starts]
    return bool(World(course.map).blocks(starts, complex(course.beacon.x, course.beacon.y)).all())


def _has_turret(course: Course) -> bool:
    return _has_beacon(course) and any(one.pilot == "turret" for one in course.opponents)


class Step(NamedTuple):
    title: str
    task: str  # {keys} stands for the four that fly, and {praise} and {scold} for theirs
    lesson: str  # once it is done
    course: str | None = None
    counts: Callable[[Course], bool] = _has_beacon  # a course of one's own does too, if it is alike


STEPS = (
    Step(
        "Fly and shoot",
        "Fly with {keys}. Aim with the mouse, and hold its button to fire. The violet claws are "
        "bots: land five shots on them.",
        "Nobody wrote the rules that those bots fly by. They were evolved, and you can steer them.",
    ),
    Step(
        "Make the bots hold their fire",
        "Drag the Shoot slider all the way to the left, and watch the measured amount fall.",
        "A style is obeyed at once. Evolution then finds how to make the best of it.",
    ),
    Step(
        "Give them advice",
        "Open Advice. Choose lay mines, and press Advise.",
        "Your rule is now a gene in every bot. Evolution keeps it if it helps, or else drops it.",
    ),
    Step(
        "Praise and scold",
        "Point at a bot. Press {praise} when you like how it flies, and {scold} when you do not.",
        "What you praise breeds. Keep to one taste, and the bot works out what you like.",
    ),
    Step(
        "Teach a blank bot to reach a beacon",
        "Press Go. Sixty random brains try the course. The worst are replaced by children of the "
        "best, as the strip shows.",
        "Nobody showed it the way. Those that came nearer had more children: that is evolution.",
        "beacon",
    ),
    Step(
        "Now behind a wall",
        "Flying straight no longer works. Press Go, and click a ship to see inside it or to breed "
        "from it.",
        "It learned to feel its way round. Try drawing another wall, and see what it does.",
        "behind-the-wall",
        _hides_beacon,
    ),
    Step(
        "Get past a turret",
        "This one shoots. Press Go. Then punish Get hit or reward Kill, and see the strip put "
        "others on top.",
        "You get what you pay for. In any game, Courses brings you back here with a bot of yours.",
        "turret",
        _has_turret,
    ),
)


class Goal(NamedTuple):
    label: str
    share: float  # 1 once it is met


class Tutorial:
    def __init__(self, session: Session) -> None:
        self.number = 0
        self.done = False  # the present step
        self.setting_up = False
        self._session = session
        self._flown, self._hits = 0.0, 0
        self._last_place: tuple[float, float] | None = None
        self._pupil: str | None = None

    @property
    def step(self) -> Step:
        return STEPS[self.number]

    @property
    def needs_setting_up(self) -> bool:
        """The player has left the ground, or made a course that is no answer to the step."""
        ground = self._session.ground
        return bool(self.step.course) and not (ground and self.step.counts(ground.course))

    def note(self, event: GameEvent) -> None:
        own = self._session.own_seat
        self._hits += event.kind == HIT and event.other == own and event.seat != own

    def check(self) -> list[Goal]:
        goals = self._goals()
        self.done |= all(goal.share >= 1 for goal in goals)
        return goals

    def advance(self) -> None:
        self.number, self.done = self.number + 1, False
        if self.number == 2:  # silent bots would be dull to judge
            self._session.pending.ask(Steer(preset="default"))
        if self.step.course:
            self.set_up()

    def set_up(self) -> None:
        session, course = self._session, shipped_courses()[self.step.course or ""]

        def end(refusal: str = "") -> None:
            self.setting_up = False
            session.pending.toasts.warn(refusal)

        def lay_out() -> None:
            session.pending.ask(SetGroundPace("stop"))
            session.pending.ask(SetCourse(course), lambda _: end(), end)

        def go(added: Done) -> None:
            self._pupil = added.text
            session.visit_ground(added.text, lay_out, end)

        self.setting_up = True
        if self._pupil in session.seats.bots:
            session.visit_ground(self._pupil, lay_out, end)
        else:
            session.pending.ask(AddBot(None if self._pupil else PUPIL, preset="default"), go, end)

    def _goals(self) -> list[Goal]:
        if self.number == 0:
            self._measure_flight()
            hits = Goal(f"{min(self._hits, _HITS)} of {_HITS} hits", self._hits / _HITS)
            return [Goal("Fly", self._flown / _DISTANCE), hits]
        if self.number == 1:
            return [Goal("The bots are silent", self._silence())]
        if self.number == 2:
            return [Goal("The bots have a rule", bool(self._session.sliders.advice))]
        if self.number == 3:
            given = sum(
                line.text.startswith(("praised", "scolded")) for line in self._session.lines
            )
            return [Goal(f"{min(given, _VERDICTS)} of {_VERDICTS} verdicts", given / _VERDICTS)]
        ground, label = self._session.ground, "9 flights in 10 reach the beacon"
        if ground is None or self.needs_setting_up:
            return [Goal(label, 0.0)]
        progress = ground.progress
        passed = progress.passed and progress.seconds > 0
        return [Goal(label, 1.0 if passed else min(progress.success or 0.0, 0.95))]

    def _measure_flight(self) -> None:
        own = self._session.own
        place = own.motion[:2] if own and own.alive else None
        if place and self._last_place and self._session.sender.controls[:2] != (0, 0):
            step = math.dist(place, self._last_place)
            self._flown += step * (step < _LONGEST_STEP)
        self._last_place = place

    def _silence(self) -> float:
        session, pulse = self._session, self._session.link.pulse
        reading = pulse.dials["fire"] if pulse else None
        if session.sliders.shared["fire"].value >= 0 or not reading or reading.measured is None:
            return 0.0
        # Bots with nobody near are silent anyway, so silence must also be what they were asked for.
        return _QUIET_FIRE / max(reading.measured, reading.asked or 0.0, _QUIET_FIRE)
