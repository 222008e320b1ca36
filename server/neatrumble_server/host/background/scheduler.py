"""The one pool of low-priority workers, and who gets the next: a ground, a duel or a lesson."""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.processes import Worker, WorkerLost
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.worker import practice_jobs
from neatrumble_server.platforms import core_count
from neatrumble_shared.errors import UserError

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)

_MOST_PRACTICE_WORKERS = 4
_ROUND_SECONDS = 0.05
_AFTER_FAILURE_SECONDS = 2.0

Job = Callable[[Worker], Awaitable[None]]
Source = Callable[[], Job | None]  # gives the job whose turn it is, if any is ready


def practice_workers(settings: Settings) -> int:
    return settings.practice.workers or min(max(core_count() - 1, 1), _MOST_PRACTICE_WORKERS)


class Scheduler:
    """Grounds are watched, and idle between frames, so they have places of their own.

    Duels and lessons take turns in the others.
    """

    def __init__(
        self, settings: Settings, idle: IdleTime, metrics: Metrics, worker: type[Worker]
    ) -> None:
        self._settings, self._metrics = settings, metrics
        self._new_worker = partial(worker, idle, practice_jobs.__name__, settings.practice.niceness)
        self._free: list[Worker] = []
        self._duels: deque[Job] = deque()
        self._awaited: deque[Job] = deque()

    async def call(
        self, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        """Have a duel or a rating done between two lessons."""
        return await self._queued(self._duels, function, *arguments)

    async def call_first(
        self, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        """For what somebody is waiting for. Such jobs go in turn, before any other."""
        return await self._queued(self._awaited, function, *arguments)

    async def _queued(
        self, queue: deque[Job], function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        outcome: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()

        async def job(worker: Worker) -> None:
            try:
                outcome.set_result(await worker.call(function, *arguments))
            except Exception as failure:
                outcome.set_exception(failure)

        queue.append(job)
        return await asyncio.shield(outcome)

    async def run(self, grounds: Source, lessons: Source) -> None:
        in_turn = deque([lessons, self._next_duel])

        def next_of_all() -> Job | None:
            return self._awaited.popleft() if self._awaited else _next_of(in_turn)

        lanes = (
            (self._settings.grounds.workers, grounds),
            (practice_workers(self._settings), next_of_all),
        )
        running: list[set[asyncio.Task[None]]] = [set() for _ in lanes]
        try:
            async with asyncio.TaskGroup() as jobs:
                while True:
                    for (places, source), busy in zip(lanes, running, strict=True):
                        while len(busy) < places and (job := source()):
                            busy.add(task := jobs.create_task(self._work(job)))
                            task.add_done_callback(busy.discard)
                    await asyncio.sleep(_ROUND_SECONDS)
        finally:
            for worker in self._free:
                await worker.stop()

    def _next_duel(self) -> Job | None:
        return self._duels.popleft() if self._duels else None

    async def _work(self, job: Job) -> None:
        """The worker that was freed last is warm."""
        worker = self._free.pop() if self._free else self._new_worker()
        try:
            await job(worker)
        except Exception as failure:
            report_failure("Background work", failure)
            self._metrics.lost_workers.inc(isinstance(failure, WorkerLost))
            await asyncio.sleep(_AFTER_FAILURE_SECONDS)
        finally:
            self._free.append(worker)


def _next_of(sources: deque[Source]) -> Job | None:
    for _ in range(len(sources)):
        sources.rotate(-1)
        if job := sources[-1]():
            return job
    return None


def report_failure(what: str, failure: Exception) -> None:
    expected = isinstance(failure, UserError | WorkerLost)
    _log.warning("%s failed: %s", what, failure, exc_info=None if expected else failure)
