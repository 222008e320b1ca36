"""The server's event loop. On Windows, asyncio's own has faults that a game cannot bear."""

import asyncio
import logging
import socket
import sys
from contextlib import suppress
from typing import Any, cast

from neatrumble_server.host.clock import Clock
from neatrumble_server.platforms import sharpen_timers

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 0.02


def with_fine_time(loop: Any) -> asyncio.AbstractEventLoop:
    """Before Python 3.13 a loop's clock steps by 15.6 ms, and its timers fire so much early."""
    loop.time, loop._clock_resolution = Clock().monotonic, 1e-6
    return cast(asyncio.AbstractEventLoop, loop)


class _AcceptedSocket(socket.socket):
    """A proactor's transport shuts its socket down, and never closes it if that fails."""

    def shutdown(self, how: int, /) -> None:
        with suppress(OSError):  # the peer has reset the connection
            super().shutdown(how)


class PersistentAccept:
    """For a proactor. Its loop closes the listener for good after one aborted connection."""

    def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
        return asyncio.ensure_future(self._accept_next(listener))

    async def _accept_next(self, listener: socket.socket) -> Any:
        while True:
            try:
                plain, address = await super().accept(listener)  # type: ignore[misc]
                accepted = _AcceptedSocket(plain.family, plain.type, plain.proto, plain.detach())
                accepted.setblocking(False)
                return accepted, address
            except OSError as error:
                if listener.fileno() == -1:
                    raise
                _log.debug("A connection was lost while being accepted: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)


def new_event_loop() -> asyncio.AbstractEventLoop:
    sharpen_timers()
    if sys.platform == "win32":

        class Proactor(PersistentAccept, asyncio.IocpProactor):
            pass

        return with_fine_time(asyncio.ProactorEventLoop(Proactor()))
    return asyncio.new_event_loop()
