"""Where headless work runs. Everything else sees only `concurrent.futures.Executor`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from neatrumble_server.extras import require
from neatrumble_shared.errors import UserError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class InlineExecutor(Executor):
    """Runs each task at once, in the caller's process."""

    def submit(
        self,
        task: Callable[_Arguments, _Result],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_result(task(*args, **kwargs))
        return future


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_pool(workers: int, *, background: bool = False) -> ProcessPoolExecutor:
    """Worker processes that end with their parent. Background ones yield to all else."""
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(workers, context, _start_worker, (background,))


def _start_worker(background: bool) -> None:
    # Ctrl-C reaches the whole process group. The parent decides what to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if background and hasattr(os, "nice"):
        os.nice(19)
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
        from neatrumble_server.training.cluster import cluster_executor

        with cluster_executor(scheduler) as executor:
            yield executor
        return
    workers = core_count() if workers is None else workers
    if workers < 1:
        raise UserError("the number of workers is at least 1")
    if workers == 1:
        yield InlineExecutor()
        return
    others = set(multiprocessing.active_children())
    with process_pool(workers) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise UserError("a worker process died, perhaps for lack of memory") from None
        except BaseException:
            # A study's run can take minutes, and nobody is left to read its result.
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
