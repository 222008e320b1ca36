"""Saving as the game goes on, and carrying out a `library rollback` from the terminal."""

import asyncio
import logging
from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lineup_loader import LineupLoader
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_shared.errors import UserError

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 3.0
_WRITE_SECONDS = 1.0


@dataclass
class Autosaver:
    _game: Game
    _lineups: LineupStore
    _loader: LineupLoader
    _store: ServerStore
    _library: LibraryClient
    _announcer: Announcer
    _clock: Clock

    async def run(self, interval: float) -> None:
        """Autosave and write the store, and keep trying whatever the library does."""
        due = self._clock.monotonic() + interval
        while True:
            try:
                if self._store.trouble or self._clock.monotonic() >= due:
                    due = self._clock.monotonic() + interval
                    await self._save_or_roll_back()
                await self._store.write()
                self._set_trouble(None)
            except UserError as failure:
                self._set_trouble(str(failure))
            except Exception:
                _log.exception("An autosave failed")
                self._set_trouble("an error in the server; see its log")
            pause = _RETRY_SECONDS if self._store.trouble else _WRITE_SECONDS
            await asyncio.sleep(min(pause, interval))

    async def _save_or_roll_back(self) -> None:
        async with self._lineups.lock:
            game = self._game
            await self._lineups.autosave()
            if (
                ref := await self._library.call(LibraryService.pending_rollback, game.mode)
            ) is None:
                return
            seats = len(game.bots) + game.free_seats
            outcome = await self._library.call(LibraryService.take_rollback, game.mode, ref, seats)
            if isinstance(outcome, str):
                self._announcer.announce("", "rollback", outcome)
                return
            await self._loader.roll_back(outcome)
            self._announcer.announce("", "rollback", outcome.info.note, bots=game.bots)

    def _set_trouble(self, trouble: str | None) -> None:
        if trouble and not self._store.trouble:
            self._announcer.announce("", "trouble", f"cannot save, and will keep trying: {trouble}")
        elif self._store.trouble and not trouble:
            self._announcer.announce("", "trouble", "is saving again")
        self._announcer.roster_changed |= trouble != self._store.trouble
        self._store.trouble = trouble
