"""A few earlier champions, spread over all the strengths that a bot has had."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from neatrumble_server.bots.brain import Brain
from neatrumble_shared.rewards import DEFAULT_REWARDS

MAX_RATED_CHAMPIONS = 8
_SPACING = 2.0  # the least factor between two ratings


class RatedChampion(NamedTuple):
    brain: Brain  # in the layout of its day, so it need not grow with the bot
    rating: float
    payments: Mapping[str, float]  # under which it was the champion


def with_champions(
    kept: Iterable[RatedChampion], more: Iterable[RatedChampion]
) -> tuple[RatedChampion, ...]:
    """Add each, unless another for the same payments is about as strong."""
    champions = list(kept)
    for new in more:
        peers = [one.rating for one in champions if one.payments == new.payments]
        if not any(new.rating / _SPACING < rating < new.rating * _SPACING for rating in peers):
            champions.append(new)
        if len(champions) > MAX_RATED_CHAMPIONS:
            del champions[_least_missed(champions)]
    return tuple(champions)


def _least_missed(champions: Sequence[RatedChampion]) -> int:
    """The oldest for payments that were tried and left, or else the one that leaves least gap."""
    groups: dict[bool, list[int]] = {False: [], True: []}
    for place, one in enumerate(champions):
        if one.payments not in (DEFAULT_REWARDS, champions[-1].payments):
            return place
        groups[one.payments == DEFAULT_REWARDS].append(place)
    longest = max(groups.values(), key=len)
    row = sorted(longest, key=lambda place: champions[place].rating)
    gaps = {
        place: champions[above].rating / champions[below].rating
        for below, place, above in zip(row, row[1:], row[2:], strict=False)
    }
    return min(gaps, key=gaps.__getitem__)
