"""Keeping "then against now" up to date, a duel at a time, in a practice worker."""

import asyncio
import logging
from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game import subjects
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.processes import Worker, WorkerLost
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.worker import practice_jobs
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.page.scene import Flier, Group, subjects_of
from neatrumble_server.training.then_and_now import (
    AGES,
    RECORD,
    Bout,
    Champion,
    Comparison,
    Past,
    meet,
    record_key,
)
from neatrumble_shared.errors import UserError

_log = logging.getLogger(__name__)

_FIRST_SECONDS = 2.0
_ROUND_SECONDS = 600.0


@dataclass
class Comparer:
    _settings: Settings
    _game: Game
    _store: ServerStore
    _library: LibraryClient
    _worker: Worker  # which gives a lesson between any two duels
    _clock: Clock

    async def run(self) -> None:
        await asyncio.sleep(_FIRST_SECONDS)
        while True:
            try:
                if self._settings.practice.ladder:
                    await self._play_round()
            except Exception as failure:
                expected = isinstance(failure, UserError | WorkerLost)
                _log.warning("Then against now failed: %s", failure, exc_info=not expected)
            await asyncio.sleep(_ROUND_SECONDS)

    async def _play_round(self) -> None:
        game = self._game
        shared, *squads = subjects.groups(game)
        bots = {live.name: live.bot for live in game.all_bots}
        names = await self._library.call(LibraryService.series_names, game.mode)
        for series, groups in zip(names, ([shared], squads), strict=True):
            pasts = await self._pasts(series) if groups else {}
            for one in subjects_of(groups):
                await asyncio.sleep(0)
                today = [Champion(bot.name, bots[bot.name].champion) for bot in one.entrants]
                bouts: dict[int, Bout] = {}
                for age, past in pasts.items():
                    if same := [bout for bout in bouts.values() if bout.then == past.time]:
                        bouts[age] = same[0]  # the server was off in between
                    elif today and (rivals := _rivals(one, past)):
                        duel = (today, rivals, past.time, game.seed())
                        bouts[age] = await self._worker.call(meet, *duel)
                found = Comparison(self._clock.wall(), [name for name, _ in today], bouts)
                self._store.keep(RECORD, record_key(one.subject), found)

    async def _pasts(self, series: str) -> dict[int, Past]:
        pasts = {}
        for age in AGES:
            past = await self._worker.call(practice_jobs.past, self._settings.db, series, age)
            if past is None:
                break
            pasts[age] = past
        return pasts


def _rivals(one: Group | Flier, past: Past) -> list[Champion]:
    """The shared bots' champion meets the champion of that time, and all others themselves."""
    if isinstance(one, Group) and one.owner is None:
        return past.champions[:1]
    names = {bot.name for bot in one.entrants}
    return [champion for champion in past.champions if champion.name in names]
