"""The game and everything that serves it, without sockets: start or resume, run, save and stop."""

import asyncio
import logging
import os
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from neatrumble_server.host.background.autosaver import Autosaver
from neatrumble_server.host.background.ballots import Ballots
from neatrumble_server.host.background.comparer import Comparer
from neatrumble_server.host.background.cup_runner import CupRunner
from neatrumble_server.host.background.ground_turns import GroundTurns
from neatrumble_server.host.background.history_recorder import HistoryRecorder
from neatrumble_server.host.background.practice import Practice, rate_saves
from neatrumble_server.host.background.recorder import Recorder
from neatrumble_server.host.background.scheduler import Scheduler
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.coaching import Coaching
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.game.evening import Evening
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.grounds import Grounds
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.groups import Groups
from neatrumble_server.host.game.identities import Identities
from neatrumble_server.host.game.lineups import Lineups
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.saver import Saver
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.gateway import Gateway
from neatrumble_server.host.handlers.dispatch import Dispatcher
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.net.network import LanAddresses
from neatrumble_server.host.net.page_links import PageLinks
from neatrumble_server.host.net.rate_limits import HourlyLimits, LoginThrottle
from neatrumble_server.host.net.transfer import Transfers
from neatrumble_server.host.processes import Worker
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.ticker import Ticker
from neatrumble_server.host.views.reports import Reports
from neatrumble_server.host.views.scene import Scenes
from neatrumble_server.host.warmup import warm_up
from neatrumble_server.host.worker import challenge_jobs, cup_jobs, resuming
from neatrumble_server.library.rescue import rescue
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import check_map, load_map
from neatrumble_shared.wire.text import name_key

_log = logging.getLogger(__name__)

_FINISHING_SECONDS = 10.0
_LAST_SAVE_SECONDS = 30.0
_GOODBYE_SECONDS = 1.0


class Host:
    """Makes the parts, and gives each the others that it uses. None of them is given this."""

    def __init__(
        self, settings: Settings, clock: Clock, worker: type[Worker] = Worker, fingerprint: str = ""
    ) -> None:
        self._fingerprint = fingerprint
        self._settings, self.clock, self._worker = settings, clock, worker
        self._map = None if settings.map is None else load_map(settings.map)
        self.idle, self.metrics, self.addresses = IdleTime(), Metrics(), LanAddresses()
        self.library = LibraryClient(settings, self.idle, worker)

    async def open(self, *, afresh: bool, source_given: bool = False) -> None:
        settings, library = self._settings, self.library
        store = self.store = ServerStore(await library.open(), library, self.clock)
        store.set_codes(self._join_code(), settings.admin_code)
        if not store.record.page_key:
            store.renew_page_key()
        store.record.map = self._map or store.record.map
        check_map(store.record.map)
        seed = secrets.randbits(48) if settings.seed is None else settings.seed
        _log.info("Getting the arena ready; the first time, compiling it takes up to a minute")
        beginning = library.call(resuming.begin, store.record, afresh, source_given, seed)
        (mode, lineup, squads), _ = await asyncio.gather(beginning, asyncio.to_thread(warm_up))
        ships = sum(len(bots) + len(one.partners) for one, bots in (lineup.group, *squads))
        game = self.game = Game(settings, settings.room(ships), seed, store.record.map)
        self.competition = Competition(await library.call(cup_jobs.recall), store, self.clock)
        self._make_parts(Evening(await library.call(challenge_jobs.results), store, self.clock))
        for record, recruits in squads:
            game.exchange(Group(record), [], recruits, [])
        self._lineups.install(mode, lineup)
        if not game.has_hero:
            store.record.asked_bots = settings.bots
        if settings.practice.share is not None:
            store.record.practice = settings.practice.share
        self._announcer.announce("", "start", text := f"{store.name} {lineup.story}")
        if not lineup.story.startswith("resumed"):
            self._announcer.mark("", text, game.bots)
        self._history.look()
        await self._autosaver.autosave()

    def _join_code(self) -> str | None:
        """The terminal's commands read the same variable, and there it may be the admin code."""
        code, exported = self._settings.code, os.environ.get("NEATRUMBLE_CODE")
        admin_codes = self._settings.admin_code or "", self.store.record.admin_code
        if code and code == exported and name_key(code) in map(name_key, admin_codes):
            _log.info("NEATRUMBLE_CODE holds the admin code, so it is not taken for the join code")
            return None
        return code

    def _make_parts(self, evening: Evening) -> None:
        settings, game, store, library = self._settings, self.game, self.store, self.library
        clock, idle, metrics, quotas = self.clock, self.idle, self.metrics, settings.quotas
        lobby = self.lobby = Lobby(game, store, clock)
        grounds = self.grounds = Grounds(game, lobby, store.record)
        steering = Steering(game, clock)
        announcer = self._announcer = Announcer(game, lobby, steering, store, clock)
        saver = self.saver = Saver(game, store, announcer, metrics)
        groups = self._groups = Groups(game, lobby, announcer, saver, store, library, quotas, clock)
        lineups = self._lineups = Lineups(game, lobby, announcer, store)
        challenges = Challenges(game, lobby, announcer, settings, clock, evening)

        scheduler = Scheduler(settings, idle, metrics, self._worker)
        practice = Practice(settings, game, lobby, store.record, idle, metrics, clock)
        turns = GroundTurns(settings, game, grounds, announcer, saver, clock)
        saver.before_saving.append(turns.update_bots)
        comparer = Comparer(settings, game, library, scheduler, clock)
        ballots = self.ballots = Ballots(game, lobby, announcer, scheduler, store.record, clock)
        competition = self.competition
        cup_runner = CupRunner(competition, library, scheduler, challenges, announcer, clock)
        recorder = Recorder(settings, library, clock)
        self._autosaver = Autosaver(game, groups, saver, store, library, announcer, clock)
        self._history = HistoryRecorder(game, store.history, idle, clock)

        reports = self.reports = Reports(game, lobby, store, practice, challenges, competition)
        self.scenes = Scenes(game, store, reports, challenges, comparer, competition, clock)
        self.links = PageLinks(store.record, self.addresses)
        throttle, transfers = LoginThrottle(clock), Transfers(clock)
        parts = (
            *(game, lobby, steering, groups, lineups, grounds, challenges, recorder, reports),
            *(store, library, idle, throttle, self.links, self.addresses),
            *(Coaching(game, steering, clock), ballots, scheduler, competition, cup_runner),
        )
        self._dispatcher = Dispatcher(store.record, saver, transfers, parts)
        limits = (throttle, transfers, HourlyLimits(clock, quotas))
        identities = Identities(
            self._fingerprint, game, lobby, evening, competition, store, saver, announcer
        )
        serving = (lobby, identities, store, announcer, reports, self._dispatcher)
        self.gateway = Gateway(*serving, *limits, idle, metrics, clock)
        ticker = Ticker(game, lobby, announcer, reports, challenges, recorder, clock)
        self.loops: list[Callable[[], Coroutine[None, None, None]]] = [
            partial(ticker.run, idle, metrics),
            partial(self._autosaver.run, settings.autosave_seconds),
            partial(scheduler.run, turns.next_job, practice.next_job),
            *(turns.run, self._history.run, comparer.run, recorder.run, self.gateway.watch),
            *(ballots.run, cup_runner.run),
        ]
        if settings.practice.ladder:
            self.loops.append(partial(rate_saves, scheduler, settings.db))

    async def stop(self, tasks: list[asyncio.Task[Any]]) -> None:
        """Refuse work, end the `tasks` that run the `loops`, and save."""
        self._dispatcher.stopping = True
        await self._wind_down(tasks)
        try:
            await self._save_last()
        finally:
            await asyncio.wait(tasks)

    async def _wind_down(self, tasks: list[asyncio.Task[Any]]) -> None:
        """Let saves and loads that are under way finish, then say goodbye."""
        pending, links = self._dispatcher.pending, self.gateway.links
        with suppress(TimeoutError):
            async with asyncio.timeout(_FINISHING_SECONDS):
                if pending:
                    await asyncio.wait(pending)
                await self._groups.lock.acquire()
        await self.saver.catch_up()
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
        self._announcer.announce("", "stop", "stopped")
        self._history.look(sample=True)
        try:
            async with asyncio.timeout(_LAST_SAVE_SECONDS):
                await self.saver.autosave("when the server stopped")
        except (UserError, TimeoutError) as failure:
            advice = "; ".join(self._rescue(group) for group in self.game.groups if group.bots)
            raise UserError(f"could not save ({str(failure) or 'no answer'}); {advice}") from None

    def _rescue(self, group: Group) -> str:
        bots, squad = [live.bot for live in group.bots], f"the squad {group.name}"
        if group.owner:
            return f"for {squad}, {rescue(bots, group.rewards, squad, private=True)}"
        return rescue(bots, group.rewards, self.store.name)
