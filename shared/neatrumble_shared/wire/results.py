"""What requests are answered with, and the records that other messages share with them.

Times are seconds since 1970. People and bots go by name: no two in a game share one.
"""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from neatrumble_shared.courses import Course
from neatrumble_shared.scenarios import Mode
from neatrumble_shared.wire.flights import SIGHT
from neatrumble_shared.wire.limits import Pace
from neatrumble_shared.wire.snapshot import require_whole

Kind = Literal["person", "bot", "script"]


class Result(Struct, frozen=True, tag=True):
    pass


class Outcome(Result, frozen=True, kw_only=True):
    """Of a change. It has been made, and would outlast a crash unless this says otherwise."""

    unstored: str | UnsetType = UNSET  # why not, fit to show


class Done(Outcome, frozen=True):
    text: str = ""  # what happened, fit to show


class Entry(Struct, frozen=True):
    """A line of the log. `text` follows the name: "set speed to -1.00"."""

    time: float
    who: str
    action: str
    text: str


class Entries(Result, frozen=True):
    entries: list[Entry]  # oldest first


class Person(Struct, frozen=True):
    name: str
    seat: int | None  # None for a spectator
    colour: int
    admin: bool
    connected: bool  # False while the seat is held for a return
    score: int = 0


class Reading(Struct, frozen=True):
    """One dial of some bots. Each figure is an amount, from 0 for none to 1 for the most."""

    usual: float | None  # with the dial at 0; None for bots without dials
    asked: float | None  # None for those too, and while the dial is at 0
    measured: float | None  # None without a bot, or for the beacon's dial without a beacon


class Species(Struct, frozen=True):
    name: str
    size: int
    behaviour: dict[str, float]  # by dial: the amount that its members show, as in `Reading`


class Advised(Struct, frozen=True):
    rule: str
    who: str
    fate: str  # pinned, on trial, kept, strengthened, weakened or dropped


class Evolved(NamedTuple):
    skills: str | None  # a digest, once the bot has any
    tactics: list[str]  # the champion's genes as sentences, the strongest first
    species: list[Species]  # the largest first
    advice: list[Advised]
    taught: list[str]  # who taught it what, a line each


class BotStatus(Struct, frozen=True):
    name: str
    seat: int
    births: int
    lessons: int
    practised: float  # arena-hours
    strength: float | None  # these three are a `strength.Strength`
    worst_against: str | None
    worst_ratio: float | None
    score: int
    owner: str | None
    squad: str | None
    rewards: dict[str, float]  # these three are empty for a squad that the asker does not train
    behaviour: dict[str, float]
    dials: dict[str, Reading]
    skills: str | None  # these five are `Evolved`, and empty likewise
    tactics: list[str]
    species: list[Species]
    advice: list[Advised]
    taught: list[str]
    matched: bool  # under Match me
    held_to: float | None  # the strength at which it flies, while that holds it back
    flying: list[str]  # digests of the members at the controls, by population


class SquadStatus(Struct, frozen=True):
    name: str
    owner: str
    colour: int
    trainers: list[str]  # whom the owner has invited
    bots: list[str]
    practised: float  # arena-hours
    # These are None unless the asker is its owner or was invited.
    rewards: dict[str, float] | None = None
    dials: dict[str, Reading] | None = None
    beacon: tuple[float, float] | None = None


class TeamStatus(Struct, frozen=True):
    name: str
    score: int
    rounds: int  # won
    ships: list[str]


class RoundStatus(Struct, frozen=True):
    number: int  # from 1
    phase: str  # one of `scenarios.PHASES`
    seconds_left: int | None  # of the phase; None in a fight with no time limit
    winning_score: int
    teams: list[TeamStatus]
    hill: str | None  # the team that holds it
    wave: int | None
    winner: str | None  # during the standings, unless it was a draw

    @property
    def summary(self) -> str:
        facts = {
            self.phase: self.phase != "fight",
            f"{self.winner} won": self.winner,
            f"wave {self.wave}": self.wave,
            f"first to {self.winning_score}": self.winning_score and not self.wave,
            f"{self.hill} has the hill": self.hill,
            f"{self.seconds_left} s left": self.seconds_left is not None,
        }
        told = ", ".join(fact for fact, holds in facts.items() if holds)
        return f"Round {self.number}: {told or 'endless'}"


class ChallengeStatus(Struct, frozen=True):
    challenger: str  # a squad
    rival: str  # a squad, or a save's ref
    rounds: list[
        tuple[int, int]
    ] = []  # those that are over: the challenger's score, and the rival's
    # These are None until it is decided.
    result: str | None = None  # in words
    winner: str | None = None  # and for a draw
    time: float | None = None

    @property
    def winners_first(self) -> list[tuple[int, int]]:
        """The rounds, in the order in which `result` names the sides."""
        return [(b, a) for a, b in self.rounds] if self.winner == self.rival else self.rounds


class Status(Result, frozen=True):
    server: str
    tick: int
    players: list[Person]
    spectators: list[Person]
    rewards: dict[str, float]
    behaviour: dict[str, float]
    dials: dict[str, Reading]
    bots: list[BotStatus]  # the shared ones, then those of squads
    squads: list[SquadStatus]
    challenge: ChallengeStatus | None  # the one that is being played
    partners: list[str]
    mode: Mode
    round: RoundStatus
    map: str
    world_size: float
    speed: int
    locked: bool
    practice: float  # the share of the time that workers may practise
    practised: float  # arena-hours, by the bots now in the game
    trouble: str | None  # why saving fails at present
    page: str  # its link


class TableRow(Struct, frozen=True):
    name: str
    owner: str | None  # None for a save
    played: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    rounds_won: int = 0
    rounds_lost: int = 0
    kills: int = 0  # the ships that its rivals lost
    deaths: int = 0
    points: int = 0


class ChallengeBoard(Result, frozen=True):
    offers: list[ChallengeStatus] = []  # not accepted yet
    playing: ChallengeStatus | None = None
    waiting: list[ChallengeStatus] = []  # the next first
    to_come: int = 0  # how many wait
    results: list[ChallengeStatus] = []  # the newest first
    table: list[TableRow] = []  # the leader first


class CupStep(Struct):
    """Servers store these."""

    number: int  # 0 is the start
    parent: int  # the step that it went on from
    plan: str  # in words
    curve: list[tuple[float, float]] = []  # each lesson's arena-hours, and the strength after it
    tested: str = ""  # its test fight, in words
    rewards: dict[str, float] = {}  # the sliders that are now off their defaults
    advice: list[Advised] = []


class CupEntrant(Struct, frozen=True):
    name: str
    owner: str
    colour: int
    trainers: list[str]
    spent: float  # arena-hours
    training: float | None  # the share of its step that is done, if one is under way
    curve: list[tuple[float, float]]  # hours spent, and strength. Admins see it too
    # Until the cup is over, these are only for its trainers.
    steps: list[CupStep]
    at: int  # the step that counts
    trouble: str  # why its last step was given up
    save: str | None

    @property
    def line(self) -> list[CupStep]:
        return line_to(self.steps, self.at)


def line_to(steps: list[CupStep], number: int) -> list[CupStep]:
    """The steps that led to one, from the start."""
    line = steps[number : number + 1]
    while line and 0 <= line[0].parent < line[0].number:
        line = steps[line[0].parent :][:1] + line
    return line


class CupWinner(Struct, frozen=True):
    number: int
    name: str
    owner: str
    time: float


class CupStatus(Result, frozen=True):
    """Of the latest cup."""

    number: int = 0  # 0 if there has been none
    phase: Literal["open", "closing", "over"] = "over"
    start: str = ""
    mode: str = ""
    map: str = ""
    budget: float = 0.0
    closes: float | None = None
    course: str | None = None  # the teacher's
    entrants: list[CupEntrant] = []
    own: str | None = None  # the squad that the asker trains
    table: list[TableRow] = []  # once it is over: the winner first
    medal: str | None = None  # the asker's, against a built-in rival
    rival: int | None = None
    winners: list[CupWinner] = []  # the latest last

    @property
    def mine(self) -> CupEntrant | None:
        return next((one for one in self.entrants if one.name == self.own), None)

    @property
    def ranked(self) -> list[tuple[CupEntrant, TableRow | None]]:
        places = {row.name: (place, row) for place, row in enumerate(self.table)}
        entrants = sorted(self.entrants, key=lambda one: places.get(one.name, (0,))[0])
        return [(one, places.get(one.name, (0, None))[1]) for one in entrants]

    @property
    def summary(self) -> str:
        terms = f"{self.budget:g} arena-hours from {self.start} (mode {self.mode}, map {self.map})"
        phase = "Being decided" if self.phase == "closing" else self.phase.capitalize()
        return f"{phase}: {terms}" if self.number else "There has been no cup yet"


class Listening(NamedTuple):
    """What `run --json` prints once players can join."""

    name: str
    address: str  # for this computer
    addresses: list[str]  # for the others
    port: int
    code: str
    admin_code: str
    fingerprint: str
    page: str  # its link


class PageLink(Outcome, frozen=True):
    page: str  # with the read-only key


class Codes(Outcome, frozen=True):
    code: str
    admin_code: str
    addresses: list[str]


class Taught(Outcome, frozen=True):
    name: str  # the bot's
    new: bool  # it has just joined
    seconds: float  # of flying that it was shown
    likeness: float  # the share of the time that it does as was shown
    reaction: float  # the delay, in seconds, that was found in the flying and left out


class Tested(Result, frozen=True):
    """A verdict is 1 for clearly better, −1 for clearly worse, and 0 for too close to call."""

    text: str
    wins: int  # rounds in ten, against the rival
    verdict: int
    change: str | None = None  # the last, which `Undo` would take back
    change_verdict: int = 0  # against itself before that


class Clip(Struct, frozen=True):
    size: float  # of the square that it shows, in pixels
    frames: list[bytes]  # rows of `flights.SIGHT`

    def __post_init__(self) -> None:
        for frame in self.frames:
            require_whole(frame, SIGHT)


class Sensed(Result, frozen=True):
    values: list[float]
    ahead: tuple[float, float]  # the x axis of their frame


class Clips(Result, frozen=True):
    clips: list[Clip]


class Names(Result, frozen=True):
    names: list[str]


class SavedBot(Struct, frozen=True):
    name: str
    modules: list[str]
    births: int
    taught: list[str] = []  # as in `Evolved`; empty in somebody else's private save


class SaveInfo(Result, frozen=True):
    ref: str  # what to name it by in a request, such as "ann@3"
    name: str
    version: int
    digest: str
    author: str
    time: float
    note: str
    parents: list[str]  # refs
    rewards: dict[str, float]
    rules_version: int
    bots: list[SavedBot]
    builtin: bool = False
    autosave: bool = False
    deleted: bool = False  # only a lineage shows these
    rating: float | None = None
    uncertainty: float | None = None  # one standard deviation
    kept: bool = False  # an autosave of replaced bots, which stays until an admin deletes it
    private: bool = (
        False  # a squad's. Only its owner can open it, and for others `rewards` is empty
    )

    @property
    def sealed(self) -> bool:
        """Whether it is somebody else's private save."""
        return self.private and not self.rewards


class Anchor(Struct, frozen=True):
    """A scripted pilot's place on the ladder."""

    name: str
    rating: float
    uncertainty: float


class Saves(Result, frozen=True):
    saves: list[SaveInfo]  # newest first
    anchors: list[Anchor] = []
    more_after: str | None = None  # if there is another page, the `Browse.after` that gets it

    def followed_by(self, page: "Saves") -> "Saves":
        """The first page also has the built-in saves, which a later one repeats in their place."""
        repeated = {save.ref for save in page.saves}
        earlier = [save for save in self.saves if save.ref not in repeated]
        return Saves(earlier + page.saves, self.anchors, page.more_after)


class Member(Struct, frozen=True):
    bot: str
    module: str
    rank: int  # 1 is the fittest; what `MixPart.ranks` picks by
    digest: str
    fitness: float | None
    species: int
    hidden: int
    links: int


class Members(Result, frozen=True):
    members: list[Member]


class Parcel(Result, frozen=True):
    """A file that waits on the server, to be fetched in chunks."""

    save: SaveInfo
    size: int


class ReplayInfo(Struct, frozen=True):
    number: int
    title: str
    result: str
    time: float
    seconds: float


class Replays(Result, frozen=True):
    replays: list[ReplayInfo]  # newest first


class ReplayFile(Result, frozen=True):
    """Like a `Parcel`, it waits to be fetched."""

    size: int


class Chunk(Result, frozen=True):
    data: bytes


class Progress(Struct, frozen=True):
    """On the course as it is laid out now."""

    success: float | None = None  # the champion's, in its last trial
    passed: bool = False
    births: int = 0
    arena_hours: float = 0.0
    seconds: float = 0.0  # of training


class GroundStatus(Struct, frozen=True):
    name: str  # the bot's
    bot: str  # what to visit it by
    owner: str | None
    pace: Pace
    waiting: int | None  # its place in the queue for a worker, from 1
    visitors: list[str]
    trouble: str | None  # why it has stopped
    course: Course


class GroundListing(Struct, frozen=True):
    status: GroundStatus
    progress: Progress

    @property
    def summary(self) -> str:
        if self.status.waiting:
            return f"waiting for a turn, number {self.status.waiting} in the queue"
        if self.progress.passed or self.status.pace == "stop":
            return "passed" if self.progress.passed else "paused"
        return f"{self.progress.success or 0:.0%} success"


class GroundList(Result, frozen=True):
    grounds: list[GroundListing]


class StoredCourse(Struct, frozen=True):
    ref: str  # such as "hairpin@2"
    course: Course
    author: str  # empty for one that ships with the game


class CourseList(Result, frozen=True):
    courses: list[StoredCourse]  # the shipped ones, and then the newest


class OneCourse(Result, frozen=True):
    course: Course


def kinds_of(base: type) -> list[type]:
    """The classes that descend from it, and from which none descends."""
    subclasses: list[type] = base.__subclasses__()
    return [kind for sub in subclasses for kind in kinds_of(sub) or [sub]]


if TYPE_CHECKING:
    AnyResult = Result
else:
    AnyResult = reduce(or_, kinds_of(Result))
