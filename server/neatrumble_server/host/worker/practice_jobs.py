"""The jobs of the scheduler's workers. It imports this module before it lowers its priority."""

from neatrumble_server.bots.brain import Brain
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.worker import cup_jobs, ground_jobs
from neatrumble_server.library.library import Library
from neatrumble_server.replays.clips import film
from neatrumble_server.training.comparison import compare
from neatrumble_server.training.environments import Environment
from neatrumble_server.training.ladder import ladder
from neatrumble_server.training.practice import practise
from neatrumble_shared.wire.results import Clip

__all__ = ["climb", "close_ups", "compare", "cup_jobs", "ground_jobs", "practise"]


def close_ups(brains: list[Brain], seed: int, environment: Environment) -> list[Clip]:
    return [film([brain], ["ace"], seed, environment, close_up=True) for brain in brains]


def climb(url: str | None) -> float | None:
    """One step of the ladder. Return its seconds, or None if the ladder is done."""
    clock = Clock()
    with Library(url) as library:
        return clock.monotonic() if ladder.climb(library) else None
