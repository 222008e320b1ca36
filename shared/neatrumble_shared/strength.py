"""A bot's strength is one rating against all the scripted pilots, with its worst match-up."""

from typing import NamedTuple


class Strength(NamedTuple):
    rating: float  # the geometric mean of its duel ratios
    worst_against: str
    worst_ratio: float


def strength_text(
    rating: float | None, worst_against: str | None, worst_ratio: float | None
) -> str:
    if rating is None or worst_ratio is None:
        return "-"
    return f"{rating:.2f} (worst: {worst_ratio:.2f}, {worst_against})"
