"""A player's inputs, flown exactly one a tick, so that their own prediction holds.

When the queue runs dry the last input is flown again. That costs the player one correction, and
leaves the queue one deeper, so it grows to fit the jitter. Depth that goes unused is given back.
"""

from collections import deque

from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.wire.limits import NEUTRAL_AFTER_SECONDS
from neatrumble_shared.wire.messages import Input

Sticks = tuple[float, float, float, float, bool]

_NEUTRAL: Sticks = (0.0, 0.0, 0.0, 0.0, False)
_NEUTRAL_AFTER = round(NEUTRAL_AFTER_SECONDS * TICK_RATE)
_DEEPEST = 12
_REVIEW_TICKS = 3 * TICK_RATE
_SPARE = 1


class Inputs:
    def __init__(self) -> None:
        self.ack = 0  # the last input flown
        self._queue: deque[Input] = deque()
        self._held = _NEUTRAL
        self._skipped_mine = False
        self._dry_ticks = self._ticks = 0
        self._shallowest = _DEEPEST

    def add(self, message: Input) -> None:
        if message.seq > (self._queue[-1].seq if self._queue else self.ack):
            self._queue.append(message)
            self._skip(len(self._queue) - _DEEPEST)

    def take(self) -> Sticks:
        if self._queue:
            message = self._queue.popleft()
            self.ack, self._dry_ticks = message.seq, 0
            self._held = (*message.sticks, message.mine or self._skipped_mine)
            self._skipped_mine = False
        else:
            self._dry_ticks += 1
            if self._dry_ticks >= _NEUTRAL_AFTER:
                self._held = _NEUTRAL
        self._review()
        return self._held

    def _review(self) -> None:
        self._shallowest = min(self._shallowest, len(self._queue))
        self._ticks += 1
        if self._ticks % _REVIEW_TICKS == 0:
            self._skip(self._shallowest - _SPARE)
            self._shallowest = _DEEPEST

    def _skip(self, count: int) -> None:
        for _ in range(count):
            self._skipped_mine |= self._queue.popleft().mine
