"""What the library tells of its saves. All of it pickles, and `msgspec.to_builtins` makes JSON."""

from typing import NamedTuple

from msgspec import Struct

from neatrumble_server.bots.bot import Bot


class BotSummary(Struct, frozen=True):
    name: str
    modules: list[str]
    births: int
    arena_hours: float
    strength: float | None = None  # against the panel; against ace if there is no worst match-up
    worst_against: str | None = None
    worst_ratio: float | None = None
    taught: list[str] = []  # who taught it what


class Rating(Struct, frozen=True):
    """Ladder points: the true value lies within `mu` ± 2 `sigma`."""

    mu: float
    sigma: float
    duels: int


class SaveInfo(Struct, frozen=True):
    ref: str  # NAME@VERSION
    name: str
    version: int
    digest: str
    author: str
    created: float  # Unix time
    note: str
    parents: list[str]  # refs
    rewards: dict[str, float]
    rules_version: int
    bots: list[BotSummary]
    builtin: bool
    kept: bool  # an autosave of replaced bots, which stays until somebody deletes it
    private: bool  # a squad's, whose sliders and bots a server keeps from all but its owner
    deleted: bool
    rating: Rating | None  # under the present rules


class Save(NamedTuple):
    info: SaveInfo
    bots: list[Bot]
