"""A worker's main loop, and the frames in which calls and their results travel."""

import io
import os
import pickle
import queue
import signal
import struct
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from typing import IO

from neatrumble_server.bots.bot import Bot
from neatrumble_shared.errors import UserError

NUMBER = struct.Struct("<Q")
_NICEST = 19


class BotPickler(pickle.Pickler):
    """Pickles a value, but for its bots."""

    def __init__(self, value: object) -> None:
        stream = io.BytesIO()
        super().__init__(stream)
        self.bots: list[Bot] = []
        self.dump(value)
        self.envelope = stream.getvalue()

    def persistent_id(self, value: object) -> int | None:
        if not isinstance(value, Bot):
            return None
        self.bots.append(value)
        return len(self.bots) - 1


class BotUnpickler(pickle.Unpickler):
    def __init__(self, envelope: bytes, bots: list[Bot]) -> None:
        super().__init__(io.BytesIO(envelope))
        self._bots = bots

    def persistent_load(self, index: int) -> Bot:
        return self._bots[index]


def frame(data: bytes) -> bytes:
    return NUMBER.pack(len(data)) + data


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
        wrapped = BotPickler(_perform(calls.get()))
        try:
            answers.write(NUMBER.pack(len(wrapped.bots)))
            answers.writelines(frame(pickle.dumps(bot)) for bot in wrapped.bots)
            answers.write(frame(wrapped.envelope))
            answers.flush()
        except BrokenPipeError:
            os._exit(0)


def _perform(frames: list[bytes]) -> tuple[bool, object]:
    try:
        bots = [pickle.loads(frame) for frame in frames[:-1]]
        function, arguments = BotUnpickler(frames[-1], bots).load()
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
        calls.put([read(number()) for _ in range(number() + 1)])
