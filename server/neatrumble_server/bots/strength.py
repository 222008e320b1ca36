"""Strength: a champion's duel ratios against the whole panel of scripted pilots, as one figure."""

from collections.abc import Mapping
from statistics import geometric_mean
from typing import NamedTuple

from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.strength import Strength


class MatchUp(NamedTuple):
    """Ships lost in duels with one pilot. Older duels count for less."""

    beaten: float
    lost: float

    @property
    def ratio(self) -> float:
        return (self.beaten + 1) / (self.lost + 1)


def rating_of(match_ups: Mapping[str, MatchUp]) -> float:
    """The geometric mean of the ratios, or 0 if there are none."""
    return geometric_mean([match_up.ratio for match_up in match_ups.values()]) if match_ups else 0.0


def strength_of(match_ups: Mapping[str, MatchUp]) -> Strength | None:
    """None until every pilot of the panel has been met."""
    if not match_ups.keys() >= set(SCRIPTED_PILOTS):
        return None
    ratios = {pilot: match_ups[pilot].ratio for pilot in SCRIPTED_PILOTS}
    worst = min(ratios, key=ratios.__getitem__)
    return Strength(rating_of(match_ups), worst, ratios[worst])
