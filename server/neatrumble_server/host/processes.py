"""Helper processes, fed through pipes by the event loop itself.

An executor would pickle in threads, which take the GIL from the tick, and all of a save's bots
at one go. Here each bot travels as a frame of its own, in its own turn of the slack. Only this
program's own processes are ever unpickled.
"""

import asyncio
import io
import os
import pickle
import queue
import signal
import struct
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, TypeVar, TypeVarTuple, cast

from neatrumble_server.bots.bot import Bot
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_shared.errors import UserError

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_NUMBER = struct.Struct("<Q")
_NICEST = 19


class WorkerLost(Exception):
    """The process died or hung. The next call starts another."""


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


def _frame(data: bytes) -> bytes:
    return _NUMBER.pack(len(data)) + data


class Worker:
    """One process, started when first needed, which makes one call at a time."""

    def __init__(self, idle: IdleTime, module: str, niceness: int) -> None:
        """`module` is imported before the process lowers its priority."""
        self._idle, self._lock = idle, asyncio.Lock()
        self._program = f"from {__name__} import serve; serve({module!r}, {niceness})"
        self._process: asyncio.subprocess.Process | None = None

    @property
    def started(self) -> bool:
        return self._process is not None

    async def call(
        self,
        function: Callable[[*_Arguments], _Result],
        *arguments: *_Arguments,
        seconds: float | None = None,
    ) -> _Result:
        async with self._lock:
            try:
                async with asyncio.timeout(seconds):
                    succeeded, outcome = await self._exchange((function, arguments))
            except BaseException as error:
                await self.stop()
                if isinstance(error, OSError | EOFError):
                    raise WorkerLost(
                        "no answer in time" if isinstance(error, TimeoutError) else "it died"
                    ) from error
                raise
        if not succeeded:
            raise outcome
        return cast(_Result, outcome)

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _exchange(self, call: object) -> Any:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", self._program),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                # Out of Ctrl-C's reach, but in this session: Linux weighs niceness only within one.
                process_group=0,
            )
        writer, reader = self._process.stdin, self._process.stdout
        assert writer is not None and reader is not None
        wrapped = BotPickler(call)
        writer.write(_NUMBER.pack(len(wrapped.bots)))
        for bot in wrapped.bots:
            await self._idle.turn()
            writer.write(_frame(pickle.dumps(bot.copy())))
            await writer.drain()
        writer.write(_frame(wrapped.envelope))
        bots: list[Bot] = []
        (count,) = _NUMBER.unpack(await reader.readexactly(_NUMBER.size))
        while True:
            (size,) = _NUMBER.unpack(await reader.readexactly(_NUMBER.size))
            data = await reader.readexactly(size)
            await self._idle.turn()
            if len(bots) == count:
                return BotUnpickler(data, bots).load()
            bots.append(pickle.loads(data))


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
            answers.write(_NUMBER.pack(len(wrapped.bots)))
            answers.writelines(_frame(pickle.dumps(bot)) for bot in wrapped.bots)
            answers.write(_frame(wrapped.envelope))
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
        return int(_NUMBER.unpack(read(_NUMBER.size))[0])

    while True:
        calls.put([read(number()) for _ in range(number() + 1)])
