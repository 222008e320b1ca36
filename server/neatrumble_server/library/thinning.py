"""Which autosaves to keep: many of the last minutes, few of the last year."""

from collections.abc import Sequence
from typing import NamedTuple

MINUTE, HOUR, DAY = 60, 3600, 86400

# (span, how many): one autosave stays from each of the latest so many spans that have any.
# Spans in which the server was off do not count, so a holiday costs no history, and neither
# does a clock that jumps ahead.
_SCHEDULE = ((5 * MINUTE, 12), (HOUR, 24), (DAY, 10), (7 * DAY, 5), (30 * DAY, 6))
_NEWEST = 6
# Milestones: the last autosave of a run, or of bots that were then replaced.
_MILESTONE_SCHEDULE = ((DAY, 10),)
_NEWEST_MILESTONES = 20


class Autosave(NamedTuple):
    version: int
    created: float
    run: str
    milestone: bool


def _kept(series: Sequence[Autosave], newest: int, schedule: Sequence[tuple[int, int]]) -> set[int]:
    kept = {autosave.version for autosave in series[-newest:]}
    for span, count in schedule:
        # The first of a span is the one that the next coarser span will want too.
        firsts = {autosave.created // span: autosave.version for autosave in reversed(series)}
        kept.update(sorted(firsts.values())[-count:])
    return kept


def surplus(autosaves: Sequence[Autosave]) -> set[int]:
    """The versions to drop, of autosaves given in the order in which they were made."""
    ends = set({autosave.run: autosave for autosave in autosaves}.values())
    milestones = [autosave for autosave in autosaves if autosave.milestone or autosave in ends]
    return (
        {autosave.version for autosave in autosaves}
        - _kept(autosaves, _NEWEST, _SCHEDULE)
        - _kept(milestones, _NEWEST_MILESTONES, _MILESTONE_SCHEDULE)
    )
