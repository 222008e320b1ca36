"""Champions kept at hand, so that putting the sliders back brings the old champion back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from neatrumble_server.bots.brain import Genomes
from neatrumble_server.compiled import Floats
from neatrumble_shared.rewards import DEFAULT_REWARDS

MAX_ENTRIES = 4


class Champion(NamedTuple):
    """The average of a bot's best members under some sliders."""

    genomes: Genomes  # one for each population
    tally: Floats  # of those members
    rewards: Mapping[str, float]
    hours: float = 0.0  # of evolution under these sliders


def nearest(archive: Sequence[Champion], rewards: Mapping[str, float]) -> Champion | None:
    def distance(champion: Champion) -> float:
        return sum((champion.rewards[name] - value) ** 2 for name, value in rewards.items())

    return min(reversed(archive), key=distance, default=None)


def filed(archive: Sequence[Champion], champion: Champion) -> tuple[Champion, ...]:
    """Return the archive with a new champion in it.

    The one nearest to the default sliders stays, and the newest. A larger archive, from an older
    save, does not shrink.
    """
    kept = [entry for entry in archive if entry.rewards != champion.rewards]
    if len(kept) >= max(len(archive), MAX_ENTRIES):
        usual = nearest(kept, DEFAULT_REWARDS)
        oldest = next(entry for entry in kept if entry is not usual)
        kept = [entry for entry in kept if entry is not oldest]
    return (*kept, champion)
