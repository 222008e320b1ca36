"""Saving the live bots: under a name, as an autosave, and before any of them is replaced."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.records import Loaded
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import jobs, squad_jobs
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
        # Each brings the live bots what they have learned elsewhere.
        self.before_saving: list[Callable[[], Awaitable[None]]] = []

    async def load(self, ref: str, author: Author | None = None) -> Loaded:
        """A private save opens only for its author, and only for a squad of theirs."""
        return await self._library.call(LibraryService.load, ref, author)

    async def save(self, author: Author, request: Save) -> tuple[results.SaveInfo, str]:
        """Return the save, and words for what it holds."""
        async with self.lock:
            await self.catch_up()
            chosen, rewards, what = self._chosen(request)
            if squad := chosen[0].squad:
                squad.require_trainer(author.id)
            parents = sorted({live.meta.origin for live in chosen if live.meta.origin})
            checkpoints, bots = _checkpoints(chosen), [live.bot for live in chosen]
            info = await self._library.call(
                jobs.save, author, request, bots, dict(rewards), parents, squad is not None
            )
            _mark_saved(checkpoints, info.ref)
            for live in chosen:
                live.meta.origin = info.ref
        return info, what

    def _chosen(self, request: Save) -> tuple[list[LiveBot], Mapping[str, float], str]:
        game = self._game
        if request.bot is not None and request.squad is not None:
            raise UserError("name a bot or a squad, not both")
        if request.squad is not None:
            squad = game.find_squad(request.squad)
            return list(squad.bots), squad.rewards, f"the squad {squad.name}"
        if request.bot is not None:
            live = game.find(request.bot)
            return [live], live.bot.rewards, live.name
        if not game.bots:
            raise UserError("there are no bots to save" + ", but for squads" * bool(game.squads))
        return list(game.bots), game.rewards, "the bots"

    async def autosave(self, note: str = "") -> SaveInfo | None:
        """Return the autosave of the shared bots."""
        await self.catch_up()
        if squads := self._game.squads:
            members = [(live.bot, live.meta) for squad in squads for live in squad.bots]
            records = [squad.written_record() for squad in squads]
            await self._library.call(squad_jobs.autosave, AutosaveData.of(None, members), records)
            self._metrics.last_autosave.set_to_current_time()
        if not self._game.bots:
            return None
        return self._count(await self._library.call(LibraryService.autosave, self._data(), note))

    async def put_away(self, squad: Squad, author: Author, note: str) -> str | None:
        """Save a squad for its owner before it loses a bot, if it holds work. Return the ref."""
        await self.catch_up()
        owner = Author(squad.owner.name, squad.owner.id, author.admin)
        data = AutosaveData.of(None, [(r.bot, r.meta) for r in squad.bots], squad.rewards)
        checkpoints, note = _checkpoints(squad.bots), f"before {author.name} {note}"
        if ref := await self._library.call(squad_jobs.put_away, owner, squad.name, data, note):
            _mark_saved(checkpoints, ref)
        return ref

    async def set_aside(self, bots: list[LiveBot], author: Author, note: str) -> SaveInfo | None:
        """Save bots that are about to leave. Refused if they hold work and there is no room."""
        if not bots:
            return None
        await self.catch_up()
        names, note = [live.name for live in bots], f"before {author.name} {note}"
        checkpoints, data = _checkpoints(self._game.bots), self._data()
        saved = await self._library.call(LibraryService.set_aside, data, names, author, note)
        if saved.kept:
            _mark_saved(checkpoints, saved.ref)
        return self._count(saved)

    async def catch_up(self) -> None:
        for job in self.before_saving:
            await job()

    def _data(self) -> AutosaveData:
        game = self._game
        return AutosaveData.of(game.mode, [(r.bot, r.meta) for r in game.bots], game.rewards)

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
