"""A practice worker's jobs. It imports this module before it lowers its priority."""

from neatrumble_server.host.clock import Clock
from neatrumble_server.library.library import Library
from neatrumble_server.training.ladder import ladder
from neatrumble_server.training.practice import practise
from neatrumble_server.training.then_and_now import Past, past_of

__all__ = ["climb", "past", "practise"]


def climb(url: str | None) -> float | None:
    """One step of the ladder. Return its seconds, or None if the ladder is done."""
    clock = Clock()
    with Library(url) as library:
        return clock.monotonic() if ladder.climb(library) else None


def past(url: str | None, series: str, age: float) -> Past | None:
    with Library(url) as library:
        return past_of(library, series, age)
