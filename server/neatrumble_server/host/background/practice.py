"""Whose lesson is next, and giving it. The ladder climbs between lessons."""

import asyncio
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from neatrumble_server.host.background.scheduler import (
    Job,
    Scheduler,
    practice_workers,
    report_failure,
)
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import LiveBot
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.processes import Worker
from neatrumble_server.host.records import ServerRecord
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.worker import practice_jobs
from neatrumble_server.training.environments import environment_of
from neatrumble_server.training.lessons import is_settling
from neatrumble_server.training.practice import absorb, assign, shares_practice

_LADDER_SHARE = 0.2  # of one worker's time, while there are saves to rate
_LADDER_FIRST_SECONDS, _LADDER_IDLE_SECONDS = 2.0, 20.0


def _party(live: LiveBot) -> str | None:
    return live.group.owner.id if live.group.owner else None


async def rate_saves(scheduler: Scheduler, db: str | None) -> None:
    rest = _LADDER_FIRST_SECONDS
    while True:
        await asyncio.sleep(rest)
        try:
            seconds = await scheduler.call(practice_jobs.climb, db)
        except Exception as failure:
            report_failure("Rating the saves", failure)
            seconds = None
        rest = _LADDER_IDLE_SECONDS if seconds is None else seconds * (1 / _LADDER_SHARE - 1)


@dataclass
class Practice:
    _settings: Settings
    _game: Game
    _lobby: Lobby
    _record: ServerRecord
    _idle: IdleTime
    _metrics: Metrics
    _clock: Clock

    def __post_init__(self) -> None:
        self.practising: list[LiveBot] = []
        self._turns: list[str | None] = []  # parties, the longest waiting first
        self._given: list[tuple[float, float]] = []  # when recent lessons began, and their seconds
        self._last_lesson: WeakKeyDictionary[LiveBot, float] = WeakKeyDictionary()
        self._resting_since: WeakKeyDictionary[LiveBot, float] = WeakKeyDictionary()

    def next_job(self) -> Job | None:
        """Below a share of 1, each lesson is followed by a rest in which its place stays empty."""
        now, share = self._clock.monotonic(), self._record.practice
        self._given = [(began, took) for began, took in self._given if (now - began) * share < took]
        if len(self._given) + len(self.practising) >= practice_workers(self._settings):
            return None
        if trainee := self.next_trainee():
            self.practising.append(trainee)
            return partial(self._take_turn, trainee)
        return None

    def next_trainee(self) -> LiveBot | None:
        """The shared bots take turns with each owner of squads, however many bots they have.

        Among these it is one whose sliders have moved, or else the longest waiting.
        """
        if self._record.practice == 0 or self._game.speed == 0:
            return None
        ready = [
            live
            for live in self._game.all_bots
            if live.bot.recipe.practises
            and not live.at_ground
            and live not in self.practising
            and (self._rested(live) or is_settling(live.bot) or not live.bot.archive)
        ]
        if not ready:
            return None
        ready = self._whose_turn(ready)
        urgent = [live for live in ready if live.steered]
        trainee = min(urgent or ready, key=lambda live: self._last_lesson.get(live, 0))
        self._last_lesson[trainee] = self._clock.monotonic()
        trainee.steered = False
        return trainee

    def _whose_turn(self, ready: list[LiveBot]) -> list[LiveBot]:
        waiting = dict.fromkeys(map(_party, ready))
        self._turns = [
            *filter(self._is_here, self._turns),
            *(p for p in waiting if p not in self._turns),
        ]
        party = next(party for party in self._turns if party in waiting)
        self._turns.remove(party)
        self._turns.append(party)
        return [live for live in ready if _party(live) == party]

    def _is_here(self, party: str | None) -> bool:
        return party is None or any(squad.is_owned_by(party) for squad in self._game.squads)

    def _rested(self, live: LiveBot) -> bool:
        """An easy bot's skills rest between lessons. Its tactics may still answer its sliders."""
        now, rest = self._clock.monotonic(), live.meta.rest
        since = self._resting_since.setdefault(live, now)
        return not self._settings.practice.pace_levels or now >= since + rest

    async def _take_turn(self, trainee: LiveBot, worker: Worker) -> None:
        began = self._clock.monotonic()
        try:
            await self._idle.turn()
            if trainee in self._game.all_bots:
                await self._give_lesson(worker, trainee)
        finally:
            self.practising.remove(trainee)
            self._given.append((began, self._clock.monotonic() - began))

    async def _give_lesson(self, worker: Worker, trainee: LiveBot) -> None:
        assignment = assign(
            trainee.bot,
            self._lobby.recordings(),
            self._settings.practice.lesson_arena_hours,
            environment_of(self._game.match, trainee.seat),
            frozen=not self._rested(trainee),
        )
        sent = trainee.bot
        report = await worker.call(practice_jobs.practise, assignment)
        await self._idle.turn()
        if trainee.at_ground or trainee.bot is not sent:
            return
        if trainee not in self._game.all_bots or self._record.practice == 0:
            return
        kin = [
            live
            for live in self._game.all_bots
            if live.meta.rest == trainee.meta.rest
            and not live.at_ground
            and shares_practice(live.bot, sent)
        ]
        absorb(sent, assignment, report, [live.bot for live in kin])
        if not assignment.frozen and not is_settling(assignment.bot):
            self._resting_since.update(dict.fromkeys([trainee, *kin], self._clock.monotonic()))
        self._metrics.lessons.inc()
