"""A server's life: start or resume, run, then refuse work, save and stop.

One thread runs the event loop, and on it the ticks, the connections and all changes to the game.
The library, practice and the ladder are in other processes.
"""

import asyncio
import gc
import logging
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, cast

from websockets.asyncio.server import serve

from neatrumble_server.host.background.practice_scheduler import PracticeScheduler
from neatrumble_server.host.game import lineup_loader
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.gateway import Gateway
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.net import network
from neatrumble_server.host.net.certificate import Certificate, load_certificate
from neatrumble_server.host.net.link import Socket
from neatrumble_server.host.net.tls import Handshakes
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.ticker import Ticker
from neatrumble_server.host.warmup import warm_up
from neatrumble_server.host.worker import resuming
from neatrumble_server.library.rescue import rescue
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_CLIENT_MESSAGE, SILENT_SECONDS

_log = logging.getLogger(__name__)

_FINISHING_SECONDS = 10.0
_LAST_SAVE_SECONDS = 30.0
_GOODBYE_SECONDS = 1.0


class Listening(NamedTuple):
    name: str
    address: str  # for this computer
    addresses: list[str]  # for the others
    port: int
    code: str
    admin_code: str
    fingerprint: str


async def run_server(
    settings: Settings,
    stop: asyncio.Event,
    ready: Callable[[Listening], None],
    *,
    afresh: bool = False,
    source_given: bool = False,
    or_any_port: bool = False,
) -> None:
    """Serve until `stop` is set. `resuming.begin` says when a new game replaces the last."""
    certificate, idle = load_certificate(settings), IdleTime()
    library = LibraryClient(settings, idle)
    with network.bind(settings.host, settings.port, or_any_port=or_any_port) as listener:
        try:
            hall = await open_hall(
                settings, library, idle, afresh=afresh, source_given=source_given
            )
            await serve_hall(hall, listener, certificate, stop, ready)
        finally:
            await library.close()


async def open_hall(
    settings: Settings,
    library: LibraryClient,
    idle: IdleTime,
    *,
    afresh: bool,
    source_given: bool = False,
) -> Hall:
    store = ServerStore(await library.open(), library)
    store.set_codes(settings.code, settings.admin_code)
    record = store.record
    seed = secrets.randbits(48) if settings.seed is None else settings.seed
    _log.info("Getting the arena ready; the first time, compiling it takes up to a minute")
    (mode, lineup), _ = await asyncio.gather(
        library.call(resuming.begin, record, afresh, source_given, seed), asyncio.to_thread(warm_up)
    )
    ships = len(lineup.bots) + len(lineup.setup.partners)
    if ships > settings.capacity:
        raise UserError(
            f"the game has {ships} bots and partners, and only {settings.capacity} seats; "
            "give more --seats, or fewer --bots"
        )
    game = Game(settings, settings.room(ships), seed)
    hall = Hall(settings, game, Lobby(game, store), Steering(game), store, library, idle, Metrics())
    await lineup_loader.install(hall, mode, lineup)
    await lineup_loader.autosave(hall)
    if not game.has_hero:
        record.asked_bots = settings.bots
    if settings.practice.share is not None:
        record.practice = settings.practice.share
    hall.announce("", "start", f"{library.name} {lineup.story}")
    await store.write()
    return hall


async def serve_hall(
    hall: Hall,
    listener: socket.socket,
    certificate: Certificate,
    stop: asyncio.Event,
    ready: Callable[[Listening], None],
) -> None:
    gateway, (bound, port) = Gateway(hall), listener.getsockname()[:2]
    handshakes = Handshakes(certificate.context, hall.idle)
    try:
        server = await serve(
            gateway.serve,
            sock=listener,
            create_connection=cast(type[Socket], partial(Socket, handshakes)),
            process_request=gateway.answer_http,
            origins=[None],
            compression=None,
            ping_interval=None,
            open_timeout=SILENT_SECONDS,
            close_timeout=SILENT_SECONDS,
            max_size=MAX_CLIENT_MESSAGE,
            server_header=None,
        )
    except OSError as error:
        raise network.cannot_listen(bound, port, error) from None
    hosts, record = network.lan_hosts(bound), hall.store.record
    own = network.address_of(network.own_host(bound), port)
    hall.addresses = [network.address_of(host, port) for host in hosts]
    # A full collection would otherwise walk all of numba's objects, for longer than a tick.
    gc.collect()
    gc.freeze()
    work = (
        Ticker(hall).run(),
        lineup_loader.keep_saving(hall),
        PracticeScheduler(hall).run(),
        gateway.watch(),
    )
    vital = [asyncio.create_task(job) for job in (*work, stop.wait())]
    tasks = vital.copy()
    if hall.settings.discovery and hosts:
        people = hall.lobby.names
        job = network.announce(hall.library.name, hosts, port, lambda: len(people()))
        tasks.append(asyncio.create_task(job))
    try:
        told = (record.code, record.admin_code, certificate.fingerprint)
        ready(Listening(hall.library.name, own, hall.addresses, port, *told))
        ended, _ = await asyncio.wait(vital, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        hall.stopping = True
        server.close(close_connections=False)
        await _wind_down(hall, gateway, tasks)
        try:
            await _save_last(hall)
        finally:
            await asyncio.wait(tasks)


async def _wind_down(hall: Hall, gateway: Gateway, tasks: list[asyncio.Task[Any]]) -> None:
    """Let saves and loads that are under way finish, then say goodbye."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_FINISHING_SECONDS):
            if gateway.dispatcher.pending:
                await asyncio.wait(gateway.dispatcher.pending)
            await hall.lineup_lock.acquire()
    tasks = [*tasks, *gateway.dispatcher.pending]
    for task in tasks:
        task.cancel()
    for link in gateway.links:
        link.drop("stopping", "the server has stopped")
    # On a busy computer a practice worker is slow even to die, and must not hold up the save.
    await asyncio.wait(tasks, timeout=_GOODBYE_SECONDS)
    with suppress(TimeoutError):
        async with asyncio.timeout(_GOODBYE_SECONDS):
            await asyncio.gather(*(link.connection.wait_closed() for link in gateway.links))
    for link in gateway.links:
        link.connection.transport.abort()


async def _save_last(hall: Hall) -> None:
    game = hall.game
    try:
        async with asyncio.timeout(_LAST_SAVE_SECONDS):
            saved = await lineup_loader.autosave(hall, "when the server stopped")
    except (UserError, TimeoutError) as failure:
        advice = rescue([live.bot for live in game.bots], game.rewards, hall.library.name)
        raise UserError(f"could not save ({str(failure) or 'no answer'}); {advice}") from None
    hall.announce("", "stop", f"stopped, with the bots in {saved.ref}" if saved else "stopped")
    hall.keep_setup()
    await hall.store.write()
