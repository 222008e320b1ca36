"""What a server stores besides its bots. A field that is added later needs a default."""

from typing import Any, NamedTuple, Self

from msgspec import Struct, field

from neatrumble_server.bots.bot import Bot
from neatrumble_server.library.names import AUTO
from neatrumble_server.library.provenance import Provenance
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.maps import OPEN, Map
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.results import Entry


def lineup_of(mode: Mode) -> Mode:
    """The mode under which this one's bots are stored. Only one with a hero brings its own."""
    return mode if MODES[mode].has_hero else "free"


class ServerRecord(Struct):
    code: str = ""
    admin_code: str = ""
    page_key: str = ""
    locked: bool = False
    practice: float = 1.0
    mode: Mode = "free"
    map: Map = OPEN  # whole, since its file may be on another computer
    asked_bots: int | None = None  # what the last game without a hero was started with


class PersonRecord(Struct, frozen=True):
    """Somebody who has been here. Their id is a hash of their token."""

    name: str
    seen: float
    strengths: dict[str, float] | None = None  # by subject, as they last saw them


class NameUse(Struct, frozen=True):
    person: str
    name: str
    time: float


class Owner(Struct, frozen=True):
    id: str
    name: str


class BotMetadata(Provenance):
    owner: Owner | None = None  # only as release 0.1.0 stored an adopted bot
    movers: dict[str, str] = field(default_factory=dict)  # of sliders moved for this bot alone

    @classmethod
    def of(cls, provenance: Provenance) -> Self:
        return cls(provenance.origin, provenance.rest, provenance.checkpoint, provenance.matched)

    @property
    def provenance(self) -> Provenance:
        return Provenance(self.origin, self.rest, self.checkpoint, self.matched)


Recruits = list[tuple[Bot, BotMetadata]]


class SquadRecord(Struct):
    name: str
    owner: Owner
    colour: int
    rewards: dict[str, float]
    movers: dict[str, str] = {}
    trainers: list[Owner] = []  # whom the owner has invited
    beacon: tuple[float, float] | None = None
    bots: list[str] = []  # their names in the squads' autosave; filled in when it is stored
    # By present name. After a crash this record can be newer than the autosave.
    former_names: dict[str, str] = {}


class StoredSquad(NamedTuple):
    record: SquadRecord
    recruits: Recruits


class Entrant(Struct, frozen=True):
    """One side of a challenge: a squad, or with no owner a save."""

    name: str
    owner: Owner | None = None


class ChallengeRecord(Struct):
    challenger: Entrant
    rival: Entrant
    rounds: list[tuple[int, int]]  # the challenger's score, and the rival's
    number: int = 0  # from 1, once it is in the table
    time: float = 0.0

    @property
    def wins(self) -> tuple[int, int]:
        return sum(a > b for a, b in self.rounds), sum(a < b for a, b in self.rounds)


class Configured(Struct):
    """The settings that a game has taken in, so that a restart can tell which were edited."""

    partners: list[str] = []
    rewards: dict[str, float] = {}
    recipe: dict[str, Any] = {}
    swarm: int = 0


class Setup(Struct):
    """One line-up's game."""

    preset: str = "default"
    source: str | None = None  # what new bots start from
    movers: dict[str, str] = {}
    bots: dict[str, BotMetadata] = {}
    partners: list[str] = []
    beacon: tuple[float, float] | None = None
    empty: bool = False  # every bot was removed, so the last autosave is not to be resumed
    configured: Configured | None = None  # None in a game stored by release 0.1.0


class Lineup(NamedTuple):
    """Bots on their way into the game."""

    bots: list[Bot]
    rewards: dict[str, float]
    setup: Setup
    story: str  # where they came from
    remarks: tuple[str, ...] = ()  # for the log: what else was done, or asked for and not done


class Loaded(NamedTuple):
    info: SaveInfo
    bots: list[Bot]
    provenance: dict[str, Provenance]  # by the bot's name

    @property
    def is_lineup(self) -> bool:
        """Whether it stands for a whole game, or only for bots to be copied."""
        return self.info.name.startswith(AUTO) or (len(self.bots) > 1 and not self.info.builtin)

    @property
    def label(self) -> str:
        matched = self.info.builtin and any(one.matched for one in self.provenance.values())
        return f"{self.info.ref} under Match me" if matched else self.info.ref

    def metadata_for(self, bot: Bot) -> BotMetadata:
        return BotMetadata.of(self.provenance[bot.name])


class StoredState(NamedTuple):
    name: str  # of the server
    record: ServerRecord
    people: dict[str, PersonRecord]
    names: list[NameUse]
    bans: dict[str, str]  # id to name
    log: list[Entry]
