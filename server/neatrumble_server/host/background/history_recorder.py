"""Sampling every curve of strength for the stored history."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game import subjects
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.storage.history_queue import HistoryQueue
from neatrumble_server.library.history import Renaming, Sample

_LOOK_SECONDS = 1.0
_SAMPLE_SECONDS = 60.0


class _Known(NamedTuple):
    subject: str
    name: str
    body: object  # something of it that a new name leaves as it is


@dataclass
class HistoryRecorder:
    _game: Game
    _queue: HistoryQueue
    _idle: IdleTime
    _clock: Clock
    _due: float = 0.0
    _known: dict[object, _Known] = field(default_factory=dict)  # by line-up and seat, or by squad

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            await self._idle.turn()
            self.look()

    def look(self, *, sample: bool = False) -> None:
        """Take a sample when one is due, or a new curve begins."""
        if self._game.reserved is not None:
            return  # half of a line-up is seated
        self._follow_names()
        before, self._queue.strengths = self._queue.strengths, subjects.strengths(self._game)
        now, strengths = self._clock.monotonic(), self._queue.strengths
        if strengths and (sample or now >= self._due or strengths.keys() - before.keys()):
            self._due = now + _SAMPLE_SECONDS
            self._queue.waiting.append(Sample(self._clock.wall(), strengths))

    def _follow_names(self) -> None:
        """A bot that is renamed, adopted or given back keeps its curve, as does a renamed squad."""
        game, before = self._game, self._known
        self._known = {
            (game.lineup, live.seat): _Known(
                subjects.bot_subject(game, live), live.name, live.history
            )
            for live in game.all_bots
        }
        for squad in game.squads:
            self._known[squad] = _Known(subjects.group_subject(game, squad), squad.name, squad)
        for place, now in self._known.items():
            was = before.get(place, now)
            if was.subject != now.subject and (was.body is now.body or was.name == now.name):
                self._queue.waiting.append(Renaming(was.subject, now.subject))
