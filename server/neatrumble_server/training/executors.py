"""Where headless work runs. Everything else sees only `concurrent.futures.Executor`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any, TypeVar

from neatrumble_server.extras import require
from neatrumble_server.platforms import ENDING_SIGNALS, MOST_WORKERS, core_count, signals_held
from neatrumble_shared.errors import UserError

_Result = TypeVar("_Result")
_UNGUARDED = 86  # a worker's exit code


class InlineExecutor(Executor):
    """Runs each task at once, in the caller's process."""

    def submit(self, task: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_result(task(*args, **kwargs))
        return future


class _WorkerContext(SpawnContext):
    """Names the processes that it makes, and keeps them for their exit codes."""

    NAME = "neatrumble-worker"

    def __init__(self) -> None:
        self.workers: list[SpawnProcess] = []

    def Process(self, **options: Any) -> SpawnProcess:  # type: ignore[override]
        self.workers.append(SpawnProcess(name=self.NAME, **options))
        return self.workers[-1]


def check_main_guard() -> None:
    """End a worker that is running its parent's script, which it only meant to import.

    Until that import is over, a worker has its name and no parent.
    """
    is_worker = multiprocessing.current_process().name == _WorkerContext.NAME
    if is_worker and multiprocessing.parent_process() is None:
        os._exit(_UNGUARDED)


class _WorkerPool(ProcessPoolExecutor):
    """Worker processes that end with their parent, and not before."""

    def __init__(self, workers: int, context: SpawnContext) -> None:
        with signals_held():  # this starts multiprocessing's resource tracker
            super().__init__(min(workers, MOST_WORKERS), context, _start_worker)

    def submit(self, task: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        with signals_held():  # this may start a worker
            return super().submit(task, *args, **kwargs)


def _start_worker() -> None:
    for kind in ENDING_SIGNALS:  # the parent alone decides what to finish
        signal.signal(kind, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def open_executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Use a Dask scheduler's workers, or so many of this machine's cores; all by default."""
    if scheduler is not None:
        if workers is not None:
            raise UserError("give --workers or --scheduler, not both: a scheduler has its workers")
        require("cluster", "--scheduler")
        from neatrumble_server.training.cluster.executor import cluster_executor

        with cluster_executor(scheduler) as executor:
            yield executor
        return
    workers = core_count() if workers is None else workers
    if workers < 1:
        raise UserError("the number of workers is at least 1")
    if workers == 1:
        yield InlineExecutor()
        return
    check_main_guard()
    context = _WorkerContext()
    try:
        with _WorkerPool(workers, context) as pool:
            try:
                yield pool
            except BaseException:
                # A study's run can take minutes, and nobody is left to read its result.
                for worker in context.workers:
                    if worker.pid is not None:
                        worker.kill()
                raise
            finally:
                pool.shutdown(cancel_futures=True)
    except BrokenExecutor:
        if any(worker.exitcode == _UNGUARDED for worker in context.workers):
            raise UserError(
                "each worker imports the script that started it, and this one then ran again: "
                'put its calls under `if __name__ == "__main__":`'
            ) from None
        raise UserError("a worker process died, perhaps for lack of memory") from None
