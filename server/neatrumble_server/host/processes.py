"""Worker processes, fed through pipes by the event loop itself.

An executor would pickle in threads, which take the GIL from the tick, and all of a save's bots
at one go. Here a call travels in small frames, each in its own turn of the idle time. Only this
program's own processes are ever unpickled.
"""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple, cast

from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.worker.frames import NUMBER, Message, frames
from neatrumble_server.platforms import apart_from_terminal

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class WorkerLost(Exception):
    """The process died or hung. The next call starts another."""


class Worker:
    """One process, started when first needed, which makes one call at a time."""

    def __init__(self, idle: IdleTime, module: str, niceness: int) -> None:
        """`module` is imported before the process lowers its priority."""
        self._idle, self._lock = idle, asyncio.Lock()
        self._program = (
            f"from neatrumble_server.host.worker.main import serve; serve({module!r}, {niceness})"
        )
        self._process: asyncio.subprocess.Process | None = None

    @property
    def started(self) -> bool:
        return self._process is not None

    async def call(
        self,
        function: Callable[[*_Arguments], _Result],
        *arguments: *_Arguments,
        seconds: float | None = None,
        small: bool = False,
    ) -> _Result:
        """A `small` call carries no bot either way, and does not wait for turns."""
        async with self._lock:
            try:
                async with asyncio.timeout(seconds):
                    succeeded, outcome = await self._exchange((function, arguments), small)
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

    async def _exchange(self, call: object, small: bool) -> Any:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", self._program),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                **apart_from_terminal(),
            )
        writer, reader = self._process.stdin, self._process.stdout
        assert writer is not None and reader is not None
        idle = IdleTime() if small else self._idle
        for frame in frames(call):
            writer.write(frame)
            await writer.drain()
            await idle.turn()
        answer = Message()
        while size := NUMBER.unpack(await reader.readexactly(NUMBER.size))[0]:
            data = await reader.readexactly(size)
            await idle.turn()
            answer.add(data)
        return answer.value
