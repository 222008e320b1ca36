"""Then against now: duels of today's champions with those in a server's earlier autosaves."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from neatrumble_server.bots.brain import Brain
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from neatrumble_server.library.thinning import DAY, HOUR
from neatrumble_server.training.duels import duel

AGES = (HOUR, DAY, 7 * DAY)
MINUTES = 9
# Thinning leaves an autosave a little short of each age, and the next one far beyond it.
_OLD_ENOUGH = 0.9


class Champion(NamedTuple):
    name: str
    brain: Brain


class Past(NamedTuple):
    time: float
    champions: list[Champion]  # the strongest first


class Bout(Struct, frozen=True):
    then: float  # when the earlier side was saved
    rivals: list[str]  # its bots
    changed: bool  # if not, no duel was needed
    destroyed: int = 0  # ships, by today's side
    lost: int = 0

    @property
    def ratio(self) -> float:
        return max(self.destroyed, 1) / max(self.lost, 1)

    @property
    def decisive(self) -> bool:
        """Whether the lead is over two standard deviations of what equals would show."""
        return abs(self.destroyed - self.lost) > 2 * math.sqrt(self.destroyed + self.lost)


class Comparison(Struct, frozen=True):
    time: float
    entrants: list[str]
    bouts: list[Bout]  # the latest rivals first


def _past_of(library: Library, series: str, latest: float) -> Past | None:
    """The champions as they were at a time, or None if the autosaves do not reach so far back."""
    for info in Autosaves(library, series).history():
        if info.created <= latest:
            bots = library.load(info.ref).bots
            bots.sort(key=lambda bot: -bot.strength.rating if bot.strength else 0)
            return Past(info.created, [Champion(bot.name, bot.champion) for bot in bots])
    return None


def pasts_of(url: str | None, series: str, now: float) -> list[Past]:
    """For each age that has one. If the server was off in between, several ages share one."""
    with Library(url) as library:
        pasts = (_past_of(library, series, now - _OLD_ENOUGH * age) for age in AGES)
        return list({past.time: past for past in pasts if past}.values())


def meet(today: Sequence[Champion], earlier: Sequence[Champion], then: float) -> Bout:
    """The same champions always get the same verdict."""
    names = [champion.name for champion in earlier]
    if _essence(today) == _essence(earlier):
        return Bout(then, names, changed=False)
    fought = duel([one.brain for one in today], [one.brain for one in earlier], MINUTES, seed=0)
    return Bout(then, names, True, fought.b_lost, fought.a_lost)


def _essence(champions: Sequence[Champion]) -> set[object]:
    return {(*brain.digests, brain.goals) for _, brain in champions}
