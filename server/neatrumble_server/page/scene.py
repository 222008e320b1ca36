"""What a running server tells the page. Sliders and codes are not part of it, so cannot leak."""

from collections.abc import Iterator
from statistics import fmean, geometric_mean

from msgspec import Struct

from neatrumble_server.bots.strength import MatchUp, strength_of
from neatrumble_server.training.then_and_now import Comparison
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire.results import ChallengeBoard, CupStatus, Person, RoundStatus


class Flier(Struct, frozen=True):
    """A bot in the game."""

    subject: str  # names its curve
    name: str
    match_ups: dict[str, MatchUp]
    arena_hours: float
    taught: list[str] = []  # who taught it what, unless it is in a squad

    @property
    def strength(self) -> float | None:
        return found.rating if (found := strength_of(self.match_ups)) else None

    @property
    def entrants(self) -> list["Flier"]:
        return [self]


class Group(Struct, frozen=True):
    """A squad, or the shared bots."""

    subject: str
    name: str
    bots: list[Flier]
    owner: str | None = None  # of a squad
    colour: int | None = None

    @property
    def strength(self) -> float | None:
        rated = [strength for bot in self.bots if (strength := bot.strength)]
        return fmean(rated) if rated else None

    @property
    def arena_hours(self) -> float:
        return sum(bot.arena_hours for bot in self.bots)

    @property
    def ranked(self) -> list[Flier]:
        return sorted(self.bots, key=lambda bot: -(bot.strength or 0))

    @property
    def entrants(self) -> list[Flier]:
        """Who stands for it in a duel: all of a squad, and of the shared bots their champion."""
        return self.ranked[:1] if self.owner is None else self.bots


def subjects_of(groups: list[Group]) -> Iterator[Group | Flier]:
    for group in groups:
        yield group
        yield from group.bots


def pilot_ratios(bots: list[Flier]) -> dict[str, float]:
    """Their duel ratio against each scripted pilot, the hardest first."""
    if not (rated := [bot for bot in bots if bot.strength]):
        return {}
    ratios = {
        pilot: geometric_mean(bot.match_ups[pilot].ratio for bot in rated)
        for pilot in SCRIPTED_PILOTS
    }
    return dict(sorted(ratios.items(), key=lambda pair: pair[1]))


class Scene(Struct, frozen=True):
    server: str
    now: float  # Unix time
    mode: str  # its label
    map: str
    states: list[str]  # such as "Paused"
    round: RoundStatus
    address: str  # to join at
    fingerprint: str | None  # None behind a proxy
    people: list[Person]
    partners: list[str]
    groups: list[Group]  # the shared bots first
    board: ChallengeBoard  # with one page of its table, its results and those that wait
    table_rows: int  # these two count all pages
    results: int
    comparisons: dict[str, Comparison] | None  # by subject; None if such duels are off
    cup: CupStatus = CupStatus()
