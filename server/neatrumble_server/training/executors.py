"""Where headless work runs. Everything else sees only `concurrent.futures.Executor`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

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
def open_executor(workers: int | None = None) -> Iterator[Executor]:
    """Use so many of this machine's cores; all of them by default."""
    workers = workers or core_count()
    executor = InlineExecutor() if workers == 1 else process_pool(workers)
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)
