"""Trust on first use: a server must show the certificate that its address showed before.

Nothing secret is sent until that is settled.
"""

import ipaddress
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from platformdirs import user_config_path
from websockets.asyncio.client import ClientConnection, connect

from neatrumble_client.net.addresses import short_address
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_or_create
from neatrumble_shared.wire.fingerprints import fingerprint_of, parse_fingerprint
from neatrumble_shared.wire.limits import MAX_SERVER_MESSAGE

_OPEN_SECONDS = 10.0


class CertificateChanged(UserError):
    def __init__(self, url: str, fingerprint: str) -> None:
        self.url, self.fingerprint, address = url, fingerprint, short_address(url)
        super().__init__(
            f"the certificate of {address} has changed, so your code was not sent: somebody may "
            f"be posing as the server. If the host says that its fingerprint is {fingerprint}, "
            f"run: neatrumble trust {address} {fingerprint}"
        )


def needs_authority(address: str) -> bool:
    """`wss://` before a public name asks for a browser's check, which protects a first use too."""
    if not address.strip().lower().startswith("wss://"):
        return False
    host = urlsplit(address.strip()).hostname or ""
    with suppress(ValueError):
        ipaddress.ip_address(host)
        return False
    return "." in host and not host.endswith(".local")


def trust(url: str, fingerprint: str) -> None:
    """From now on expect this certificate at that address."""
    data = parse_fingerprint(fingerprint).encode()
    with _record(url) as path:
        path.unlink(missing_ok=True)
        read_or_create(path, lambda: data)


def shown_by(socket: ClientConnection) -> str:
    tls: ssl.SSLObject = socket.transport.get_extra_info("ssl_object")
    return fingerprint_of(tls.getpeercert(binary_form=True) or b"")


async def open_vouched(url: str) -> ClientConnection:
    """Raise SSLCertVerificationError unless an authority vouches for the server."""
    return await _open(url, ssl.create_default_context())


async def open_known(url: str, expected: str | None) -> ClientConnection:
    """With a fingerprint `expected`, the address's record is neither read nor written."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    socket = await _open(url, context)
    with _closed_on_error(socket):
        shown = shown_by(socket)
        if shown == (expected or _remembered(url, shown)):
            return socket
    socket.transport.abort()
    try:
        socket = await open_vouched(url)  # a renewed certificate
    except ssl.SSLCertVerificationError:
        raise CertificateChanged(url, shown) from None
    with _closed_on_error(socket):
        if expected is None:
            trust(url, shown_by(socket))
    return socket


def _open(url: str, context: ssl.SSLContext) -> connect:
    return connect(
        url,
        ssl=context,
        proxy=None,
        compression=None,
        ping_interval=None,
        open_timeout=_OPEN_SECONDS,
        close_timeout=0.5,
        max_size=MAX_SERVER_MESSAGE,
    )


def _remembered(url: str, if_new: str) -> str:
    with _record(url) as path:
        return read_or_create(path, if_new.encode).decode(errors="replace").strip()


@contextmanager
def _record(url: str) -> Iterator[Path]:
    """A file for each address, so that programs which run together lose none."""
    folder = user_config_path("neatrumble", appauthor=False) / "known_servers"
    try:
        yield folder / quote(urlsplit(url).netloc, safe="")
    except OSError as error:
        raise UserError(f"cannot keep certificates in {folder}: {error.strerror}") from None


@contextmanager
def _closed_on_error(socket: ClientConnection) -> Iterator[None]:
    try:
        yield
    except UserError:
        socket.transport.abort()
        raise
