"""The tick loop. It counts beats of real time, each of which runs `speed` ticks of the arena."""

import asyncio
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from neatrumble_server.host.background.recorder import Recorder
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.census import Census
from neatrumble_server.host.game.challenge import Challenge
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.game.matcher import Matcher
from neatrumble_server.host.game.teams import align_teams, balance
from neatrumble_server.host.game.world_fitter import WorldFitter
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.views import inspection
from neatrumble_server.host.views.reports import Reports
from neatrumble_server.host.views.snapshots import SnapshotFeed
from neatrumble_server.host.views.squads import TrainerFeed
from neatrumble_server.packing import Frame, pack_events
from neatrumble_shared.maps import Map
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.limits import TICKS_PER_SNAPSHOT
from neatrumble_shared.wire.messages import ChallengeFrame

# After a longer stall, such as a laptop's sleep, the game goes on from where it stood.
_MOST_CATCHING_UP = TICK_RATE // 4
_INSPECTION_BEATS = TICK_RATE // 10
_NEWS_BEATS = TICK_RATE // 10
_ROSTER_BEATS = TICK_RATE // 2
_PULSES_A_BEAT = 4  # to a whole crowd at once, they would make a tick late
_SAMPLE_BEATS = 5 * TICK_RATE
_CONTROLS = ("move_x", "move_y", "fire_x", "fire_y", "mine")


@dataclass
class Ticker:
    _game: Game
    _lobby: Lobby
    _announcer: Announcer
    _reports: Reports
    _challenges: Challenges
    _recorder: Recorder
    _clock: Clock

    def __post_init__(self) -> None:
        self.beat, self._roster_beat = 0, -_ROSTER_BEATS
        self._round = 0
        self._snapshots = SnapshotFeed()
        self._pulse = b""
        self._pulse_due: list[Participant] = []
        self._fitter, self._told_world = WorldFitter(self._game, self._clock), self._world()
        self._roster = self._reports.roster()
        self._challenge_news = self._reports.challenge_news()
        self._matcher = Matcher(self._game, self._lobby)
        self._census = Census(self._announcer)
        self._trainers = TrainerFeed(self._game, self._lobby)

    async def run(self, idle: IdleTime, metrics: Metrics) -> None:
        start = self._clock.monotonic() - self.beat / TICK_RATE
        try:
            while True:
                due = start + (self.beat + 1) / TICK_RATE
                await asyncio.sleep(due - self._clock.monotonic())
                self.step()
                await asyncio.sleep(0)  # in which the links send
                delay = self._clock.monotonic() - due
                metrics.tick_delay.observe(delay)
                if (behind := int(delay * TICK_RATE)) > _MOST_CATCHING_UP:
                    self.beat += behind
                    metrics.skipped_ticks.inc(behind)
                idle.grant()
        finally:
            idle.stop_rationing()

    def step(self) -> None:
        match = self._game.match
        self.beat += 1
        self._set_controls()
        if self._announcer.roster_changed and self._game.squads:
            align_teams(self._game, self._lobby.people)
        self._challenges.step()
        # However fast the game runs, people get their time to read.
        match.step(self._game.speed if match.fighting else min(self._game.speed, 1))
        if self._round != (number := match.arena.worlds[0].round_number):
            self._round = number
            self._announcer.roster_changed |= balance(
                self._game, self._lobby.people, new_round=True
            )
        events = match.take_events()
        self._matcher.step(self.beat, events)
        self._send_news()
        people = [user for user in self._lobby.people if user.away != "challenge"]
        if frame := self._snapshots.send(people, match.arena, self.beat, self._game.speed, events):
            self._recorder.add_game(self._roster, frame)
        if challenge := self._challenges.playing:
            self._show_challenge(challenge)
        self._send_inspections()
        self._send_own_squads()
        self._do_periodic_work()

    def _set_controls(self) -> None:
        players = [v for v in self._lobby.participants if v.seat is not None]
        if players:
            seats = np.array([player.seat for player in players])
            columns = np.array([player.inputs.take() for player in players]).T
            for name, column in zip(_CONTROLS, columns, strict=True):
                self._game.match.arena.ships[name][seats] = column

    def _show_challenge(self, challenge: Challenge) -> None:
        """All who watch get the same frame, which is encoded once."""
        if self.beat % TICKS_PER_SNAPSHOT != 1:  # the game's own replay takes the other beats
            return
        match, news = challenge.match, self._challenge_news
        events = pack_events(match.take_events())
        snapshot = Frame(match.arena, self.beat, self._game.speed, events).whole()
        assert news.stage is not None
        self._recorder.add_challenge(challenge, news.stage, snapshot)
        data = encode(ChallengeFrame(news.serial, snapshot))
        for user in self._challenges.audience:
            if user.link:
                user.link.offer_snapshot(data)

    def _send_inspections(self) -> None:
        game = self._game
        for turn, user in enumerate(self._lobby.participants, start=self.beat):
            if user.inspecting and user.link and turn % _INSPECTION_BEATS == 0:
                for live in game.all_bots:
                    if live.name == user.inspecting and live.group.trains(user.id):
                        for message in inspection.updates(game.match, live, user.shown):
                            user.link.send(message)

    def _world(self) -> tuple[Map, int]:
        return self._game.match.scenario.map, self._game.match.room

    def _send_own_squads(self) -> None:
        changed = self._announcer.squads_changed and self.beat % _NEWS_BEATS == 2
        if changed or self.beat % TICK_RATE == 2:
            self._announcer.squads_changed = False
            self._trainers.refresh()
        self._trainers.send_next()

    def _send_news(self) -> None:
        if self._challenges.changed:
            news = self._challenge_news = self._reports.challenge_news(watching=True)
            told = {True: encode(news), False: encode(replace(news, stage=None))}
            self._challenges.changed = False
            for user in self._lobby.people:
                if user.link:
                    user.link.send_bytes(told[user.away == "challenge"])
        due = self._announcer.roster_changed and self.beat - self._roster_beat >= _ROSTER_BEATS
        # Another world cannot wait: the next snapshot is of it.
        if due or self._world() != self._told_world:
            self._told_world = self._world()
            self._announcer.roster_changed, self._roster_beat = False, self.beat
            self._roster = self._reports.roster()
            self._announcer.broadcast(self._roster)
        elif self.beat % _NEWS_BEATS == 1:
            self._announcer.log_moves()
            if self._announcer.sliders_changed:
                self._announcer.sliders_changed = False
                self._announcer.broadcast(self._reports.sliders())
        elif self.beat % TICK_RATE == 3 and self._lobby.people:
            self._pulse, self._pulse_due = encode(self._reports.pulse()), self._lobby.people
        self._send_pulses()

    def _send_pulses(self) -> None:
        for user in self._pulse_due[:_PULSES_A_BEAT]:
            if user.link:
                user.link.send_bytes(self._pulse)
        del self._pulse_due[:_PULSES_A_BEAT]

    def _do_periodic_work(self) -> None:
        for live in self._game.all_bots:
            if (self.beat - 1 - 2 * live.seat) % _SAMPLE_BEATS == 0 and self._game.speed:
                live.count_species()
                live.history.sample(live.bot, live.species.values(), self._clock.monotonic())
                if live is live.group.bots[-1]:
                    self._census.take(live.group)
        if self.beat % TICK_RATE == TICK_RATE // 2:
            self._fitter.fit()
            hero = self._lobby.hero
            for user in self._lobby.sweep():
                self._lobby.remove(user)
                self._announcer.presence(user, "did not come back")
            self._announcer.roster_changed |= hero is not self._lobby.hero
            self._announcer.roster_changed |= balance(self._game, self._lobby.people)
