"""TLS on a port that also answers plain HTTP, in portions that fit between ticks.

asyncio's own TLS cannot share a port, does every waiting handshake at once, and decrypts all of a
flood before it lets a tick in.
"""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from neatrumble_server.host.idle_time import IdleTime

# So much of a flood is parsed before the loop gets back to the tick.
READ_BYTES = 4096
_HANDSHAKE_RECORD = 0x16  # the first byte of TLS, and of no HTTP request


class Handshakes:
    """One step of one handshake follows a tick. Addresses take turns, so none crowds out others."""

    def __init__(self, context: ssl.SSLContext, idle: IdleTime) -> None:
        self.context, self._idle = context, idle
        self._queue = asyncio.Lock()
        self._by_address: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def turn(self, address: str) -> None:
        async with self._by_address.setdefault(address, asyncio.Lock()), self._queue:
            await self._idle.turn()


class OptionalTls:
    """Stands in for a TCP transport, and encrypts if the peer begins with a TLS handshake."""

    def __init__(
        self, tcp: asyncio.Transport, handshakes: Handshakes, deliver: Callable[[bytes], None]
    ) -> None:
        self._tcp, self._handshakes, self._deliver = tcp, handshakes, deliver
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls: ssl.SSLObject | None = None
        self._begun = self._established = self._paused = self._ended = False
        self._later: asyncio.Task[None] | None = None  # decrypts what has been left waiting

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tcp, name)

    @property
    def encrypted(self) -> bool:
        return self._tls is not None

    def receive(self, data: bytes) -> None:
        if not self._begun and data[0] == _HANDSHAKE_RECORD:
            context = self._handshakes.context
            self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self._begun = True
        if self._tls is None:
            self._deliver(data)
        elif not self._ended:
            self._incoming.write(data)
            if self._established:
                self._decrypt()
            else:
                self._put_off()

    def lost(self) -> None:
        if self._later:
            self._later.cancel()

    def write(self, data: bytes) -> None:
        if self._tls is None:
            self._tcp.write(data)
        elif self._established and not self._ended:
            self._tls.write(data)
            self._flush()

    def write_eof(self) -> None:
        self._end()
        self._tcp.write_eof()

    def close(self) -> None:
        self._end()
        self._tcp.close()

    def pause_reading(self) -> None:
        self._paused = True
        self._tcp.pause_reading()

    def resume_reading(self) -> None:
        self._paused = False
        if self._later is None:
            self._tcp.resume_reading()

    def _put_off(self) -> None:
        self._tcp.pause_reading()
        self._later = self._later or asyncio.create_task(self._go_on())

    async def _go_on(self) -> None:
        if not self._established:
            await self._handshakes.turn((self._tcp.get_extra_info("peername") or [""])[0])
        self._later = None
        if not self._paused:
            self._tcp.resume_reading()
        if not self._ended:
            self._decrypt()

    def _decrypt(self) -> None:
        assert self._tls is not None
        plain, over = b"", False
        try:
            if not self._established:
                self._tls.do_handshake()
                self._established = True
            while self._undecrypted() and len(plain) < READ_BYTES and not over:
                part = self._tls.read(READ_BYTES - len(plain))
                plain, over = plain + part, not part
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError:
            over = True
        self._flush()
        if plain:
            self._deliver(plain)
        if over:
            self.close()
        elif self._undecrypted():
            self._put_off()

    def _undecrypted(self) -> bool:
        return bool(self._incoming.pending or (self._tls and self._tls.pending()))

    def _end(self) -> None:
        if self._tls and not self._ended:
            with suppress(ssl.SSLError):  # the peer's answer is not waited for
                self._tls.unwrap()
            self._flush()
        self._ended = True

    def _flush(self) -> None:
        if self._outgoing.pending and not (self._ended or self._tcp.is_closing()):
            self._tcp.write(self._outgoing.read())
