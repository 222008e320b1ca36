"""The wait for a new ship, spent on seeing one's death again from the killer's side."""

import math
from collections import deque

from neatrumble_client.state.timeline import GameEvent, RenderState, Timeline
from neatrumble_shared.rules import RESPAWN_DELAY, TICK_RATE
from neatrumble_shared.scenarios import FIGHT
from neatrumble_shared.wire.limits import TICKS_PER_SNAPSHOT
from neatrumble_shared.wire.snapshot import Snapshot

_PAUSE_SECONDS = 0.6  # to see one's own explosion first
_LAG_BEATS = round((RESPAWN_DELAY - 1) * TICK_RATE)  # the death comes again with a second to spare
_FURTHEST_KILLER = 700.0  # from further off, such as where a mine's owner now is, nothing is seen


class KillCam:
    def __init__(self) -> None:
        self.killer: int | None = None  # None after a death by one's own fault
        self.subject = 0  # the seat to follow
        self._recent: deque[Snapshot] = deque(maxlen=_LAG_BEATS // TICKS_PER_SNAPSHOT + 8)
        self._past: Timeline | None = None
        self._age, self._fed = 0.0, -1

    def add(self, snapshot: Snapshot) -> None:
        self._recent.append(snapshot)
        if snapshot.own is None or snapshot.own.alive or snapshot.state.phase != FIGHT:
            self.stop()

    def start(self, death: GameEvent, state: RenderState) -> None:
        killer = state.ships.get(death.other) if death.other != death.seat else None
        self.killer, self.subject = killer and killer.seat, death.seat
        if killer and math.hypot(killer.x - death.x, killer.y - death.y) < _FURTHEST_KILLER:
            self.subject = killer.seat
        self._past, self._age, self._fed = Timeline(), 0.0, -1

    def stop(self) -> None:
        self._past = None

    def advance(self, seconds: float) -> tuple[RenderState | None, list[GameEvent]]:
        """What to show in place of the present, if anything."""
        self._age += seconds
        if self._past is None or not _PAUSE_SECONDS < self._age < RESPAWN_DELAY:
            return None, []
        for snapshot in self._recent:
            if self._fed < snapshot.beat <= self._recent[-1].beat - _LAG_BEATS:
                self._fed = snapshot.beat
                self._past.add(snapshot)
        events, state = self._past.advance(seconds), self._past.render_state()
        return (state, events) if state and self.subject in state.ships else (None, [])
