"""How TLS shares the time between ticks."""

import asyncio
import ssl
from contextlib import suppress
from unittest.mock import Mock

from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.net.certificate import load_certificate
from neatrumble_server.host.net.tls import READ_BYTES, Handshakes, OptionalTls
from neatrumble_server.host.settings import Settings
from tests.support.servers import any_certificate


class Peer:
    """A client in memory, and the server's end of its connection."""

    def __init__(self, handshakes, address):
        self.incoming, self._outgoing, self.delivered = ssl.MemoryBIO(), ssl.MemoryBIO(), []
        self.tls = any_certificate().wrap_bio(self.incoming, self._outgoing)
        tcp = Mock(
            write=self.incoming.write, is_closing=lambda: False, get_extra_info=lambda _: (address,)
        )
        self._server = OptionalTls(tcp, handshakes, self.delivered.append)
        self.send()

    def send(self):
        with suppress(ssl.SSLWantReadError):
            self.tls.do_handshake()
        self._server.receive(self._outgoing.read())


async def settle():
    for _ in range(40):
        await asyncio.sleep(0)


async def test_one_handshake_follows_each_tick_and_addresses_take_turns():
    idle = IdleTime()
    idle.grant()
    handshakes = Handshakes(load_certificate(Settings()).context, idle)
    peers = [Peer(handshakes, address) for address in ("crowd", "crowd", "crowd", "lone")]
    answered = []
    for _ in range(5):
        await settle()
        answered.append([index for index, peer in enumerate(peers) if peer.incoming.pending])
        idle.grant()
    assert answered == [[], [0], [0, 3], [0, 1, 3], [0, 1, 2, 3]]


async def test_a_flood_is_decrypted_whole_but_in_portions():
    peer = Peer(Handshakes(load_certificate(Settings()).context, IdleTime()), "flooder")
    await settle()
    peer.send()
    await settle()
    flood = bytes(range(256)) * 200
    peer.tls.write(flood)
    peer.send()
    assert peer.delivered == [flood[:READ_BYTES]]
    await settle()
    assert b"".join(peer.delivered) == flood
