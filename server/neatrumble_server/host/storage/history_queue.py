"""What is on its way to the stored history."""

from collections import deque

from neatrumble_server.host.clock import Clock
from neatrumble_server.library.history import Change, Mark

_MOST_WAITING = 5000
_REPEAT_SECONDS = 60.0
_MILLISECOND = 0.0011  # with room for rounding


class HistoryQueue:
    def __init__(self, clock: Clock) -> None:
        self.strengths: dict[str, float] = {}  # by subject, as of a moment ago; replace it whole
        self.waiting: deque[Change] = deque(maxlen=_MOST_WAITING)
        self._clock, self._last_mark = clock, Mark(0.0, "", "", [])

    def take(self) -> list[Change]:
        return [self.waiting.popleft() for _ in range(len(self.waiting))]

    def mark(self, who: str, text: str, subjects: list[str]) -> None:
        """The same mark again and again, as from a dragged slider, counts once."""
        last, now = self._last_mark, self._clock.wall()
        mark = Mark(max(now, last.time + _MILLISECOND), who, text, subjects)
        if subjects and (mark[1:] != last[1:] or now - last.time > _REPEAT_SECONDS):
            self._last_mark = mark
            self.waiting.append(mark)
