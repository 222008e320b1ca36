"""The game's way to the library: errands, which another process runs."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from msgspec.structs import replace

from neatrumble_server.host import office
from neatrumble_server.host.office import Office
from neatrumble_server.host.records import Memory
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.slack import Slack
from neatrumble_server.host.workers import Worker, WorkerLost
from neatrumble_server.library.database import Unavailable

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)

# Below the game, but above practice: somebody may be waiting for the answer.
_NICENESS = 5
_ERRAND_SECONDS = 120.0
_CLOSING_SECONDS = 20.0


class Clerk:
    def __init__(self, settings: Settings, slack: Slack) -> None:
        self.name = ""
        self._settings = settings
        niceness = min(_NICENESS, settings.practice.niceness)
        self._worker = Worker(slack, "neatrumble_server.host.errands", niceness)

    async def open(self) -> Memory:
        self.name, memory = await self.do(Office.recall)
        self._settings = replace(self._settings, name=self.name)
        return memory

    async def do(
        self, errand: Callable[[Office, *_Arguments], _Result], *arguments: *_Arguments
    ) -> _Result:
        """Errands run one at a time, in order. A failure of the database is `Unavailable`."""
        try:
            return await self._worker.call(
                office.attend, self._settings, errand, *arguments, seconds=_ERRAND_SECONDS
            )
        except WorkerLost as loss:
            _log.warning("The library's process is being replaced: %s", loss)
            raise Unavailable(f"the library's process was lost ({loss}); try again") from None

    async def close(self) -> None:
        try:
            if self._worker.started:
                async with asyncio.timeout(_CLOSING_SECONDS):
                    await self._worker.call(office.leave)
        except (WorkerLost, TimeoutError):
            _log.warning("The library was not closed; whatever opens it next will tidy it up")
        finally:
            await self._worker.stop()
