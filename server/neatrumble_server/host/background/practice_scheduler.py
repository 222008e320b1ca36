"""Practice and the ladder, in low-priority processes beside the game."""

import asyncio
import logging
import time
from weakref import WeakKeyDictionary

from neatrumble_server.bots.archive import holder
from neatrumble_server.host.game.game import LiveBot
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.processes import Worker, WorkerLost
from neatrumble_server.host.worker import jobs
from neatrumble_server.training.executors import core_count
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.errors import UserError

_log = logging.getLogger(__name__)

_MOST_WORKERS = 4
_IDLE_SECONDS = 0.25
_SLICE_SECONDS = 0.001
_AFTER_FAILURE_SECONDS = 2.0
_LADDER_SHARE = 0.2  # of one worker's time, while there are saves to rate
_LADDER_IDLE_SECONDS = 20.0


class PracticeScheduler:
    def __init__(self, hall: Hall) -> None:
        self._hall, self._settings = hall, hall.settings.practice
        count = self._settings.workers or min(max(core_count() - 1, 1), _MOST_WORKERS)
        niceness = self._settings.niceness
        self._workers = [Worker(hall.idle, jobs.__name__, niceness) for _ in range(count)]
        self._last_lesson: WeakKeyDictionary[LiveBot, float] = WeakKeyDictionary()
        self._rested_at: WeakKeyDictionary[LiveBot, float] = WeakKeyDictionary()

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as jobs:
                for worker in self._workers:
                    jobs.create_task(self._teach(worker))
                if self._settings.ladder:
                    jobs.create_task(self._rate(self._workers[-1]))
        finally:
            for worker in self._workers:
                await worker.stop()

    def next_trainee(self) -> LiveBot | None:
        """One whose sliders have just moved, or else whoever has waited longest."""
        hall = self._hall
        if hall.store.record.practice == 0 or hall.game.speed == 0:
            return None
        ready = [
            live
            for live in hall.game.bots
            if live.bot.recipe.practises and live not in hall.practising and self._rested(live)
        ]
        if not ready:
            return None
        trainee = min(ready, key=lambda r: (not r.steered, self._last_lesson.get(r, 0)))
        now = self._last_lesson[trainee] = time.monotonic()
        self._rested_at[trainee] = now + self._rest(trainee)
        trainee.steered = False
        return trainee

    def _rest(self, live: LiveBot) -> float:
        return live.meta.rest if self._settings.pace_levels else 0.0

    def _rested(self, live: LiveBot) -> bool:
        """An easy bot rests between lessons, unless it has no answer to its sliders yet."""
        now, bot = time.monotonic(), live.bot
        rested = now >= self._rested_at.setdefault(live, now + self._rest(live))
        return rested or holder(bot.archive, bot.rewards) is None

    async def _teach(self, worker: Worker) -> None:
        hall = self._hall
        while True:
            await hall.idle.turn()
            if (trainee := self.next_trainee()) is None:
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            began = time.monotonic()
            hall.practising.append(trainee)
            try:
                await self._give_lesson(worker, trainee)
            except Exception as failure:
                await self._recover(failure)
            finally:
                hall.practising.remove(trainee)
            worked, record = time.monotonic() - began, hall.store.record
            while 0 < (time.monotonic() - began) * record.practice < worked:
                await asyncio.sleep(_IDLE_SECONDS)

    async def _give_lesson(self, worker: Worker, trainee: LiveBot) -> None:
        hall = self._hall
        assignment = assign(trainee.bot, hall.lobby.recordings(), self._settings.lesson_arena_hours)
        report = await worker.call(practise, assignment)
        await hall.idle.turn()
        if trainee not in hall.game.bots or hall.store.record.practice == 0:
            return
        began = time.perf_counter()
        for _ in absorb(trainee.bot, assignment, report):
            if time.perf_counter() - began > _SLICE_SECONDS:
                await hall.idle.turn()
                began = time.perf_counter()
        hall.metrics.lessons.inc()

    async def _rate(self, worker: Worker) -> None:
        await asyncio.sleep(_AFTER_FAILURE_SECONDS)
        while True:
            try:
                seconds = await worker.call(jobs.climb, self._hall.settings.db)
            except Exception as failure:
                await self._recover(failure)
                seconds = None
            rest = _LADDER_IDLE_SECONDS if seconds is None else seconds * (1 / _LADDER_SHARE - 1)
            await asyncio.sleep(rest)

    async def _recover(self, failure: Exception) -> None:
        if isinstance(failure, WorkerLost):
            self._hall.metrics.lost_workers.inc()
            _log.warning("A practice worker is being replaced: %s", failure)
        else:
            _log.warning(
                "Background work failed: %s", failure, exc_info=not isinstance(failure, UserError)
            )
        await asyncio.sleep(_AFTER_FAILURE_SECONDS)
