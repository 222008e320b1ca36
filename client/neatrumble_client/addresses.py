"""What people type to name a server, and the token that they are known by there."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_config_path

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import DEFAULT_PORT

_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


def server_url(address: str) -> str:
    """Turn `host`, `host:port` or a `ws://` or `wss://` URL into a URL with a port."""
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
    return f"{parts.scheme}://{host}:{port or DEFAULT_PORT}{parts.path.rstrip('/')}"


def token_for(url: str) -> str:
    """Each server gets its own token, so that none can pose as its players at another.

    Servers on this computer share one, since a solo game has a new port each time.
    """
    parts = urlsplit(url)
    server = "local" if parts.hostname in _THIS_COMPUTER else parts.netloc + parts.path
    return hmac.new(_secret(), server.encode(), hashlib.sha256).hexdigest()


def _secret() -> bytes:
    path = user_config_path("neatrumble") / "identity"
    try:
        if not path.exists():
            _create(path)
        return path.read_bytes().strip()
    except OSError as error:
        raise UserError(f"cannot keep your identity in {path}: {error.strerror}") from None


def _create(path: Path) -> None:
    """Two programs that start together must end up with the same, whole, private file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(32).encode())
        draft.flush()
        os.link(draft.name, path)
