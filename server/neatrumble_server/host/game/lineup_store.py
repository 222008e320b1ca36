"""Autosaves of the live bots: on schedule, and before any of them is replaced."""

import asyncio

from msgspec.structs import replace

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker.library_service import Author, AutosaveData, LibraryService
from neatrumble_server.library.provenance import Checkpoint
from neatrumble_server.library.records import SaveInfo


class LineupStore:
    def __init__(self, game: Game, library: LibraryClient, metrics: Metrics) -> None:
        self._game, self._library, self._metrics = game, library, metrics
        # Held while the line-up is saved or changed, so that a save never sees half a load.
        self.lock = asyncio.Lock()

    async def autosave(self, note: str = "") -> SaveInfo | None:
        if not self._game.bots:
            return None
        return self._count(await self._library.call(LibraryService.autosave, self._data(), note))

    async def set_aside(self, bots: list[LiveBot], author: Author, note: str) -> SaveInfo | None:
        """Save bots that are about to leave. Refused if they hold work and there is no room."""
        if not bots:
            return None
        names, note = [live.name for live in bots], f"before {author.name} {note}"
        checkpoints, data = checkpoints_of(self._game.bots), self._data()
        saved = await self._library.call(LibraryService.set_aside, data, names, author, note)
        if saved.kept:
            mark_saved(checkpoints, saved.ref)
        return self._count(saved)

    def _data(self) -> AutosaveData:
        game, bots = self._game, self._game.bots
        provenance = {live.name: live.meta.provenance for live in bots}
        return AutosaveData(game.mode, [live.bot for live in bots], dict(game.rewards), provenance)

    def _count(self, saved: SaveInfo) -> SaveInfo:
        self._metrics.autosaves.inc()
        self._metrics.last_autosave.set_to_current_time()
        return saved


def checkpoints_of(bots: list[LiveBot]) -> dict[LiveBot, Checkpoint]:
    """Taken before a save, since the bots go on learning while it is written."""
    return {live: Checkpoint.of(live.bot) for live in bots}


def mark_saved(checkpoints: dict[LiveBot, Checkpoint], ref: str) -> None:
    for live, checkpoint in checkpoints.items():
        live.meta.checkpoint = replace(checkpoint, ref=ref)
