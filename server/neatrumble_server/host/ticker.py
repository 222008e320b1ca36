"""The tick loop. It counts beats of real time, each of which runs `speed` ticks of the arena."""

import asyncio
import time

import numpy as np

from neatrumble_server.host import inspection, reports
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.packing import Frame, pack_events
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.wire import snapshot as wire
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.limits import TICKS_PER_SNAPSHOT

# After a longer stall, such as a laptop's sleep, the game goes on from where it stood.
_MOST_CATCHING_UP = TICK_RATE // 4
_INSPECTION_BEATS = TICK_RATE // 10
_INSPECTION_BYTES = 600  # of each snapshot, given up to pay for them
_NEWS_BEATS = TICK_RATE // 10
_ROSTER_BEATS = TICK_RATE // 2
_SAMPLE_BEATS = 5 * TICK_RATE
_CONTROLS = ("move_x", "move_y", "fire_x", "fire_y", "mine")


class Ticker:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self.beat = 0
        self._last_events = np.empty(0, wire.EVENT)
        self._roster_beat = -_ROSTER_BEATS

    async def run(self) -> None:
        hall = self._hall
        start = time.perf_counter() - self.beat / TICK_RATE
        try:
            while True:
                due = start + (self.beat + 1) / TICK_RATE
                await asyncio.sleep(due - time.perf_counter())
                self.step()
                await asyncio.sleep(0)  # in which the links send
                delay = time.perf_counter() - due
                hall.metrics.tick_delay.observe(delay)
                if (behind := int(delay * TICK_RATE)) > _MOST_CATCHING_UP:
                    self.beat += behind
                    hall.metrics.skipped_ticks.inc(behind)
                hall.slack.grant()
        finally:
            hall.slack.open_up()

    def step(self) -> None:
        hall, match = self._hall, self._hall.game.match
        self.beat += 1
        self._set_controls()
        round_before = match.arena.worlds[0].round_number
        match.step(hall.game.speed)
        if match.arena.worlds[0].round_number != round_before:
            hall.lobby.keep_parked()
        self._send_news()
        self._send_snapshots()
        self._send_inspections()
        self._do_rounds()

    def _set_controls(self) -> None:
        players = [v for v in self._hall.lobby.visitors if v.seat is not None]
        if players:
            seats = np.array([player.seat for player in players])
            columns = np.array([player.inputs.take() for player in players]).T
            for name, column in zip(_CONTROLS, columns, strict=True):
                self._hall.game.match.arena.ships[name][seats] = column

    def _send_snapshots(self) -> None:
        """Clients take turns, so that every tick costs about the same."""
        game = self._hall.game
        events = game.match.take_events()
        people = [visitor for visitor in self._hall.lobby.people if visitor.link]
        if not people:
            self._last_events = self._last_events[:0]
            return
        earlier, self._last_events = self._last_events, pack_events(events)
        served = [v for v in people if (self.beat + (v.seat or 0)) % TICKS_PER_SNAPSHOT == 0]
        if not served:
            return
        both = np.frombuffer(earlier.tobytes() + self._last_events.tobytes(), wire.EVENT)
        frame = Frame(game.match, self.beat, game.speed, both)
        for visitor in served:
            reserved = _INSPECTION_BYTES if visitor.inspecting else 0
            data = frame.snapshot(visitor.seat, visitor.inputs.ack, visitor.look, reserved)
            assert visitor.link is not None
            visitor.link.offer_snapshot(data)

    def _send_inspections(self) -> None:
        game = self._hall.game
        for turn, visitor in enumerate(self._hall.lobby.visitors, start=self.beat):
            if visitor.inspecting and visitor.link and turn % _INSPECTION_BEATS == 0:
                for resident in game.residents:
                    if resident.name == visitor.inspecting:
                        for message in inspection.updates(game.match, resident, visitor.shown):
                            visitor.link.send_bytes(encode(message))

    def _send_news(self) -> None:
        hall = self._hall
        if hall.roster_changed and self.beat - self._roster_beat >= _ROSTER_BEATS:
            hall.roster_changed, self._roster_beat = False, self.beat
            hall.broadcast(reports.roster(hall))
        elif self.beat % _NEWS_BEATS == 1:
            hall.log_moves()
            if hall.sliders_changed:
                hall.sliders_changed = False
                hall.broadcast(reports.sliders(hall))
        elif self.beat % TICK_RATE == 3 and hall.lobby.people:
            hall.broadcast(reports.pulse(hall))

    def _do_rounds(self) -> None:
        hall = self._hall
        for resident in hall.game.residents:
            if (self.beat - 1 - 2 * resident.seat) % _SAMPLE_BEATS == 0 and hall.game.speed:
                resident.history.sample(resident.bot, hall.seconds)
        if self.beat % TICK_RATE == TICK_RATE // 2:
            hero = hall.lobby.hero
            for visitor in hall.lobby.sweep():
                hall.see_off(visitor, "did not come back")
            hall.roster_changed |= hero is not hall.lobby.hero
