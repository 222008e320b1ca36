"""Holds the last half minute of the game, and records challenges.

The tick only adds snapshots to a list. The library worker compresses them, a few seconds at a time.
"""

import logging
from collections import deque
from pathlib import Path

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import replay_jobs
from neatrumble_server.host.worker.replay_jobs import Take
from neatrumble_shared.errors import UserError
from neatrumble_shared.replay.contents import BLOCK_FRAMES, FRAME_RATE, KEPT_SECONDS, Header
from neatrumble_shared.replay.conversion import SIZES
from neatrumble_shared.wire.messages import Roster
from neatrumble_shared.wire.results import ReplayFile
from neatrumble_shared.wire.snapshot import Snapshot

_log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, settings: Settings, library: LibraryClient, clock: Clock) -> None:
        self._library, self._clock = library, clock
        self._recent: deque[tuple[Roster, Snapshot]] = deque(maxlen=KEPT_SECONDS * FRAME_RATE)

    def add(self, roster: Roster, snapshot: Snapshot) -> None:
        self._recent.append((roster, snapshot))

    async def write_recent(self, title: str, subject: int | None, path: Path) -> ReplayFile:
        takes: list[Take] = []
        for frame in self._recent:
            _extend(takes, *frame)
        if not takes:
            raise UserError("the game has only just begun")
        header = Header(title, len(self._recent), SIZES, self._clock.wall(), subject=subject)
        blocks = [await self._library.call(replay_jobs.compress, take) for take in takes]
        return await self._library.call(replay_jobs.assemble, header, blocks, path)


def _extend(takes: list[Take], roster: Roster, snapshot: Snapshot) -> None:
    if not takes or takes[-1].roster is not roster or len(takes[-1].snapshots) == BLOCK_FRAMES:
        takes.append(Take(roster, []))
    takes[-1].snapshots.append(snapshot)
