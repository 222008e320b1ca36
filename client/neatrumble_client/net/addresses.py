"""What people type to name a server, and the token that they are known by there."""

import hashlib
import hmac
import secrets
from urllib.parse import urlsplit

from platformdirs import user_config_path

from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_or_create
from neatrumble_shared.wire.limits import DEFAULT_PORT

THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


def server_url(address: str) -> str:
    """Turn `host`, `host:port` or a `ws://` or `wss://` URL into a `wss://` URL with a port."""
    typed = address.strip()
    if typed.count(":") > 1 and "[" not in typed and "/" not in typed:
        typed = f"[{typed}]"
    try:
        parts = urlsplit(typed if "://" in typed else f"ws://{typed}")
        port, host = parts.port, parts.hostname or ""
        if parts.scheme not in ("ws", "wss") or len(host.split()) != 1 or port == 0:
            raise ValueError
        host.encode("idna")
    except ValueError:
        raise UserError(
            f"{address[:80]!r} is not an address: give host, host:port, or a ws:// or wss:// URL"
        ) from None
    host = f"[{host}]" if ":" in host else host
    return f"wss://{host}:{port or DEFAULT_PORT}{parts.path.rstrip('/')}"


def short_address(url: str) -> str:
    return url.removeprefix("wss://")


def token_for(url: str) -> str:
    """Each server gets its own token, so that none can pose as its players at another.

    Servers on this computer share one, since a solo game has a new port each time.
    """
    parts = urlsplit(url)
    server = "local" if parts.hostname in THIS_COMPUTER else parts.netloc + parts.path
    return hmac.new(_secret(), server.encode(), hashlib.sha256).hexdigest()


def _secret() -> bytes:
    path = user_config_path("neatrumble") / "identity"
    try:
        return read_or_create(path, lambda: secrets.token_hex(32).encode()).strip()
    except OSError as error:
        raise UserError(f"cannot keep your identity in {path}: {error.strerror}") from None
