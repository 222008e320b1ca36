"""Champions kept at hand: one for each of many settings of the sliders.

Their tallies are raw, so the best answer to any new setting is found at once, without flying.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from neatrumble_server.bots.fitness import score
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_shared.rewards import DEFAULT_REWARDS, TEMPERAMENTS, TERM_NAMES

# Settings that always keep their champion: each slider at each end, and the temperaments.
NICHES = (
    *(DEFAULT_REWARDS | {name: end} for name in reversed(TERM_NAMES) for end in (-1.0, 1.0)),
    *TEMPERAMENTS.values(),
)
MAX_OTHERS = 8


class ArchiveEntry(NamedTuple):
    """A frozen brain that won a title match under `rewards`, and its tally from that match."""

    genomes: tuple[Genome, ...]
    tally: Floats
    rewards: Mapping[str, float]


def holder(archive: Sequence[ArchiveEntry], rewards: Mapping[str, float]) -> ArchiveEntry | None:
    return next((entry for entry in archive if entry.rewards == rewards), None)


def best(archive: Sequence[ArchiveEntry], points: Floats) -> ArchiveEntry | None:
    return max(archive, key=lambda entry: score(entry.tally, points), default=None)


def filed(archive: Sequence[ArchiveEntry], champion: ArchiveEntry) -> tuple[ArchiveEntry, ...]:
    """Return the archive with a new champion in it. Outside the niches, the newest stay."""
    kept = [entry for entry in archive if entry.rewards != champion.rewards] + [champion]
    others = [entry for entry in kept if entry.rewards not in NICHES]
    oldest = others[0] if len(others) > MAX_OTHERS else None
    return tuple(entry for entry in kept if entry is not oldest)
