"""Saving the live bots: under a name, as an autosave, and before any of them is replaced."""

import asyncio

from msgspec.structs import replace

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.records import Loaded
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import jobs
from neatrumble_server.host.worker.library_service import Author, AutosaveData, LibraryService
from neatrumble_server.library.provenance import Checkpoint
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import results
from neatrumble_shared.wire.requests import Save


class LineupStore:
    def __init__(self, game: Game, library: LibraryClient, metrics: Metrics) -> None:
        self._game, self._library, self._metrics = game, library, metrics
        # Held while the line-up is saved or changed, so that a save never sees half a load.
        self.lock = asyncio.Lock()

    async def load(self, ref: str) -> Loaded:
        return await self._library.call(LibraryService.load, ref)

    async def save(self, author: Author, request: Save) -> tuple[results.SaveInfo, str]:
        """Return the save, and words for what it holds."""
        game, whole = self._game, request.bot is None
        async with self.lock:
            chosen = list(game.bots) if request.bot is None else [game.find(request.bot)]
            if not chosen:
                raise UserError("there are no bots to save")
            rewards = dict(game.rewards if whole else chosen[0].bot.rewards)
            parents = sorted({live.meta.origin for live in chosen if live.meta.origin})
            checkpoints, bots = _checkpoints(chosen), [live.bot for live in chosen]
            info = await self._library.call(jobs.save, author, request, bots, rewards, parents)
            _mark_saved(checkpoints, info.ref)
            for live in chosen:
                live.meta.origin = info.ref
        return info, "the bots" if whole else chosen[0].name

    async def autosave(self, note: str = "") -> SaveInfo | None:
        if not self._game.bots:
            return None
        return self._count(await self._library.call(LibraryService.autosave, self._data(), note))

    async def set_aside(self, bots: list[LiveBot], author: Author, note: str) -> SaveInfo | None:
        """Save bots that are about to leave. Refused if they hold work and there is no room."""
        if not bots:
            return None
        names, note = [live.name for live in bots], f"before {author.name} {note}"
        checkpoints, data = _checkpoints(self._game.bots), self._data()
        saved = await self._library.call(LibraryService.set_aside, data, names, author, note)
        if saved.kept:
            _mark_saved(checkpoints, saved.ref)
        return self._count(saved)

    def _data(self) -> AutosaveData:
        game, bots = self._game, self._game.bots
        provenance = {live.name: live.meta.provenance for live in bots}
        return AutosaveData(game.mode, [live.bot for live in bots], dict(game.rewards), provenance)

    def _count(self, saved: SaveInfo) -> SaveInfo:
        self._metrics.autosaves.inc()
        self._metrics.last_autosave.set_to_current_time()
        return saved


def _checkpoints(bots: list[LiveBot]) -> dict[LiveBot, Checkpoint]:
    """Taken before a save, since the bots go on learning while it is written."""
    return {live: Checkpoint.of(live.bot) for live in bots}


def _mark_saved(checkpoints: dict[LiveBot, Checkpoint], ref: str) -> None:
    for live, checkpoint in checkpoints.items():
        live.meta.checkpoint = replace(checkpoint, ref=ref)
