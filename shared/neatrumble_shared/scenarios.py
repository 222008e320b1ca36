"""The game modes as people see them, and the rules of a round as an arena takes them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from neatrumble_shared.maps import OPEN, Map

Mode = Literal["free", "hero"]


class ModeInfo(NamedTuple):
    label: str
    description: str
    endings: Mapping[int, str] = {}  # of an elimination round, by winning team; 0 is a draw
    has_hero: bool = False  # the mode brings its own bots, and a person may fly the first


MODES: dict[Mode, ModeInfo] = {
    "free": ModeInfo(
        "Free for all", "Everyone against everyone. The first to the winning score takes the round."
    ),
    "hero": ModeInfo(
        "Hero and swarm",
        "You fly one strong ship against a team of weak ones.",
        {0: "Time ran out", 1: "The hero wins", 2: "The swarm wins"},
        has_hero=True,
    ),
}


class Scenario(NamedTuple):
    """Numbers, since compiled kernels judge the round. The default is an endless fight."""

    winning_score: int = 0
    elimination_seconds: float = 0  # above 0: nobody respawns, and a round lasts at most this long
    map: Map = OPEN


ENDLESS = Scenario()
