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
from typing import Any, cast

from websockets.asyncio.server import serve

from neatrumble_server.host.background.autosaver import Autosaver
from neatrumble_server.host.background.comparer import Comparer
from neatrumble_server.host.background.ground_scheduler import GroundScheduler
from neatrumble_server.host.background.history_recorder import HistoryRecorder
from neatrumble_server.host.background.practice_scheduler import PracticeScheduler
from neatrumble_server.host.background.recorder import Recorder
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.evening import Evening
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.grounds import Grounds
from neatrumble_server.host.game.lineup_loader import LineupLoader
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.squads import Squads
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.gateway import Gateway
from neatrumble_server.host.handlers.dispatch import Dispatcher
from neatrumble_server.host.http import HttpRoutes
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.net import network
from neatrumble_server.host.net.certificate import load_certificate
from neatrumble_server.host.net.link import Socket
from neatrumble_server.host.net.network import LanAddresses
from neatrumble_server.host.net.page_links import PageLinks
from neatrumble_server.host.net.rate_limits import HourlyLimits, LoginThrottle
from neatrumble_server.host.net.tls import Handshakes
from neatrumble_server.host.net.transfer import Transfers
from neatrumble_server.host.page_server import PageServer
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.ticker import Ticker
from neatrumble_server.host.views.reports import Reports
from neatrumble_server.host.warmup import warm_up
from neatrumble_server.host.worker import challenge_jobs, resuming, squad_jobs
from neatrumble_server.library.rescue import rescue
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import check_map, load_map
from neatrumble_shared.wire.limits import MAX_CLIENT_MESSAGE, SILENT_SECONDS
from neatrumble_shared.wire.results import Listening

_log = logging.getLogger(__name__)

_FINISHING_SECONDS = 10.0
_LAST_SAVE_SECONDS = 30.0
_GOODBYE_SECONDS = 1.0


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
    server = Server(settings)
    with network.bind(settings.host, settings.port, or_any_port=or_any_port) as listener:
        try:
            await server.open(afresh=afresh, source_given=source_given)
            await server.serve(listener, stop, ready)
        finally:
            await server.library.close()


class Server:
    """Makes the parts, and gives each the others that it uses. None of them is given this."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._certificate = settings, load_certificate(settings)
        self._map = None if settings.map is None else load_map(settings.map)
        self._clock, self._idle, self._metrics = Clock(), IdleTime(), Metrics()
        self.library = LibraryClient(settings, self._idle)

    async def open(self, *, afresh: bool, source_given: bool = False) -> None:
        settings, library = self._settings, self.library
        store = self._store = ServerStore(await library.open(), library, self._clock)
        store.set_codes(settings.code, settings.admin_code)
        if not store.record.page_key:
            store.renew_page_key()
        store.record.map = self._map or store.record.map
        check_map(store.record.map)
        seed = secrets.randbits(48) if settings.seed is None else settings.seed
        _log.info("Getting the arena ready; the first time, compiling it takes up to a minute")
        beginning = library.call(resuming.begin, store.record, afresh, source_given, seed)
        (mode, lineup), _ = await asyncio.gather(beginning, asyncio.to_thread(warm_up))
        ships = len(lineup.bots) + len(lineup.setup.partners)
        if ships > settings.capacity:
            raise UserError(
                f"the game has {ships} bots and partners, and only {settings.capacity} seats; "
                "give more --seats, or fewer --bots"
            )
        squads, remarks = await library.call(squad_jobs.begin, afresh, settings.capacity - ships)
        ships += sum(len(squad.recruits) for squad in squads)
        lineup = lineup._replace(remarks=(*lineup.remarks, *remarks))
        self.game = Game(settings, settings.room(ships), seed, store.record.map)
        self._make_parts(Evening(await library.call(challenge_jobs.results), store, self._clock))
        for squad in squads:
            await self._squads.install(*squad)
        await self._loader.install(mode, lineup)
        await self.lineups.autosave()
        if not self.game.has_hero:
            store.record.asked_bots = settings.bots
        if settings.practice.share is not None:
            store.record.practice = settings.practice.share
        new_bots = () if lineup.story.startswith("resumed") else self.game.bots
        self._announcer.announce("", "start", f"{store.name} {lineup.story}", bots=new_bots)
        self._history.look()
        await store.write()

    def _make_parts(self, evening: Evening) -> None:
        settings, game, store, library = self._settings, self.game, self._store, self.library
        clock, idle, metrics = self._clock, self._idle, self._metrics
        lobby, steering = Lobby(game, store, clock), Steering(game, clock)
        announcer = self._announcer = Announcer(game, lobby, steering, store, clock)
        lineups = self.lineups = LineupStore(game, library, metrics)
        loader = self._loader = LineupLoader(game, lobby, steering, announcer, store, idle)
        squads = self._squads = Squads(
            game, lobby, steering, announcer, lineups, idle, settings.quotas
        )
        scheduler = PracticeScheduler(settings, game, lobby, store.record, idle, metrics, clock)
        challenges = Challenges(game, lobby, announcer, settings, clock, evening)
        grounds = Grounds(game, lobby, store.record)
        training = GroundScheduler(settings, game, grounds, announcer, idle, clock)
        lineups.before_saving.append(training.bring_home)
        reports = Reports(game, lobby, steering, store, scheduler, challenges)
        throttle, transfers = LoginThrottle(clock), Transfers(clock)
        recorder = Recorder(settings, challenges, library, clock)
        self._lobby, self._addresses = lobby, LanAddresses()
        links = self._links = PageLinks(store.record, self._addresses)
        parts = (game, lobby, steering, store, library, lineups, loader, reports, idle, throttle)
        self._dispatcher = Dispatcher(
            store.record,
            transfers,
            (*parts, recorder, squads, grounds, challenges, links, self._addresses),
        )
        limits = (throttle, transfers, HourlyLimits(clock, settings.quotas))
        self._gateway = Gateway(
            lobby, store, announcer, reports, self._dispatcher, *limits, idle, metrics, clock
        )
        self._page = PageServer(
            settings,
            game,
            store,
            reports,
            library,
            links,
            self._certificate.fingerprint,
            idle,
            clock,
        )
        self._http = HttpRoutes(store, reports, self._page, metrics, clock)
        self._history = HistoryRecorder(game, store.history, idle, clock)
        comparer = Comparer(settings, game, store, library, scheduler.rating_worker, clock)
        ticker = Ticker(game, lobby, announcer, reports, challenges, recorder, clock)
        autosaver = Autosaver(game, lineups, loader, store, library, announcer, clock)
        saving = partial(autosaver.run, settings.autosave_seconds)
        self._loops = (
            partial(ticker.run, idle, metrics),
            saving,
            scheduler.run,
            training.run,
            self._history.run,
            comparer.run,
            recorder.run,
        )

    async def serve(
        self, listener: socket.socket, stop: asyncio.Event, ready: Callable[[Listening], None]
    ) -> None:
        bound, port = listener.getsockname()[:2]
        handshakes = Handshakes(self._certificate.context, self._idle)
        try:
            server = await serve(
                self._gateway.serve,
                sock=listener,
                create_connection=cast(type[Socket], partial(Socket, handshakes)),
                process_request=self._http.answer,
                origins=[None],
                compression=None,
                ping_interval=None,
                open_timeout=None,  # `Socket` keeps its own
                close_timeout=SILENT_SECONDS,
                max_size=MAX_CLIENT_MESSAGE,
                server_header=None,
            )
        except OSError as error:
            raise network.cannot_listen(bound, port, error) from None
        hosts, name, record = network.lan_hosts(bound), self._store.name, self._store.record
        own = network.address_of(network.own_host(bound), port)
        self._addresses += [network.address_of(host, port) for host in hosts]
        # A full collection would otherwise walk all of numba's objects, for longer than a tick.
        gc.collect()
        gc.freeze()
        page = partial(self._page.run, expecting=bool(hosts))
        loops = (*self._loops, page, self._gateway.watch, stop.wait)
        vital = [asyncio.create_task(loop()) for loop in loops]
        tasks = vital.copy()
        if self._settings.discovery and hosts:
            job = network.announce(name, hosts, port, lambda: len(self._lobby.people))
            tasks.append(asyncio.create_task(job))
        try:
            told = (record.code, record.admin_code, self._certificate.fingerprint)
            link = self._links.at([*self._addresses, own][0])
            ready(Listening(name, own, list(self._addresses), port, *told, link))
            ended, _ = await asyncio.wait(vital, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            self._dispatcher.stopping = True
            server.close(close_connections=False)
            await self._wind_down(tasks)
            try:
                await self._save_last()
            finally:
                await asyncio.wait(tasks)

    async def _wind_down(self, tasks: list[asyncio.Task[Any]]) -> None:
        """Let saves and loads that are under way finish, then say goodbye."""
        pending, links = self._dispatcher.pending, self._gateway.links
        with suppress(TimeoutError):
            async with asyncio.timeout(_FINISHING_SECONDS):
                if pending:
                    await asyncio.wait(pending)
                await self.lineups.lock.acquire()
        await self.lineups.catch_up()
        tasks = [*tasks, *pending]
        for task in tasks:
            task.cancel()
        for link in links:
            link.drop("stopping", "the server has stopped")
        # On a busy computer a practice worker is slow even to die, and must not hold up the save.
        await asyncio.wait(tasks, timeout=_GOODBYE_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(_GOODBYE_SECONDS):
                await asyncio.gather(*(link.connection.wait_closed() for link in links))
        for link in links:
            link.connection.transport.abort()

    async def _save_last(self) -> None:
        try:
            async with asyncio.timeout(_LAST_SAVE_SECONDS):
                saved = await self.lineups.autosave("when the server stopped")
        except (UserError, TimeoutError) as failure:
            bots = [live.bot for live in self.game.bots]
            rescued = [rescue(bots, self.game.rewards, self._store.name)] if bots else []
            for squad in self.game.squads:
                bots, origin = [live.bot for live in squad.bots], f"the squad {squad.name}"
                rescued.append(f"for {origin}, {rescue(bots, squad.rewards, origin, private=True)}")
            advice = "; ".join(rescued)
            raise UserError(f"could not save ({str(failure) or 'no answer'}); {advice}") from None
        text = f"stopped, with the bots in {saved.ref}" if saved else "stopped"
        self._announcer.announce("", "stop", text)
        self._history.look(sample=True)
        self._announcer.keep_setup()
        await self._store.write()
