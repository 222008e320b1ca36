"""The listening socket, and being found on the LAN."""

import asyncio
import errno
import ipaddress
import logging
import os
import secrets
import socket
from collections.abc import Callable

import ifaddr
from zeroconf import IPVersion, ServiceInfo
from zeroconf.asyncio import AsyncZeroconf

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import PROTOCOL_VERSION, SERVICE_TYPE

_log = logging.getLogger(__name__)
_REFRESH_SECONDS = 2.0


class LanAddresses(list[str]):
    """Where other computers reach this server."""


def cannot_listen(host: str, port: int, error: OSError) -> UserError:
    hint = "; choose another --port" if error.errno == errno.EADDRINUSE else ""
    return UserError(f"cannot listen on {host}:{port}: {error.strerror}{hint}")


def bind(host: str, port: int, *, or_any_port: bool) -> socket.socket:
    """Take the port now, so that a mistake shows at once. It listens once the game is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host.strip(), port))
    except (TypeError, UnicodeError):
        listener.close()
        raise UserError(f"cannot listen on {host[:80]!r}: it is no address") from None
    except OSError as error:
        listener.close()
        if or_any_port and error.errno == errno.EADDRINUSE:
            return bind(host, 0, or_any_port=False)
        raise cannot_listen(host, port, error) from None
    return listener


def lan_hosts(bound: str) -> list[str]:
    """The addresses by which other computers reach a socket that is bound to this one."""
    address = ipaddress.ip_address(bound)
    if not address.is_unspecified:
        return [] if address.is_loopback else [bound]
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    hosts = [ipaddress.ip_address(ip) for ip in found if isinstance(ip, str)]
    usable = sorted((h for h in hosts if not h.is_loopback), key=lambda host: host.is_link_local)
    return [str(host) for host in usable]


def own_host(bound: str) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


async def announce(name: str, hosts: list[str], port: int, players: Callable[[], int]) -> None:
    """Until cancelled, answer those who look for servers. No code is ever announced."""
    label = f"neatrumble-{secrets.token_hex(4)}"
    shown = f"{name} on {socket.gethostname().partition('.')[0]}"[:60]

    def service(host: str, count: int) -> ServiceInfo:
        told = {"name": shown, "protocol": PROTOCOL_VERSION, "players": count}
        return ServiceInfo(
            SERVICE_TYPE,
            f"{label}.{SERVICE_TYPE}",
            port,
            properties={key: str(value) for key, value in told.items()},
            server=f"{label}.local.",
            parsed_addresses=[host],
        )

    async def announce_on(host: str) -> None:
        """Each network is told only the address that works on it."""
        try:
            async with AsyncZeroconf([host], ip_version=IPVersion.V4Only) as zeroconf:
                told = players()
                await zeroconf.async_register_service(
                    service(host, told), cooperating_responders=True
                )
                while True:
                    await asyncio.sleep(_REFRESH_SECONDS)
                    if told != players():
                        told = players()
                        await zeroconf.async_update_service(service(host, told))
        except OSError as error:
            _log.warning(
                "Not announced on %s, where players must type the address: %s", host, error
            )

    await asyncio.gather(*(announce_on(host) for host in hosts if ":" not in host))
