"""A worker's main loop."""

import os
import queue
import signal
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from typing import IO

from neatrumble_server.host.worker.frames import NUMBER, Message, frames
from neatrumble_shared.errors import UserError

_NICEST = 19


def serve(module: str, niceness: int) -> None:
    """A worker's main loop. It ends the moment that its parent does, and on no other signal."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: queue.SimpleQueue[list[bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), calls), daemon=True).start()
    import_module(module)
    if hasattr(os, "nice"):
        os.nice(niceness)
    if niceness == _NICEST and hasattr(os, "SCHED_IDLE"):
        # Even the nicest process finishes its time slice before a tick that falls due can run.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    while True:
        outcome = _perform(calls.get())
        try:
            answers.writelines(frames(outcome))
            answers.flush()
        except BrokenPipeError:
            os._exit(0)


def _perform(received: list[bytes]) -> tuple[bool, object]:
    try:
        call = Message()
        for data in received:
            call.add(data)
        function, arguments = call.value
        return True, function(*arguments)
    except UserError as refusal:
        return False, refusal
    except Exception:
        return False, RuntimeError(f"in a worker: {traceback.format_exc()}")


def _listen(pipe: IO[bytes], calls: queue.SimpleQueue[list[bytes]]) -> None:
    def read(size: int) -> bytes:
        if len(data := pipe.read(size)) < size:
            os._exit(0)
        return data

    def number() -> int:
        return int(NUMBER.unpack(read(NUMBER.size))[0])

    while True:
        calls.put([read(size) for size in iter(number, 0)])
