"""Champions kept at hand, so that putting the sliders back brings the old champion back.

Their tallies are raw, so the one that best suits any new setting is found without flying.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.fitness import score
from neatrumble_server.compiled import Floats
from neatrumble_shared.rewards import DEFAULT_REWARDS

MAX_ENTRIES = 4


class ArchiveEntry(NamedTuple):
    """A frozen brain that won a title match under `rewards`, and its tally from that match."""

    genomes: Genomes
    tally: Floats
    rewards: Mapping[str, float]
    refined_hours: float = 0.0  # the bot's, then


def holder(archive: Sequence[ArchiveEntry], rewards: Mapping[str, float]) -> ArchiveEntry | None:
    return next((entry for entry in archive if entry.rewards == rewards), None)


def best(archive: Sequence[ArchiveEntry], points: Floats) -> ArchiveEntry | None:
    return max(archive, key=lambda entry: score(entry.tally, points), default=None)


def nearest(archive: Sequence[ArchiveEntry], rewards: Mapping[str, float]) -> ArchiveEntry | None:
    def distance(entry: ArchiveEntry) -> float:
        return sum((entry.rewards[name] - value) ** 2 for name, value in rewards.items())

    return min(reversed(archive), key=distance, default=None)


def filed(archive: Sequence[ArchiveEntry], champion: ArchiveEntry) -> tuple[ArchiveEntry, ...]:
    """Return the archive with a new champion in it.

    The one nearest to the default sliders stays, and the newest. A larger archive, from an older
    save, does not shrink.
    """
    kept = [entry for entry in archive if entry.rewards != champion.rewards]
    if len(kept) >= max(len(archive), MAX_ENTRIES):
        usual = min(kept, key=_distance_from_default)
        oldest = next(entry for entry in kept if entry is not usual)
        kept = [entry for entry in kept if entry is not oldest]
    return (*kept, champion)


def _distance_from_default(entry: ArchiveEntry) -> float:
    return sum(abs(entry.rewards[name] - value) for name, value in DEFAULT_REWARDS.items())
