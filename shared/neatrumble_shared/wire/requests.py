"""What a client may ask. `Request[X]` is answered with an X, or refused with one plain line.

`bot` and `squad` are names. `save` is NAME, NAME@3 or any `SaveInfo.ref`.
"""

from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

from neatrumble_shared.courses import Course, Slider
from neatrumble_shared.layouts import Layout, Selection
from neatrumble_shared.maps import Map
from neatrumble_shared.scenarios import Mode
from neatrumble_shared.wire import results
from neatrumble_shared.wire.limits import (
    CHUNK_BYTES,
    MAX_CHAT,
    MAX_MACHINE_CHARACTERS,
    MAX_SPEED,
    MAX_SQUAD,
    Code,
    Colour,
    Label,
    Note,
    Pace,
    Pixels,
    Serial,
)
from neatrumble_shared.wire.results import Done, SaveInfo

Answer = TypeVar("Answer", bound=results.Result)
Extent = Annotated[float, Meta(ge=100, le=20_000)]


class Request(Struct, Generic[Answer], frozen=True, tag=True, forbid_unknown_fields=True):
    pass


# Being there


class GetStatus(Request[results.Status], frozen=True):
    pass


class GetPage(Request[results.PageLink], frozen=True):
    pass


class Say(Request[Done], frozen=True):
    text: Annotated[str, Meta(max_length=MAX_CHAT)]


class Look(Request[Done], frozen=True):
    """Say what is on screen, in world pixels: shots and events outside it are not sent."""

    width: Extent = 1920.0
    height: Extent = 1200.0
    follow: Annotated[int, Meta(ge=0, le=255)] | None = None  # a seat; by default one's own
    whole: bool = False  # also what a spectator who follows nobody sees


class Inspect(Request[Done], frozen=True):
    """Start `Anatomy`, `Thoughts` and `Curves` messages about a bot, or with None stop them."""

    bot: Label | None


class Play(Request[Done], frozen=True):
    """Take a seat, or give it up and watch."""

    flying: bool = True


class ChooseTeam(Request[Done], frozen=True):
    team: Label  # one of `Roster.teams`
    player: Label | None = None  # an admin may move somebody else


class SetColour(Request[Done], frozen=True):
    colour: Colour


class Elevate(Request[Done], frozen=True):
    admin_code: Code


class ReadLog(Request[results.Entries], frozen=True):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 50


# Training


class Steer(Request[Done], frozen=True):
    """Move the sliders of a squad, of one shared bot, or of them all. A member means its squad.

    A `preset` from `rewards.TEMPERAMENTS` sets every slider, before `changes`.
    """

    changes: Annotated[dict[Label, Annotated[float, Meta(ge=-1, le=1)]], Meta(max_length=64)] = {}
    bot: Label | None = None
    preset: Label | None = None
    squad: Label | None = None


class Undo(Request[Done], frozen=True):
    """Take back the last load or move of the sliders, of the shared bots or of a squad."""

    squad: Label | None = None


class Praise(Request[Done], frozen=True):
    bot: Label
    good: bool = True  # False scolds


class PlaceBeacon(Request[Done], frozen=True):
    spot: tuple[Pixels, Pixels] | None
    squad: Label | None = None


class AddBot(Request[Done], frozen=True):
    """From a save, a state machine's text, a design, or with none of them like the first bots.

    `Done.text` is its name.
    """

    name: Label | None = None
    save: Label | None = None
    machine: Annotated[str, Meta(max_length=MAX_MACHINE_CHARACTERS)] | None = None
    example: Label | None = None  # a machine that comes with the server: see `ListExamples`
    layout: Layout | None = None
    selection: Selection | None = None
    preset: Label | None = None  # random genomes under "default" or "paper"


class Teach(Request[results.Taught], frozen=True):
    """Show the asker's last two minutes of flying to a bot in a squad of theirs.

    If no bot has the name, a new one joins under it, or under a free one, as a squad of one.
    """

    name: Label | None = None


class Rename(Request[Done], frozen=True):
    """Rename a bot in a squad of the asker's. `Done.text` is its new name."""

    bot: Label
    name: Label


class ListExamples(Request[results.Names], frozen=True):
    pass


class MatchMe(Request[Done], frozen=True):
    """Hold the shared bots back to suit each person, or let them do their best."""

    on: bool = True


class AddPartner(Request[Done], frozen=True):
    pilot: Label  # one of `rules.SCRIPTED_PILOTS`


class Remove(Request[Done], frozen=True):
    """Take a bot, which is saved first, or a sparring partner out of the game."""

    name: Label


class BeHero(Request[Done], frozen=True):
    """In hero mode, fly the hero's ship, or hand it back to its bot."""

    hero: bool = True


# Squads


class FoundSquad(Request[Done], frozen=True):
    """From a save, by default `starter`, or from the asker's flying. `Done.text` is its name."""

    name: Label | None = None
    save: Label | None = None
    size: Annotated[int, Meta(ge=1, le=MAX_SQUAD)] | None = None  # as it was saved, or USUAL_SQUAD
    flying: bool = False


class Adopt(Request[Done], frozen=True):
    """Make a shared bot a squad of one."""

    bot: Label
    keep: bool = True  # False makes a squad's bot everybody's, with the shared sliders


class Invite(Request[Done], frozen=True):
    """Let somebody see and move a squad's sliders and beacon."""

    squad: Label
    person: Label
    invited: bool = True  # False ends that


class Disband(Request[Done], frozen=True):
    """Take a squad out of the game. If it holds unsaved work, it is saved for its owner."""

    squad: Label


class Challenge(Request[Done], frozen=True):
    """Challenge a squad or a save. A save accepts at once, as does the asker's own squad."""

    rival: Label | None = None
    save: Label | None = None
    squad: Label | None = None  # by default the one that the asker trains


class AnswerChallenge(Request[Done], frozen=True):
    challenger: Label | None = None  # by default the only one
    accept: bool = True  # False declines it, or withdraws one's own


class GetChallenges(Request[results.ChallengeBoard], frozen=True):
    pass


# The library


class Save(Request[SaveInfo], frozen=True):
    """Save the shared bots, one bot or a squad. What comes from a squad is private."""

    name: Label
    note: Note = ""
    bot: Label | None = None
    squad: Label | None = None


class Load(Request[Done], frozen=True):
    """Load a save into one bot, or into all the shared ones. They are saved first."""

    save: Label
    bot: Label | None = None


class Browse(Request[results.Saves], frozen=True):
    autosaves: bool = False  # this server's autosaves in place of the named saves
    after: Label | None = None  # for a further page: see `Saves.more_after`


class Lineage(Request[results.Saves], frozen=True):
    """A save with its ancestors and descendants. `parents` joins them up."""

    save: Label


class ListMembers(Request[results.Members], frozen=True):
    save: Label
    bot: Label | None = None  # by default the first


class Branch(Request[SaveInfo], frozen=True):
    save: Label
    name: Label
    note: Note = ""


class MixPart(Struct, frozen=True, forbid_unknown_fields=True):
    save: Label
    module: Label | None = None  # by default all of them
    bot: Label | None = None
    # Hand-picked members, as `ListMembers` ranks them; 0 is the champion.
    ranks: Annotated[tuple[Annotated[int, Meta(ge=0, le=1000)], ...], Meta(max_length=1000)] = ()


class Mix(Request[SaveInfo], frozen=True):
    """Parts that name different modules are joined; parts with the same module are blended."""

    name: Label
    parts: Annotated[tuple[MixPart, ...], Meta(min_length=1, max_length=8)]
    note: Note = ""


class Pull(Request[results.Parcel], frozen=True):
    save: Label


class Fetch(Request[results.Chunk], frozen=True):
    offset: Serial


class Upload(Request[Done], frozen=True):
    offset: Serial
    data: Annotated[bytes, Meta(max_length=CHUNK_BYTES)]


class Push(Request[SaveInfo], frozen=True):
    """Import the file that has been uploaded."""

    name: Label | None = None


# Replays


class ListReplays(Request[results.Replays], frozen=True):
    pass


class PullReplay(Request[results.ReplayFile], frozen=True):
    """A recorded challenge, by its number, or else the game's last 30 seconds."""

    challenge: Serial | None = None


class RecordDuel(Request[results.ReplayFile], frozen=True):
    """Two minutes between two saves or scripted pilots, played out at once beside the game."""

    a: Label
    b: Label


# The training ground. What changes a ground acts on the one that the asker is at


class ListGrounds(Request[results.GroundList], frozen=True):
    pass


class VisitGround(Request[Done], frozen=True):
    """Go to a bot's or a squad's ground, or with None come back. One's ship waits meanwhile.

    `Done.text` is the ground's `GroundStatus.bot`.
    """

    trainee: Label | None


class SetCourse(Request[Done], frozen=True):
    """It need not be fit to fly yet. If it is not, the ground stops and says why."""

    course: Course


class UndoCourse(Request[Done], frozen=True):
    pass


class SteerCourse(Request[Done], frozen=True):
    changes: Annotated[dict[Label, Slider], Meta(max_length=64)]  # of `courses.COURSE_TERMS`


class SetGroundPace(Request[Done], frozen=True):
    pace: Pace


class PickMember(Request[Done], frozen=True):
    """Start `PickedMember` and `MemberThoughts` messages, or with None stop them."""

    member: Serial | None


class JudgeMember(Request[Done], frozen=True):
    member: Serial
    breed: bool  # False removes it


class ListCourses(Request[results.CourseList], frozen=True):
    pass


class GetCourse(Request[results.OneCourse], frozen=True):
    ref: Label


class SaveCourse(Request[Done], frozen=True):
    course: Course


class DeleteCourse(Request[Done], frozen=True):
    """For admins only."""

    ref: Label


# For admins only


class Kick(Request[Done], frozen=True):
    name: Label
    ban: bool = False
    reason: Annotated[str, Meta(max_length=MAX_CHAT)] = ""


class Unban(Request[Done], frozen=True):
    name: Label


class ListBans(Request[results.Names], frozen=True):
    pass


class Lock(Request[Done], frozen=True):
    """While locked, only admins can do anything that changes the bots."""

    locked: bool = True


class SetPace(Request[Done], frozen=True):
    speed: Annotated[int, Meta(ge=0, le=MAX_SPEED)]  # 0 pauses, 1 is real time


class SetPractice(Request[Done], frozen=True):
    share: Annotated[float, Meta(ge=0, le=1)]  # of the time; 0 stops it


class SetMode(Request[Done], frozen=True):
    mode: Mode


class SetMap(Request[Done], frozen=True):
    """Begin a new round on a map, as `map_files.load_map` gives it."""

    map: Map


class SetCodes(Request[results.Codes], frozen=True):
    """Change either code, or neither to read them. An empty code is replaced by a random one."""

    code: Code | None = None
    admin_code: Code | None = None


class NewPageKey(Request[results.PageLink], frozen=True):
    """End every earlier link to the page."""


class RollBack(Request[Done], frozen=True):
    """Go back to the newest autosave that is at least this old."""

    seconds: Annotated[float, Meta(ge=0, le=1e9)]


class RoundRobin(Request[Done], frozen=True):
    """Have every squad meet every other."""


class CallOff(Request[Done], frozen=True):
    """Drop the challenge that is being played, and all that are open or wait."""


class ClearTable(Request[Done], frozen=True):
    pass


class Delete(Request[Done], frozen=True):
    save: Label


AnyRequest = (
    GetStatus | Say | Look | Inspect | Play | SetColour | Elevate | ReadLog | ChooseTeam
    | Steer | Undo | Praise | Adopt | PlaceBeacon | AddBot | AddPartner | Remove | BeHero
    | Save | Load | Browse | Lineage | ListMembers | Branch | Mix | Pull | Fetch | Upload | Push
    | Kick | Unban | ListBans | Lock | SetPace | SetPractice | SetMode | SetCodes | RollBack
    | Delete | SetMap | ListExamples | Teach | Rename
    | GetPage | NewPageKey | MatchMe
    | ListReplays | PullReplay | RecordDuel
    | FoundSquad | Invite | Disband
    | Challenge | AnswerChallenge | GetChallenges | RoundRobin | CallOff | ClearTable
    | ListGrounds | VisitGround | SetCourse | UndoCourse | SteerCourse | SetGroundPace | PickMember
    | JudgeMember | ListCourses | GetCourse | SaveCourse | DeleteCourse
)  # fmt: skip
