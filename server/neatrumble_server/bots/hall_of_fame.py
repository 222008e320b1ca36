"""A bot's earlier networks, spread over all the strengths that it has had.

It spars against them, and Match me flies them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from neatrumble_server.bots.brain import Brain

MAX_ENTRIES = 8
_SPACING = 1.5  # the least factor between two ratings


class Rated(NamedTuple):
    brain: Brain  # without tactics or dials, and in the layout of its day
    rating: float


def with_entries(hall: Iterable[Rated], more: Iterable[Rated]) -> tuple[Rated, ...]:
    """Add each, unless another is about as strong. When it is full, the least gap is closed."""
    kept = list(hall)
    for new in more:
        if not any(1 / _SPACING < entry.rating / new.rating < _SPACING for entry in kept):
            kept = sorted([*kept, new], key=lambda entry: entry.rating)
        if len(kept) > MAX_ENTRIES:
            del kept[min(range(1, MAX_ENTRIES), key=lambda n: kept[n + 1][1] / kept[n - 1][1])]
    return tuple(kept)
