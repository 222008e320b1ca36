"""A training ground: a bot or a squad, the course laid out for it, and how it is getting on."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from neatrumble_server.host.game.game import LiveBot
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.worker.ground_jobs import Judgement, Report
from neatrumble_shared.courses import Course, with_sliders
from neatrumble_shared.wire.limits import UNTITLED, Pace
from neatrumble_shared.wire.messages import GroundRanking, Ranked
from neatrumble_shared.wire.results import Progress

_UNDOABLE = 100
_CURVE_POINTS = 60


@dataclass(eq=False)
class Ground:
    bots: list[LiveBot]  # one, or a whole squad, whose first learns for all
    course: Course
    pace: Pace = "stop"
    placed: bool = False  # a worker has its learner
    trouble: str | None = None  # why it stopped
    backed_up: bool = False  # the bots have been saved as they were before this visit's Go
    celebrated: bool = False  # everybody has been told that it passed this course
    attended: float = 0.0  # when somebody was last here
    judgements: list[Judgement] = field(default_factory=list)  # for the worker's next call
    earlier: deque[Course] = field(default_factory=lambda: deque(maxlen=_UNDOABLE))
    version: int = 0  # counts the changes of course, but for those of its name and sliders
    progress: Progress = field(default_factory=Progress)
    curve: list[tuple[float, float]] = field(default_factory=list)
    ranking: list[Ranked] = field(default_factory=list)

    @property
    def squad(self) -> Squad | None:
        return self.bots[0].squad

    @property
    def name(self) -> str:
        return (self.squad or self.bots[0]).name

    @property
    def running(self) -> bool:
        return self.pace != "stop"

    def is_open_to(self, person: str) -> bool:
        """Whether somebody may help, and see the networks."""
        return self.squad is None or self.squad.trains(person)

    def change_course(self, course: Course) -> None:
        if course != self.course:
            self.earlier.append(self.course)
            self._lay_out(course)

    def undo(self) -> None:
        """The sliders stay, unless the last step brought another course with its own."""
        course, now = self.earlier.pop(), self.course
        edited = now.name in (course.name, UNTITLED)
        self._lay_out(replace(course, rewards=now.rewards) if edited else course)

    def steer(self, changes: Mapping[str, float]) -> None:
        self.course = replace(self.course, rewards=with_sliders(self.course.rewards, changes))

    def _lay_out(self, course: Course) -> None:
        now = self.course
        if replace(course, name=now.name, description=now.description, rewards=now.rewards) != now:
            self.start_afresh()
        self.course, self.trouble = course, None

    def start_afresh(self) -> None:
        self.version, self.progress, self.curve = self.version + 1, Progress(), []
        self.celebrated = False

    def take(self, report: Report, seconds: float) -> None:
        before = self.progress
        self.ranking = report.ranking
        self.progress = now = Progress(
            report.success,
            report.passed,
            before.births + report.births,
            before.arena_hours + report.arena_hours,
            before.seconds + seconds,
        )
        due = not self.curve or now.seconds - self.curve[-1][0] > now.seconds / _CURVE_POINTS
        if now.success is not None and (due or now.passed != before.passed):
            self.curve.append((now.seconds, now.success))
            if len(self.curve) > 2 * _CURVE_POINTS:
                self.curve = self.curve[::2]

    def standing(self) -> GroundRanking:
        return GroundRanking(self.version, self.ranking, self.progress, self.curve)
