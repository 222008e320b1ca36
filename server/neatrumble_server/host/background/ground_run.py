"""One ground's turn in a worker: driving its learner by the clock, and updating the live bot."""

import asyncio
import math
from dataclasses import dataclass

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.ground import Ground
from neatrumble_server.host.game.grounds import Grounds
from neatrumble_server.host.game.saver import Saver
from neatrumble_server.host.processes import Worker
from neatrumble_server.host.worker import ground_jobs
from neatrumble_server.host.worker.ground_jobs import Orders, Report, TraineeLost
from neatrumble_shared.courses import Course
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import DT
from neatrumble_shared.wire.flights import TICKS_PER_FRAME
from neatrumble_shared.wire.messages import Ranked

_FRAME_SECONDS = TICKS_PER_FRAME * DT
_MOST_CATCHING_UP = 0.25
_RANKING_SECONDS = 0.19
_UPDATE_SECONDS = 10.0


@dataclass(eq=False)
class GroundRun:
    ground: Ground
    worker: Worker
    _game: Game
    _grounds: Grounds
    _announcer: Announcer
    _saver: Saver
    _clock: Clock

    def __post_init__(self) -> None:
        self.over = False  # the worker is wanted back
        self.began = math.inf  # when it last set off, which getting ready does not count toward
        self._bot = self.ground.bot  # as this run last knew it
        self._course: Course | None = None  # as the worker has it
        self._learned, self._updating = False, asyncio.Lock()
        self._updated_at = self._ranked_at = self._clock.monotonic()
        self._shown_to: object = None

    @property
    def _current(self) -> bool:
        return self.ground.live.bot is self._bot and self._grounds.is_intact(self.ground)

    async def run(self) -> None:
        await self.worker.call(ground_jobs.begin, self._bot, self._game.seed())
        due = self._clock.monotonic()
        while self._current and not self.over:
            await self._advance()
            now = self._clock.monotonic()
            if not self.ground.running or now - self._updated_at > _UPDATE_SECONDS:
                await self.update_bot()
            due = max(due + _FRAME_SECONDS, now - _MOST_CATCHING_UP)
            await asyncio.sleep(due - self._clock.monotonic())
        await self.update_bot()

    async def update_bot(self) -> None:
        """Give the live bot all that has been learned so far. The run goes on."""
        async with self._updating:
            learned, self._learned, self._updated_at = self._learned, False, self._clock.monotonic()
            if not (learned and self._current):
                return
            trained = await self.worker.call(ground_jobs.result)
            if self._current:
                ground, bot = self.ground, clone_bot(trained, self._bot.name, self._game.seed())
                bot.steer(self._bot.rewards)
                bot.set_advice(self._bot.advice)
                bot.teachers = self._bot.teachers
                bot.draft, bot.hall_of_fame = self._bot.draft, self._bot.hall_of_fame
                self._game.update_bot(ground.live, bot)
                self._bot = ground.bot = bot
                ground.live.meta.edit()
                if not ground.running:
                    ground.group.revision += 1

    async def _advance(self) -> None:
        ground, visits = self.ground, self._grounds.visitors(self.ground)
        course, version, pace = ground.course, ground.version, ground.pace
        shown_to = [(visit, visit.picked) for visit in visits.values()]
        changed = course is not self._course
        if not ground.running:
            self.began = self._clock.monotonic()
            if ground.trouble or not (changed or ground.judgements or shown_to != self._shown_to):
                return
        drawn = any(not user.console for user in visits)
        if pace == "watch" and not drawn:
            pace = "fast"
        picked = {visit.picked for visit in visits.values() if visit.picked is not None}
        new = {v.picked for v in visits.values() if v.picked is not None and not v.has_network}
        orders = Orders(course if changed else None, ground.judgements, pace, picked, new, drawn)
        ground.judgements, self._shown_to, asked = [], shown_to, self._clock.monotonic()
        try:
            report = await self.worker.call(ground_jobs.advance, orders, small=True)
        except TraineeLost:
            raise
        except UserError as fault:
            if ground.course is course:
                ground.trouble = str(fault)
                self._grounds.set_pace(ground, "stop")
            return
        self._course, self.began = course, min(self.began, self._clock.monotonic())
        self._learned |= pace != "stop" or bool(orders.judgements)
        if version == ground.version:
            took = {"stop": 0.0, "watch": _FRAME_SECONDS, "fast": self._clock.monotonic() - asked}
            await self._take(report, took[pace], urgent=changed or pace != "watch")

    async def _take(self, report: Report, seconds: float, *, urgent: bool) -> None:
        ground, now = self.ground, self._clock.monotonic()
        before, passes = ground.progress, report.passed and seconds > 0 and not ground.celebrated
        if passes:
            await self.update_bot()
            ground.group.revision += 1
            await self._saver.confirm()  # whoever hears of it may switch the server off
        if ground.progress is not before or not self._current:
            return
        born = _members(report.ranking) != _members(ground.ranking)
        ground.take(report, seconds)
        if urgent or born or now - self._ranked_at > _RANKING_SECONDS:
            self._ranked_at = now
            self._grounds.send_standing(ground)
        if report.picture:
            self._grounds.send(ground, report.picture)
        self._send_networks(report)
        if passes:
            self._celebrate()

    def _send_networks(self, report: Report) -> None:
        for user, visit in self._grounds.visitors(self.ground).items():
            if visit.picked is None or user.link is None or not self.ground.group.trains(user.id):
                continue
            if not visit.has_network and visit.picked in report.networks:
                visit.has_network = True
                user.link.send(report.networks[visit.picked])
            if visit.has_network and visit.picked in report.thoughts:
                user.link.send(report.thoughts[visit.picked])

    def _celebrate(self) -> None:
        """Whoever is here sees the result at real time. With nobody here, the work is done."""
        ground = self.ground
        ground.celebrated = True
        self._announcer.announce("", "course", f"saw {ground.name} pass {ground.course.name}")
        if ground.running:
            watched = any(not user.console for user in self._grounds.visitors(ground))
            self._grounds.set_pace(ground, "watch" if watched else "stop")


def _members(ranking: list[Ranked]) -> set[int]:
    return {ranked.member for ranked in ranking}
