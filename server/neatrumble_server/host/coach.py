"""Practice and the ladder, in low-priority processes beside the game."""

import asyncio
import logging
import time
from weakref import WeakKeyDictionary

from neatrumble_server.bots.archive import holder
from neatrumble_server.host import errands
from neatrumble_server.host.game import Resident
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.workers import Worker, WorkerLost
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


class Coach:
    def __init__(self, hall: Hall) -> None:
        self._hall, self._settings = hall, hall.settings.practice
        count = self._settings.workers or min(max(core_count() - 1, 1), _MOST_WORKERS)
        niceness = self._settings.niceness
        self._workers = [Worker(hall.slack, errands.__name__, niceness) for _ in range(count)]
        self._last_lesson: WeakKeyDictionary[Resident, float] = WeakKeyDictionary()
        self._rested_at: WeakKeyDictionary[Resident, float] = WeakKeyDictionary()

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

    def call_pupil(self) -> Resident | None:
        """One whose sliders have just moved, or else whoever has waited longest."""
        hall = self._hall
        if hall.register.house.practice == 0 or hall.game.speed == 0:
            return None
        ready = [
            resident
            for resident in hall.game.residents
            if resident.bot.recipe.practises
            and resident not in hall.practising
            and self._rested(resident)
        ]
        if not ready:
            return None
        pupil = min(ready, key=lambda r: (not r.steered, self._last_lesson.get(r, 0)))
        now = self._last_lesson[pupil] = time.monotonic()
        self._rested_at[pupil] = now + self._rest(pupil)
        pupil.steered = False
        return pupil

    def _rest(self, resident: Resident) -> float:
        return resident.notes.rest if self._settings.pace_levels else 0.0

    def _rested(self, resident: Resident) -> bool:
        """An easy bot rests between lessons, unless it has no answer to its sliders yet."""
        now, bot = time.monotonic(), resident.bot
        rested = now >= self._rested_at.setdefault(resident, now + self._rest(resident))
        return rested or holder(bot.archive, bot.rewards) is None

    async def _teach(self, worker: Worker) -> None:
        hall = self._hall
        while True:
            await hall.slack.turn()
            if (pupil := self.call_pupil()) is None:
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            began = time.monotonic()
            hall.practising.append(pupil)
            try:
                await self._give_lesson(worker, pupil)
            except Exception as failure:
                await self._recover(failure)
            finally:
                hall.practising.remove(pupil)
            worked, house = time.monotonic() - began, hall.register.house
            while 0 < (time.monotonic() - began) * house.practice < worked:
                await asyncio.sleep(_IDLE_SECONDS)

    async def _give_lesson(self, worker: Worker, pupil: Resident) -> None:
        hall = self._hall
        assignment = assign(pupil.bot, hall.lobby.recordings(), self._settings.lesson_arena_hours)
        report = await worker.call(practise, assignment)
        await hall.slack.turn()
        if pupil not in hall.game.residents or hall.register.house.practice == 0:
            return
        began = time.perf_counter()
        for _ in absorb(pupil.bot, assignment, report):
            if time.perf_counter() - began > _SLICE_SECONDS:
                await hall.slack.turn()
                began = time.perf_counter()
        hall.metrics.lessons.inc()

    async def _rate(self, worker: Worker) -> None:
        await asyncio.sleep(_AFTER_FAILURE_SECONDS)
        while True:
            try:
                seconds = await worker.call(errands.climb, self._hall.settings.db)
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
