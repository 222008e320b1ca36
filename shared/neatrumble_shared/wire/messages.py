"""The messages that each side sends. Each is one binary websocket message."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from neatrumble_shared.maps import OPEN, Map
from neatrumble_shared.rules import BASE_SHIPS, MAX_SHIPS
from neatrumble_shared.scenarios import Mode
from neatrumble_shared.strength import Strength
from neatrumble_shared.wire.flights import LEARNER, POINT, THING
from neatrumble_shared.wire.limits import MAX_PROOFS, Axis, Code, Colour, Label, Serial
from neatrumble_shared.wire.requests import AnyRequest
from neatrumble_shared.wire.results import (
    Advised,
    AnyResult,
    ChallengeBoard,
    Clip,
    Entry,
    GroundStatus,
    Kind,
    Person,
    Progress,
    Reading,
    Species,
    SquadStatus,
)
from neatrumble_shared.wire.snapshot import Snapshot, require_whole

# A console only makes requests: it is not listed, and is sent nothing that it did not ask for.
Role = Literal["player", "spectator", "console"]
Secret = Annotated[str, Meta(min_length=16, max_length=128)]
Cause = Literal[
    "version", "code", "name", "full", "banned", "kicked", "replaced",
    "malformed", "flood", "slow", "silent", "busy", "stopping", "unreachable", "certificate",
]  # fmt: skip


class Message(Struct, frozen=True, tag=True):
    pass


# From a client


class Hello(Message, frozen=True):
    protocol: int
    code: Code
    token: Secret  # who this is: names, authorship and bans follow it
    visit: Secret  # the same through one program's reconnections
    name: Label  # empty for the one that this token last played as
    role: Role = "player"
    colour: Colour | None = None
    # Of ids that this person may have had here. What is theirs passes to `token`.
    proofs: Annotated[tuple[Secret, ...], Meta(max_length=MAX_PROOFS)] = ()


class Input(Message, frozen=True):
    """One tick's controls. Sequence numbers rise by one."""

    seq: Serial
    sticks: tuple[Axis, Axis, Axis, Axis]  # move x and y, fire x and y
    mine: bool = False


class Ask(Message, frozen=True):
    id: Serial
    request: AnyRequest


class Ping(Message, frozen=True):
    """Sent each second, and sent straight back."""

    id: Serial


class Leave(Message, frozen=True):
    """Going for good: the seat need not be held."""


# From the server


class Welcome(Message, frozen=True):
    server: str
    name: str  # the one given, with a number added if it is somebody else's
    admin: bool
    seats: int
    rules_version: int
    missed: list[Entry]  # what changed since this person's last visit


class Goodbye(Message, frozen=True):
    cause: Cause
    reason: str  # says what to do


class Reply(Message, frozen=True):
    id: int
    result: AnyResult


class Refusal(Message, frozen=True):
    id: int
    reason: str


class Ship(Struct, frozen=True, omit_defaults=True):
    seat: int
    name: str
    kind: Kind
    colour: int  # below `limits.COLOURS`
    team: int = 0
    hero: bool = False
    owner: str | None = None  # of this bot's squad, whose colour it has
    squad: str | None = None


class Roster(Message, frozen=True):
    """Who is here, and how the game is set. Sent on joining and after each change."""

    ships: list[Ship]
    people: list[Person]  # spectators too
    mode: Mode
    winning_score: int  # 0 for none; in waves, how many there are
    locked: bool
    practice: float  # the share of the time that workers may practise
    trouble: str | None  # why saving fails at present
    # The names of teams 1 and 2. Without them, a ship's team says only whom it spares.
    teams: Annotated[tuple[str, ...], Meta(max_length=2)] = ()
    team_colours: Annotated[tuple[Colour, ...], Meta(max_length=2)] = ()  # if not the usual two
    map: Map = OPEN
    room: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = (
        BASE_SHIPS  # what is played: `map.fitted(room)`
    )
    squads: list[SquadStatus] = []  # without what is private
    matched: bool = False  # some bots are under Match me
    cup: str = ""  # the phase of the latest, if there has been one


class Setting(Struct, frozen=True, array_like=True):
    value: float
    mover: str | None


class Sliders(Message, frozen=True):
    """Sent on joining and after each change."""

    shared: dict[str, Setting]  # every term
    bots: dict[str, dict[str, Setting]]  # by shared bot, only the terms in which it differs
    undoable: str | None  # what `Undo` would take back
    advice: dict[str, list[Advised]] = {}  # by shared bot, if it has any


class OwnSquad(Struct, frozen=True):
    name: str
    owned: bool  # False for somebody who was invited
    sliders: dict[str, Setting]
    undoable: str | None
    beacon: tuple[float, float] | None
    behaviour: dict[str, float]  # these two as in `Pulse`
    dials: dict[str, Reading]
    advice: dict[str, list[Advised]] = {}
    flying: dict[int, str] = {}  # by seat: as `Standing.species`


class OwnSquads(Message, frozen=True):
    """The squads that the receiver trains, each second and after each change. Nobody else's."""

    squads: list[OwnSquad]


class Standing(Struct, frozen=True, array_like=True):
    seat: int
    kills: int
    deaths: int
    species: str = ""  # the name of that which flies a shared bot
    practised: float = 0.0  # arena-hours
    strength: Strength | None = None
    recorded: float = 0.0  # seconds of a person's flying that `Teach` would show
    in_sight: float = 0.0  # those of them with an enemy near
    held_back: bool = False  # by Match me


class Pulse(Message, frozen=True):
    """Sent each second."""

    behaviour: dict[str, float]  # by term: the shared bots' rate per second alive, over 5 s
    standings: list[Standing]
    practised: float  # arena-hours, by the bots now in the game
    dials: dict[str, Reading]  # each of the bots that follow its shared slider


class ChallengeNews(Message, frozen=True):
    """Sent on joining and after each change, with at most 30 results and 30 that wait."""

    board: ChallengeBoard
    serial: int  # of the round that is being played
    stage: Roster | None  # its ships and map, for those who watch. They get no `Snapshot`


class ChallengeFrame(Message, frozen=True):
    """The whole arena of a challenge, as often as a `Snapshot` would be."""

    serial: int
    snapshot: Snapshot


class Ballot(Message, frozen=True):
    """Sent when a vote opens, after each vote, and with no kinds when it closes."""

    voters: dict[str, list[str]]  # by kind of species
    clips: list[Clip] = []  # of each kind, only when it opens


class Chat(Message, frozen=True):
    who: str
    text: str


class Notice(Message, frozen=True):
    """Something that somebody did, or that happened to the server (`who` is then empty)."""

    entry: Entry


class Ranked(Struct, frozen=True, array_like=True):
    """A member of a population."""

    member: int
    species: int
    praise: float  # from −1 for scolded to 1 for praised
    fitness: float | None = None  # None until it has flown
    parents: tuple[int, ...] = ()  # where they are known
    succeeds: bool = False  # on a course, in at least half of its flights


class Network(Struct, frozen=True):
    """Nodes are the bias, the inputs, the outputs, then hidden ones."""

    name: str  # `tactics`, or that of a module
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    member: int | None  # None for skills, which have no population
    ranking: list[Ranked]  # its population, from the fittest down
    depths: list[float]  # by node: 0 for inputs, 1 for outputs, between for hidden ones
    links: list[tuple[int, int, float]]  # source, target and weight of the strongest
    link_count: int  # all that are enabled


class Anatomy(Message, frozen=True):
    """The inspected bot's networks. Sent when other genomes take the controls, and after praise."""

    bot: str
    seat: int
    networks: list[Network]
    radii: list[float]  # how far its modules sense
    tactics: list[str] = []  # these two as in `Evolved`
    species: list[Species] = []
    flying: str = ""  # the name of a species
    origins: dict[str, str] = {}  # whom it owes a sentence or a kind of species to


class Thought(Struct, frozen=True):
    values: list[float]  # by node
    state: str | None


class Sighting(Struct, frozen=True, array_like=True):
    slot: str  # such as "ship1" or "wall2"
    x: float  # in the world; for an asteroid, its nearest edge
    y: float


class Thoughts(Message, frozen=True):
    """The inspected bot now, ten times a second. They fit the last `Anatomy`."""

    bot: str
    thoughts: list[Thought]  # by network
    sightings: list[Sighting]
    behaviour: dict[str, float]
    dials: dict[str, Reading]


class Point(Struct, frozen=True, array_like=True):
    seconds: float  # since the server started
    strength: float | None
    shares: dict[str, float]  # of its members, by kind of species


class Curves(Message, frozen=True):
    """The inspected bot's history. Sent at once, and whenever it grows."""

    bot: str
    points: list[Point]
    marks: list[tuple[float, str]]  # seconds, and what people did


class GroundState(Message, frozen=True):
    """The training ground that one is at. Sent on arriving, and after each change."""

    status: GroundStatus
    version: int  # rises when the course changes, and progress begins again
    placed: bool  # a worker has it
    may_help: bool
    undoable: bool


class GroundClosed(Message, frozen=True):
    reason: str


class GroundRanking(Message, frozen=True):
    """Sent after each birth or move of a slider, and five times a second."""

    version: int
    ranking: list[Ranked]
    progress: Progress
    curve: list[tuple[float, float]]  # seconds of training, and success


class Flights(Message, frozen=True):
    """The whole population at real time, as the arrays of `flights`."""

    tick: int
    learners: bytes
    things: bytes

    def __post_init__(self) -> None:
        require_whole(self.learners, LEARNER)
        require_whole(self.things, THING)


class Paths(Message, frozen=True):
    """In fast-forward: the champion's flight, and others' latest. Each is rows of `POINT`."""

    best: bytes
    latest: list[tuple[bytes, bool]]  # with whether it succeeded

    def __post_init__(self) -> None:
        for path in (self.best, *(path for path, _ in self.latest)):
            require_whole(path, POINT)


class PickedMember(Message, frozen=True):
    networks: Annotated[list[Network], Meta(min_length=1)]


class MemberThoughts(Message, frozen=True):
    values: list[list[float]]  # by module and node
    tallies: dict[str, float]  # of its mean flight, by course term


GroundMessage = (
    GroundState | GroundClosed | GroundRanking | Flights | Paths | PickedMember | MemberThoughts
)
ClientMessage = Hello | Input | Ask | Ping | Leave
ServerMessage = (
    Welcome | Goodbye | Reply | Refusal | Ping | Snapshot | Roster | Sliders | Pulse
    | OwnSquads | ChallengeNews | ChallengeFrame
    | Ballot | Chat | Notice | Anatomy | Thoughts | Curves | GroundMessage
)  # fmt: skip
