"""Dask distributed as an executor. Dask runs whatever it is sent, so every party must prove
itself with a certificate, unless `tcp://` is asked for on loopback."""

import ipaddress
import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from distributed import Client, KilledWorker, Security
from distributed.comm.core import FatalCommClosedError

from neatrumble_server.training.cluster.keys import AUTHORITY, CERTIFICATE, KEY, own_keys
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import RULES_VERSION

_Result = TypeVar("_Result")

DEFAULT_PORT = 8786
KEYS_VARIABLE = "NEATRUMBLE_CLUSTER_KEYS"
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Endpoint(NamedTuple):
    protocol: str
    host: str
    port: int
    security: Any

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.protocol}://{host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def endpoint(address: str) -> Endpoint:
    """Read `[tcp:// or tls://]host[:port]`, and refuse an unsafe one without looking it up."""
    keys, address = os.environ.get(KEYS_VARIABLE), address.strip()
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, DEFAULT_PORT if parts.port is None else parts.port
        if not host or parts.scheme not in ("", "tcp", "tls") or parts.path.strip("/"):
            raise ValueError
    except ValueError:
        raise UserError(f"a scheduler's address is HOST:PORT, not {address[:80]!r}") from None
    host = "127.0.0.1" if host == "localhost" else host
    if not keys and parts.scheme != "tcp" and is_loopback(host):
        keys = str(own_keys())  # other users of this machine can reach loopback too
    if parts.scheme == "tls" or (keys and not parts.scheme):
        return Endpoint("tls", host, port, _security(keys))
    if not is_loopback(host):
        raise UserError(
            f"a cluster beyond loopback needs mutual TLS: use tls://, and set {KEYS_VARIABLE}"
            " to a folder made by `neatrumble-server cluster keys`"
        )
    return Endpoint("tcp", host, port, Security(require_encryption=False))


def _security(keys: str | None) -> Any:
    if not keys:
        raise UserError(
            f"TLS needs {KEYS_VARIABLE}, set to a folder made by `neatrumble-server cluster keys`"
        )
    authority, certificate, key = (str(Path(keys, name)) for name in (AUTHORITY, CERTIFICATE, KEY))
    files = {
        f"tls_{role}_{part}": path
        for role in ("client", "scheduler", "worker")
        for part, path in (("cert", certificate), ("key", key))
    }
    security = Security(require_encryption=True, tls_ca_file=authority, **files)
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise UserError(
            f"{keys} must hold {AUTHORITY}, {CERTIFICATE} and {KEY}: {error.strerror}"
        ) from None
    return security


@cache
def _edition() -> str:
    return f"neatrumble {version('neatrumble')} (rules {RULES_VERSION})"


def _run_as(edition: str, call: Callable[[], _Result]) -> _Result:
    """Another release may fly differently, and would spoil a result without anyone noticing."""
    if edition != _edition():
        raise UserError(f"a worker runs {_edition()}, but this is {edition}; install the same")
    return call()


class _ClusterExecutor(Executor):
    def __init__(self, client: Any) -> None:
        # Dask would otherwise let equal calls share one result.
        self._executor = client.get_executor(pure=False)

    def submit(self, task: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        # One opaque call: Dask would search arguments for its keys, and rebuild their containers.
        call = partial(_run_as, _edition(), partial(task, *args, **kwargs))
        future: Future[_Result] = self._executor.submit(call)
        return future


def reach(scheduler: Endpoint) -> Any:
    """Return a Dask client, which the caller closes."""
    try:
        return Client(
            scheduler.url,
            security=scheduler.security,
            timeout=_CONNECT_SECONDS,
            set_as_default=False,
            direct_to_workers=False,
        )
    except (OSError, FatalCommClosedError):
        raise UserError(
            f"no scheduler answers at {scheduler.url}: check that it runs, and that"
            f" {KEYS_VARIABLE} gives the same keys here and there, or none in either place"
        ) from None


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """The scheduler gives a dead worker's tasks to another, and their seeds travel with them."""
    scheduler = endpoint(address)
    with reach(scheduler) as client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise UserError(
                f"the scheduler has no workers: run `neatrumble-server cluster worker {address}`"
            ) from None
        try:
            yield _ClusterExecutor(client)
        except KilledWorker:
            raise UserError("workers keep dying on one task; see their logs") from None
        except Exception as error:
            if isinstance(error, CancelledError) or client.status != "running":
                raise UserError(f"lost the scheduler at {scheduler.url}") from None
            raise
