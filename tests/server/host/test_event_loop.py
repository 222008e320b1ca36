"""Windows' conditions, made here: a coarse clock, and connections that are lost or reset."""

import asyncio
import select
import selectors
import socket
import struct
import sys
import time
from asyncio.proactor_events import BaseProactorEventLoop
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from neatrumble_server.host.event_loop import PersistentAccept, with_fine_time

STEP, TICK = 0.0156, 1 / 60


@pytest.mark.parametrize("mended", [False, True])
def test_no_tick_comes_early_under_a_coarse_clock(monkeypatch, mended):
    now = [0.0]

    class Busy(selectors.SelectSelector):
        def select(self, timeout=None):
            now[0] += min(timeout, 0.001)  # a packet wakes it every millisecond
            return []

    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(time, "monotonic", lambda: now[0] // STEP * STEP)
    monkeypatch.setattr(time, "get_clock_info", lambda _: SimpleNamespace(resolution=STEP))

    async def tick():
        errors = []
        for beat in range(1, 60):
            await asyncio.sleep(beat * TICK - now[0])
            errors.append(abs(now[0] - beat * TICK))
        return max(errors)

    with closing(asyncio.SelectorEventLoop(Busy())) as loop:
        worst = (with_fine_time(loop) if mended else loop).run_until_complete(tick())
    assert worst < 0.001 if mended else worst > 0.01


class Proactor:
    """As much of Windows' as asyncio's own proactor loop needs, in order to accept."""

    def __init__(self):
        self.aborts = 1

    def set_loop(self, loop):
        self._loop = loop

    def accept(self, listener):
        return self._loop.create_task(self._accept(listener))

    async def _accept(self, listener):
        while True:
            with suppress(BlockingIOError):
                connection, address = listener.accept()
                if not self.aborts:
                    return connection, address
                self.aborts -= 1
                connection.close()
                raise OSError(22, "The specified network name is no longer available")
            await asyncio.sleep(0.001)

    def recv_into(self, *_):
        return self._loop.create_future()

    def select(self, timeout):
        time.sleep(min(timeout, 0.001) if timeout is not None else 0.001)
        return []

    def close(self, *_):
        pass

    _stop_serving = close


class Mended(PersistentAccept, Proactor):
    pass


# Python's own loop shows that the condition is really made. A later release may mend it.
PROACTORS = [Proactor, Mended] if sys.version_info < (3, 12) else [Mended]


@pytest.mark.parametrize("proactor", PROACTORS)
def test_the_server_listens_on_after_an_aborted_connection(proactor):
    transports = []

    class Greeter(asyncio.Protocol):
        def connection_made(self, transport):
            transports.append(transport)
            transport.abort()

    async def serve(listener):
        server = await loop.create_server(Greeter, sock=listener)
        address = listener.getsockname()
        with socket.create_connection(address), socket.create_connection(address):
            while listener.fileno() != -1 and not transports:
                await asyncio.sleep(0.001)
        server.close()
        await asyncio.gather(
            *asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True
        )

    with closing(BaseProactorEventLoop(proactor())) as loop:
        loop.run_until_complete(serve(socket.create_server(("127.0.0.1", 0))))
    assert len(transports) == (proactor is Mended)


@pytest.mark.skipif(sys.platform == "win32", reason="makes a reset as POSIX does")
@pytest.mark.parametrize("proactor", PROACTORS)
def test_a_connection_that_was_reset_closes_without_a_traceback(proactor):
    async def serve(listener):
        peer = socket.create_connection(listener.getsockname())
        connection, _ = await loop._proactor.accept(listener)
        with connection:
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            peer.close()
            select.select([connection], [], [])
            loop._make_socket_transport(connection, asyncio.Protocol()).close()
            for _ in range(3):
                await asyncio.sleep(0)

    errors = []
    with closing(BaseProactorEventLoop(proactor())) as loop:
        loop._proactor.aborts = 0
        loop.set_exception_handler(lambda _, context: errors.append(context))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            loop.run_until_complete(serve(listener))
    assert len(errors) == (proactor is not Mended)
