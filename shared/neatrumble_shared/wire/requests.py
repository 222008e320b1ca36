"""What a client may ask. `Request[X]` is answered with an X, or refused with one plain line.

`bot` and `squad` are names. `save` is NAME, NAME@3 or any `SaveInfo.ref`.
"""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from neatrumble_shared import cups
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
Quota = Literal["saves", "loads", "replays"]
Extent = Annotated[float, Meta(ge=100, le=20_000)]


class Request(Struct, Generic[Answer], frozen=True, tag=True, forbid_unknown_fields=True):
    """Its class says who may make it and how often. What has no annotation is not sent."""

    access: ClassVar[Literal["anyone", "unlocked", "admin"]] = "anyone"
    lasting: ClassVar[bool] = False  # it is answered once what it changed would outlast a crash
    broadcast: ClassVar[bool] = False  # everybody is told of it, so it has a lower rate
    quota: ClassVar[Quota | None] = None  # the hourly one that it always counts against


class Change(Request[Answer], frozen=True):
    """While the bots are locked, only an admin can make one."""

    access, lasting = "unlocked", True


class AdminChange(Request[Answer], frozen=True):
    access, lasting = "admin", True


# Being there


class GetStatus(Request[results.Status], frozen=True):
    pass


class GetPage(Request[results.PageLink], frozen=True):
    pass


class Say(Request[Done], frozen=True):
    broadcast = True
    text: Annotated[str, Meta(max_length=MAX_CHAT)]


class Look(Request[Done], frozen=True):
    """Say what is on screen, in world pixels: shots and events outside it are not sent."""

    width: Extent = 1920.0
    height: Extent = 1200.0
    follow: Annotated[int, Meta(ge=0, le=255)] | None = None  # a seat; by default one's own
    whole: bool = False  # also what a spectator who follows nobody sees


class Sense(Request[results.Sensed], frozen=True):
    """Read sensors of one's own ship, as an environment names them."""

    sensors: Annotated[tuple[Label, ...], Meta(max_length=512)]
    frame: Label = "target"


class Inspect(Request[Done], frozen=True):
    """Start `Anatomy`, `Thoughts` and `Curves` messages about a bot, or with None stop them."""

    bot: Label | None


class Play(Request[Done], frozen=True):
    """Take a seat, or give it up and watch."""

    broadcast = True
    flying: bool = True


class ChooseTeam(Request[Done], frozen=True):
    broadcast = True
    team: Label  # one of `Roster.teams`
    player: Label | None = None  # an admin may move somebody else


class SetColour(Request[Done], frozen=True):
    broadcast = True
    colour: Colour


class Elevate(Request[Done], frozen=True):
    admin_code: Code


class ReadLog(Request[results.Entries], frozen=True):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 50


# Training


class Steer(Change[Done], frozen=True):
    """Move the sliders of a squad, of one shared bot, or of them all. A member means its squad.

    A `preset` from `rewards.TEMPERAMENTS` sets every slider, before `changes`.
    """

    changes: Annotated[dict[Label, Annotated[float, Meta(ge=-1, le=1)]], Meta(max_length=64)] = {}
    bot: Label | None = None
    preset: Label | None = None
    squad: Label | None = None


class Undo(Change[Done], frozen=True):
    """Take back the last load, advice or move of the sliders, of the shared bots or of a squad."""

    broadcast = True
    squad: Label | None = None


class Praise(Change[Done], frozen=True):
    broadcast = True
    bot: Label
    good: bool = True  # False scolds


class Advise(Change[Done], frozen=True):
    """Give a rule to a bot, a squad or the shared bots. Evolution may drop it, unless pinned."""

    broadcast = True
    text: Annotated[str, Meta(max_length=MAX_CHAT)]
    bot: Label | None = None
    squad: Label | None = None
    pinned: bool = False
    withdraw: bool = False


class Vote(Change[Done], frozen=True):
    """For a kind of species on the open `Ballot`. It takes the place of one's earlier vote."""

    lasting = False
    broadcast = True
    species: Label


class TestFight(Request[results.Tested], frozen=True):
    """Quietly fight a squad, a save or a scripted pilot, and the same bots before their change."""

    quota = "replays"
    bot: Label | None = None
    squad: Label | None = None
    rival: Label = "starter"


class PlaceBeacon(Change[Done], frozen=True):
    broadcast = True
    spot: tuple[Pixels, Pixels] | None
    squad: Label | None = None


class AddBot(Change[Done], frozen=True):
    """From a save, a state machine's text, a design, or with none of them like the first bots.

    `Done.text` is its name.
    """

    quota = "loads"
    name: Label | None = None
    save: Label | None = None
    machine: Annotated[str, Meta(max_length=MAX_MACHINE_CHARACTERS)] | None = None
    example: Label | None = None  # a machine that comes with the server: see `ListExamples`
    layout: Layout | None = None
    selection: Selection | None = None
    preset: Label | None = None  # random genomes, with the sliders of "default" or "paper"


class Teach(Change[results.Taught], frozen=True):
    """Show the asker's last two minutes of flying to a bot in a squad of theirs.

    If no bot has the name, a new one joins under it, or under a free one, as a squad of one.
    """

    quota = "loads"
    name: Label | None = None


class Rename(Change[Done], frozen=True):
    """Rename a bot in a squad of the asker's. `Done.text` is its new name."""

    quota = "loads"
    bot: Label
    name: Label


class ListExamples(Request[results.Names], frozen=True):
    pass


class MatchMe(Change[Done], frozen=True):
    """Hold the shared bots back to suit each person, or let them do their best."""

    quota = "loads"
    on: bool = True


class AddPartner(Change[Done], frozen=True):
    broadcast = True
    pilot: Label  # one of `rules.SCRIPTED_PILOTS`


class Remove(Change[Done], frozen=True):
    """Take a bot, which is saved first, or a sparring partner out of the game."""

    broadcast = True
    name: Label


class BeHero(Request[Done], frozen=True):
    """In hero mode, fly the hero's ship, or hand it back to its bot."""

    broadcast = True
    hero: bool = True


# Squads


class FoundSquad(Change[Done], frozen=True):
    """From a save, by default `starter`, or from the asker's flying. `Done.text` is its name."""

    quota = "loads"
    name: Label | None = None
    save: Label | None = None
    size: Annotated[int, Meta(ge=1, le=MAX_SQUAD)] | None = None  # as it was saved, or USUAL_SQUAD
    flying: bool = False


class Adopt(Change[Done], frozen=True):
    """Make a shared bot a squad of one."""

    broadcast = True
    bot: Label
    keep: bool = True  # False makes a squad's bot everybody's, with the shared sliders


class Invite(Change[Done], frozen=True):
    """Let somebody see and move a squad's sliders and beacon."""

    broadcast = True
    squad: Label
    person: Label
    invited: bool = True  # False ends that


class Disband(Change[Done], frozen=True):
    """Take a squad out of the game. If it holds unsaved work, it is saved for its owner."""

    squad: Label


class Challenge(Change[Done], frozen=True):
    """Challenge a squad or a save. A save accepts at once, as does the asker's own squad."""

    lasting = False
    rival: Label | None = None
    save: Label | None = None
    squad: Label | None = None  # by default the one that the asker trains


class AnswerChallenge(Change[Done], frozen=True):
    lasting = False
    challenger: Label | None = None  # by default the only one
    accept: bool = True  # False declines it, or withdraws one's own


class WatchChallenge(Request[Done], frozen=True):
    """Watch the challenge that is being played, or come back. One's ship waits meanwhile."""

    broadcast = True
    on: bool = True


class GetChallenges(Request[results.ChallengeBoard], frozen=True):
    pass


# The cup. Each person trains one squad in it at most, so no request names its own


class GetCup(Request[results.CupStatus], frozen=True):
    pass


class WatchEntrant(Request[results.Clips], frozen=True):
    """A squad's latest flights, for its trainers and for admins."""

    name: Label


class OpenCup(AdminChange[Done], frozen=True):
    arena_hours: Annotated[float, Meta(ge=cups.LEAST_STEP, le=cups.MAX_BUDGET)] = cups.USUAL_BUDGET
    start: Label = cups.BLANK  # or a save
    mode: Label = "teams"
    map: Map | None = None
    minutes: Annotated[float, Meta(gt=0, le=1e6)] | None = None  # until it closes by itself
    rival: Annotated[int, Meta(ge=0, lt=len(cups.RIVALS))] | None = None  # of `cups.RIVALS`


class CloseCup(AdminChange[Done], frozen=True):
    """It is answered at once. `GetCup` tells when the table is ready."""


class GiveCourse(AdminChange[Done], frozen=True):
    course: Label


class RemoveEntrant(AdminChange[Done], frozen=True):
    name: Label


class EnterCup(Change[Done], frozen=True):
    broadcast = True
    name: Label


class InviteToCup(Change[Done], frozen=True):
    broadcast = True
    person: Label
    invited: bool = True


class TrainInCup(Change[Done], frozen=True):
    """It is answered once the step is paid for. `GetCup` tells how it goes."""

    plan: cups.Plan


class BeginInCup(Change[Done], frozen=True):
    """From a state machine, as in `AddBot`, or with neither from the asker's flying."""

    quota = "loads"
    machine: Annotated[str, Meta(max_length=MAX_MACHINE_CHARACTERS)] | None = None
    example: Label | None = None


class GoBackInCup(Change[Done], frozen=True):
    step: Serial


# The library


class Save(Request[SaveInfo], frozen=True):
    """Save the shared bots, one bot or a squad. What comes from a squad is private."""

    quota = "saves"
    name: Label
    note: Note = ""
    bot: Label | None = None
    squad: Label | None = None


class Load(Change[Done], frozen=True):
    """Load a save into one bot, a squad, or all the shared bots. They are saved first."""

    quota = "loads"
    save: Label
    bot: Label | None = None
    squad: Label | None = None


class RollBack(Change[Done], frozen=True):
    """Go back to the newest autosave that is at least this old. The shared bots take an admin."""

    quota = "loads"
    seconds: Annotated[float, Meta(ge=0, le=1e9)]
    squad: Label | None = None


class Browse(Request[results.Saves], frozen=True):
    autosaves: bool = False  # this server's autosaves in place of the named saves
    after: Label | None = None  # for a further page: see `Saves.more_after`
    squad: Label | None = None  # the autosaves of one that the asker owns


class Lineage(Request[results.Saves], frozen=True):
    """A save with its ancestors and descendants. `parents` joins them up."""

    save: Label


class ListMembers(Request[results.Members], frozen=True):
    save: Label
    bot: Label | None = None  # by default the first


class Branch(Request[SaveInfo], frozen=True):
    quota = "saves"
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

    quota = "saves"
    name: Label
    parts: Annotated[tuple[MixPart, ...], Meta(min_length=1, max_length=8)]
    note: Note = ""


class SaveMachine(Request[SaveInfo], frozen=True):
    """Save a bot that flies by a state machine, unless that name's newest version is that bot."""

    quota = "saves"
    name: Label
    machine: Annotated[str, Meta(max_length=MAX_MACHINE_CHARACTERS)]


class Pull(Request[results.Parcel], frozen=True):
    quota = "loads"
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

    quota = "replays"
    challenge: Serial | None = None


class RecordDuel(Request[results.ReplayFile], frozen=True):
    """Two minutes between two saves or scripted pilots, played out at once beside the game."""

    quota = "replays"
    a: Label
    b: Label


# The training ground. What changes a ground acts on the one that the asker is at


class ListGrounds(Request[results.GroundList], frozen=True):
    pass


class VisitGround(Request[Done], frozen=True):
    """Go to a bot's ground, or with None come back. One's ship waits meanwhile.

    A squad's name stands for its first bot. `Done.text` is the bot's name.
    """

    broadcast = True
    trainee: Label | None


class SetCourse(Change[Done], frozen=True):
    """It need not be fit to fly yet. If it is not, the ground stops and says why."""

    broadcast = True
    course: Course


class UndoCourse(Change[Done], frozen=True):
    broadcast = True


class SteerCourse(Change[Done], frozen=True):
    changes: Annotated[dict[Label, Slider], Meta(max_length=64)]  # of `courses.COURSE_TERMS`


class SetGroundPace(Change[Done], frozen=True):
    lasting = False
    pace: Pace


class PickMember(Request[Done], frozen=True):
    """Start `PickedMember` and `MemberThoughts` messages, or with None stop them."""

    member: Serial | None


class JudgeMember(Change[Done], frozen=True):
    lasting = False
    broadcast = True
    member: Serial
    breed: bool  # False removes it


class ListCourses(Request[results.CourseList], frozen=True):
    pass


class GetCourse(Request[results.OneCourse], frozen=True):
    ref: Label


class SaveCourse(Request[Done], frozen=True):
    quota = "saves"
    course: Course


class DeleteCourse(AdminChange[Done], frozen=True):
    lasting = False
    ref: Label


# Running the server


class Kick(AdminChange[Done], frozen=True):
    name: Label
    ban: bool = False
    reason: Annotated[str, Meta(max_length=MAX_CHAT)] = ""


class Unban(AdminChange[Done], frozen=True):
    name: Label


class ListBans(AdminChange[results.Names], frozen=True):
    lasting = False


class Lock(AdminChange[Done], frozen=True):
    """While locked, only admins can do anything that changes the bots."""

    locked: bool = True


class SetPace(AdminChange[Done], frozen=True):
    lasting = False
    speed: Annotated[int, Meta(ge=0, le=MAX_SPEED)]  # 0 pauses, 1 is real time


class SetPractice(AdminChange[Done], frozen=True):
    share: Annotated[float, Meta(ge=0, le=1)]  # of the time; 0 stops it


class SetMode(AdminChange[Done], frozen=True):
    mode: Mode


class SetMap(AdminChange[Done], frozen=True):
    """Begin a new round on a map, as `map_files.load_map` gives it."""

    map: Map


class SetCodes(AdminChange[results.Codes], frozen=True):
    """Change either code, or neither to read them. An empty code is replaced by a random one."""

    code: Code | None = None
    admin_code: Code | None = None


class NewPageKey(AdminChange[results.PageLink], frozen=True):
    """End every earlier link to the page."""


class RoundRobin(AdminChange[Done], frozen=True):
    """Have every squad meet every other."""

    lasting = False


class CallOff(AdminChange[Done], frozen=True):
    """Drop the challenge that is being played, and all that are open or wait."""

    lasting = False


class ClearTable(AdminChange[Done], frozen=True):
    pass


class Delete(AdminChange[Done], frozen=True):
    lasting = False
    save: Label


class HandOver(AdminChange[Done], frozen=True):
    """Give a squad to another owner. Its unsaved work is first saved for the present one."""

    squad: Label
    person: Label


class ShowChallenge(AdminChange[Done], frozen=True):
    """Put the challenge that is being played on everybody's screen."""

    lasting = False


KINDS = results.kinds_of(Request)
if TYPE_CHECKING:
    AnyRequest = Request[Any]
else:
    AnyRequest = reduce(or_, KINDS)
