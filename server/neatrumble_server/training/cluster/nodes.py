"""A scheduler and workers, started safely.

Dask's own commands accept anyone unless told otherwise, and open a status port on every
interface even with the dashboard off.
"""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dask.config
from distributed import Nanny, Scheduler

from neatrumble_server.training.cluster.executor import Endpoint, is_loopback
from neatrumble_shared.errors import UserError

_STATUS_PORT = "127.0.0.1:0"
# The scheduler's status pages include a proxy to the workers' ports, and nothing here needs any.
_QUIET = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.limit": "10 minutes",  # a first compilation stalls the event loop
}


class _Scheduler(Scheduler):  # type: ignore[misc]
    async def listen(self, *args: Any, **options: Any) -> None:
        # Or Dask would name itself by the route to a public address, which a LAN may not have.
        await super().listen(*args, default_host=socket.gethostname(), **options)


def _serve(make: Callable[[], list[Any]], on_ready: Callable[[list[Any]], None]) -> None:
    """Run until Ctrl-C or SIGTERM, or until the nodes end by themselves."""

    async def run(nodes: list[Any]) -> None:
        await asyncio.gather(*(node.start() for node in nodes))
        on_ready(nodes)
        await asyncio.gather(*(node.finished() for node in nodes))

    async def serve() -> None:
        nodes = make()
        running = asyncio.create_task(run(nodes))
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(running.cancel))
        try:
            with suppress(asyncio.CancelledError):
                await running
        finally:
            await asyncio.gather(*(node.close() for node in nodes))

    logging.getLogger("distributed").setLevel(logging.WARNING)
    with dask.config.set(_QUIET), suppress(KeyboardInterrupt):
        asyncio.run(serve())


def run_scheduler(place: Endpoint, on_ready: Callable[[Endpoint], None]) -> None:
    def make() -> list[Any]:
        return [_Scheduler(**place._asdict(), dashboard=False, dashboard_address=_STATUS_PORT)]

    try:
        _serve(make, lambda nodes: on_ready(place._replace(port=nodes[0].port)))
    except (OSError, RuntimeError) as error:
        raise UserError(f"cannot listen on {place.url}: {error.__cause__ or error}") from None


def run_workers(scheduler: Endpoint, count: int, on_ready: Callable[[], None]) -> None:
    """Each worker is a process with one thread, and is started again if it dies."""

    def make() -> list[Any]:
        return [
            Nanny(
                scheduler.url,
                security=scheduler.security,
                # By default a worker listens on every interface, even for a loopback scheduler.
                host=scheduler.host if is_loopback(scheduler.host) else None,
                nthreads=1,
                memory_limit=0,
                dashboard=False,
                dashboard_address=_STATUS_PORT,
                silence_logs=logging.WARNING,
            )
            for _ in range(count)
        ]

    try:
        _serve(make, lambda nodes: on_ready())
    except (OSError, RuntimeError) as error:
        cause = error.__cause__ or error
        raise UserError(f"cannot join a scheduler at {scheduler.url}: {cause}") from None
