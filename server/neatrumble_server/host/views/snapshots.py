"""Who gets a snapshot after each beat. Clients take turns, so every tick costs about the same."""

from collections import deque
from operator import attrgetter

import numpy as np

from neatrumble_server.arena.state import Arena, Event
from neatrumble_server.compiled import Table
from neatrumble_server.host.game.lobby import Participant
from neatrumble_server.packing import Frame, pack_events
from neatrumble_shared.replay.conversion import TICKS_PER_FRAME
from neatrumble_shared.wire import snapshot as wire
from neatrumble_shared.wire.limits import TICKS_PER_SNAPSHOT

_INSPECTION_BYTES = 600  # of each snapshot, given up to pay for inspections
# More spectators than this allows wait longer, so that the players' snapshots are not late.
_SPECTATORS_A_BEAT = 10
_LONGEST_WAIT = 6  # beats, unless newcomers push in


class SnapshotFeed:
    def __init__(self) -> None:
        self._events: deque[tuple[int, wire.Rows]] = deque(maxlen=2 * _LONGEST_WAIT)  # by beat

    def send(
        self, people: list[Participant], arena: Arena, beat: int, speed: int, events: Table[Event]
    ) -> wire.Snapshot | None:
        """Return the replay's frame, if one is due."""
        self._events.append((beat, pack_events(events)))
        served = _due([user for user in people if user.link], beat)
        recorded = beat % TICKS_PER_FRAME == 0
        if not (served or recorded):
            return None
        recent = np.frombuffer(b"".join(rows.tobytes() for _, rows in self._events), wire.EVENT)
        frame = Frame(arena, beat, speed, recent)
        for user in served:
            reserved = _INSPECTION_BYTES if user.inspecting else 0
            told, user.snapshot_beat = self._events_until(user.snapshot_beat), beat
            assert user.link is not None
            user.link.offer_snapshot(
                frame.snapshot(user.seat, user.inputs.ack, user.look, reserved, told)
            )
        return frame.whole(self._events_until(beat - TICKS_PER_FRAME)) if recorded else None

    def _events_until(self, last: int) -> int:
        return sum(len(rows) for beat, rows in self._events if beat <= last)


def _due(people: list[Participant], beat: int) -> list[Participant]:
    due = [u for u in people if u.seat is not None and (beat + u.seat) % TICKS_PER_SNAPSHOT == 0]
    spectators = sorted((u for u in people if u.seat is None), key=attrgetter("snapshot_beat"))
    turns = max(_SPECTATORS_A_BEAT, -(-len(spectators) // _LONGEST_WAIT))
    return due + [u for u in spectators[:turns] if beat - u.snapshot_beat >= TICKS_PER_SNAPSHOT]
