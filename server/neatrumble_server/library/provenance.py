"""Where a live bot came from, and whether it holds work that is saved nowhere else."""

from collections.abc import Callable
from typing import Self

from msgspec import Struct

from neatrumble_server.bots.bot import Bot
from neatrumble_server.library.names import parse_reference
from neatrumble_shared.rewards import DEFAULT_REWARDS

# About two minutes in the arena. A bot breeds whether or not anybody is there, so with any birth
# counted, merely trying one level after another would fill the library.
_BIRTHS_OF_NOTE = 5
# At full pace an easy bot would outgrow its level within minutes.
_REST_SECONDS = {"starter-easy": 1800.0, "starter-medium": 600.0}


class Checkpoint(Struct, frozen=True):
    """A bot as it was when it was last the same as a lasting save, or newly made."""

    ref: str | None  # None if it was made from the settings, and can be made again
    lessons: int
    births: int
    rewards: dict[str, float]

    @classmethod
    def of(cls, bot: Bot, ref: str | None = None) -> Self:
        return cls(ref, bot.lessons, bot.births, dict(bot.rewards))


class Provenance(Struct):
    """An autosave has one for each of its bots."""

    origin: str | None = None  # the named save that it was loaded from or last saved as
    rest: float = 0.0  # seconds between lessons, for the bots of an easy level
    checkpoint: Checkpoint | None = None
    matched: bool = False  # held back to suit the people: Match me

    @classmethod
    def from_origin(cls, ref: str, checkpoint: Checkpoint | None = None) -> Self:
        return cls(ref, _REST_SECONDS.get(parse_reference(ref).key, 0.0), checkpoint)

    def has_unsaved_work(self, bot: Bot, exists: Callable[[str], bool]) -> bool:
        was = self.checkpoint
        return (
            was is None
            or bot.lessons != was.lessons
            or bot.rewards != DEFAULT_REWARDS | was.rewards
            or bot.births - was.births >= _BIRTHS_OF_NOTE
            or (was.ref is not None and not exists(was.ref))
        )
