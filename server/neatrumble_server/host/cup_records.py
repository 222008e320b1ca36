"""What a server stores of a cup. A field that is added later needs a default.

Each step after the start is a record of its own, since those of a full cup would not fit in one.
So is its bot, so that no request for a save can reach it or take its place.
"""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from neatrumble_server.bots.bot import Bot
from neatrumble_server.host.records import GroupRecord, Owner
from neatrumble_shared.courses import Course
from neatrumble_shared.cups import Plan
from neatrumble_shared.maps import Map
from neatrumble_shared.wire.results import Clip, CupStep, CupWinner, TableRow

START = "start"  # the key of the bot that everybody begins with


class Order(Struct, frozen=True):
    """A step that is paid for. After a restart it begins again, and goes the same way."""

    plan: Plan
    trainer: str
    keys: dict[str, str] = {}  # of those opponents that are bots in the cup
    course: Course | None = None


class Entry(Struct):
    group: GroupRecord  # its name and its people. A built-in rival's owner has no id
    seed: int
    steps: list[CupStep]  # the first stands for the start
    at: int = 0  # the step that the next goes on from, and that plays in the end
    spent: float = 0.0
    orders: list[Order] = field(default_factory=list)
    trouble: str = ""  # why its last step was given up
    save: str | None = None

    @property
    def owner(self) -> Owner:
        assert self.group.owner is not None
        return self.group.owner

    def key(self, step: int | None = None) -> str:
        step = self.at if step is None else step
        return f"{self.group.id}/{step}" if step else START


class Cup(Struct):
    number: int
    start: str
    mode: str
    map: Map
    budget: float
    seed: int
    closes: float | None = None
    rival: int | None = None  # its place in `RIVALS`
    phase: Literal["open", "closing", "over"] = "open"
    course: Course | None = None  # the teacher's
    entries: list[Entry] = field(default_factory=list)
    table: list[TableRow] = field(default_factory=list)


class StoredSquad(Struct, frozen=True):
    file: bytes  # an exported save, which tells its own format
    clips: list[Clip] = []


class Squad(NamedTuple):
    bot: Bot
    # Its population as it trains, and its champion against a yardstick, which tells of no plan.
    clips: list[Clip]


class Cups(NamedTuple):
    latest: Cup | None
    winners: list[CupWinner]
