"""What a server stores besides its bots. A field that is added later needs a default."""

from typing import NamedTuple

from msgspec import Struct

from neatrumble_server.bots.bot import Bot
from neatrumble_shared.wire.results import Entry, Mode


class House(Struct):
    code: str = ""
    admin_code: str = ""
    locked: bool = False
    practice: float = 1.0
    mode: Mode = "free"
    running: bool = False  # still True at a start means that the last run crashed
    asked_source: str | None = None  # what the last run was started with
    asked_bots: int | None = None


class Known(Struct, frozen=True):
    """Somebody who has been here. Their id is a hash of their token."""

    name: str
    seen: float


class Owner(Struct, frozen=True):
    id: str
    name: str


class BotNotes(Struct):
    origin: str | None = None  # the save that it was loaded from or last saved as
    owner: Owner | None = None
    movers: dict[str, str] = {}  # of the sliders that were moved for this bot alone
    rest: float = 0.0  # seconds between lessons, for the bots of an easy level


class Setup(Struct):
    """One mode's game."""

    preset: str = "default"
    source: str | None = None  # what new bots start from
    movers: dict[str, str] = {}
    bots: dict[str, BotNotes] = {}
    partners: list[str] = []
    beacon: tuple[float, float] | None = None
    empty: bool = False  # every bot was removed, so the last autosave is not to be resumed


class Lineup(NamedTuple):
    """Bots on their way into the game."""

    bots: list[Bot]
    rewards: dict[str, float]
    setup: Setup
    story: str  # where they came from


class Memory(NamedTuple):
    house: House
    people: dict[str, Known]
    bans: dict[str, str]  # id to name
    log: list[Entry]
