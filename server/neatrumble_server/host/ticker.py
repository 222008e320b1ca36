"""The tick loop. It counts beats of real time, each of which runs `speed` ticks of the arena."""

import asyncio
import time

import numpy as np

from neatrumble_server.host.hall import Hall
from neatrumble_server.host.views import inspection, reports
from neatrumble_server.host.views.packing import Frame, pack_events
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
                hall.idle.grant()
        finally:
            hall.idle.open_up()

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
        self._do_periodic_work()

    def _set_controls(self) -> None:
        players = [v for v in self._hall.lobby.participants if v.seat is not None]
        if players:
            seats = np.array([player.seat for player in players])
            columns = np.array([player.inputs.take() for player in players]).T
            for name, column in zip(_CONTROLS, columns, strict=True):
                self._hall.game.match.arena.ships[name][seats] = column

    def _send_snapshots(self) -> None:
        """Clients take turns, so that every tick costs about the same."""
        game = self._hall.game
        events = game.match.take_events()
        people = [participant for participant in self._hall.lobby.people if participant.link]
        if not people:
            self._last_events = self._last_events[:0]
            return
        earlier, self._last_events = self._last_events, pack_events(events)
        served = [v for v in people if (self.beat + (v.seat or 0)) % TICKS_PER_SNAPSHOT == 0]
        if not served:
            return
        both = np.frombuffer(earlier.tobytes() + self._last_events.tobytes(), wire.EVENT)
        frame = Frame(game.match, self.beat, game.speed, both)
        for participant in served:
            reserved = _INSPECTION_BYTES if participant.inspecting else 0
            data = frame.snapshot(
                participant.seat, participant.inputs.ack, participant.look, reserved
            )
            assert participant.link is not None
            participant.link.offer_snapshot(data)

    def _send_inspections(self) -> None:
        game = self._hall.game
        for turn, participant in enumerate(self._hall.lobby.participants, start=self.beat):
            if participant.inspecting and participant.link and turn % _INSPECTION_BEATS == 0:
                for live in game.bots:
                    if live.name == participant.inspecting:
                        for message in inspection.updates(game.match, live, participant.shown):
                            participant.link.send_bytes(encode(message))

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

    def _do_periodic_work(self) -> None:
        hall = self._hall
        for live in hall.game.bots:
            if (self.beat - 1 - 2 * live.seat) % _SAMPLE_BEATS == 0 and hall.game.speed:
                live.history.sample(live.bot, hall.seconds)
        if self.beat % TICK_RATE == TICK_RATE // 2:
            hero = hall.lobby.hero
            for participant in hall.lobby.sweep():
                hall.see_off(participant, "did not come back")
            hall.roster_changed |= hero is not hall.lobby.hero
