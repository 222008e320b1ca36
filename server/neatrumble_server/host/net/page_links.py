"""The link to the page, as it works for whoever asks."""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass

from websockets.asyncio.server import ServerConnection

from neatrumble_server.host.net.network import LanAddresses, address_of
from neatrumble_server.host.records import ServerRecord

PREFIX = "/page/"
_HOST = re.compile(r"([\w.-]{1,253}|\[[0-9a-f:]{2,45}\])(:[0-9]{1,5})?", re.ASCII | re.IGNORECASE)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@dataclass
class PageLinks:
    _record: ServerRecord
    _lan: LanAddresses

    def at(self, address: str) -> str:
        return f"https://{address}{PREFIX}{self._record.page_key}/"

    def link_for(self, connection: ServerConnection) -> str:
        return self.at(self.address_for(connection))

    def address_for(self, connection: ServerConnection) -> str:
        """The one that they came by, which a server in a container cannot know otherwise.

        Somebody at the server's own computer gets one that their phone can reach.
        """
        named = connection.request.headers.get_all("Host") if connection.request else []
        address = address_of(*(connection.local_address or ("localhost", 0))[:2])
        if named and (match := _HOST.fullmatch(named[0])):
            address = match[0]
        host, peer = address.rpartition(":")[0].strip("[]"), (connection.remote_address or [""])[0]
        return self._lan[0] if self._lan and _is_loopback(host) and _is_loopback(peer) else address
