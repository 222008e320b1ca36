"""Finding the servers that announce themselves on the LAN."""

from typing import NamedTuple

from zeroconf import IPVersion, ServiceBrowser, ServiceStateChange, Zeroconf

from neatrumble_shared.wire.limits import PROTOCOL_VERSION, SERVICE_TYPE
from neatrumble_shared.wire.text import plain_line


class Found(NamedTuple):
    name: str
    address: str
    players: int
    compatible: bool


class Browser:
    """Listens in its own thread until closed. Raises OSError if there is no network."""

    def __init__(self) -> None:
        self._found: dict[str, Found] = {}
        self._zeroconf = Zeroconf(ip_version=IPVersion.V4Only)
        self._browser = ServiceBrowser(self._zeroconf, SERVICE_TYPE, handlers=[self._note])

    def servers(self) -> list[Found]:
        return sorted(self._found.copy().values())

    def close(self) -> None:
        self._browser.cancel()
        self._zeroconf.close()

    def _note(
        self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange
    ) -> None:
        gone = state_change is ServiceStateChange.Removed
        info = None if gone else zeroconf.get_service_info(service_type, name)
        if info is None or not info.parsed_addresses():
            self._found.pop(name, None)
            return
        told = {
            key.decode(errors="replace"): plain_line((value or b"").decode(errors="replace"))
            for key, value in info.properties.items()
        }
        players = told.get("players", "")
        self._found[name] = Found(
            told.get("name", "")[:64],
            f"{info.parsed_addresses()[0]}:{info.port}",
            int(players) if players.isdecimal() else 0,
            told.get("protocol") == str(PROTOCOL_VERSION),
        )
