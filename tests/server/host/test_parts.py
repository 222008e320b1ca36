"""What takes minutes on a live server, tried on its parts with the clock put forward."""

import asyncio
import os
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from neatrumble_server.arena.tally import COLUMNS, SECONDS
from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.stored import digest_of
from neatrumble_server.host.background.practice_scheduler import PracticeScheduler
from neatrumble_server.host.background.recorder import Recorder
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.evening import Evening
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.praise import give_praise
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.processes import Worker, WorkerLost
from neatrumble_server.host.records import (
    BotMetadata,
    Owner,
    ServerRecord,
    SquadRecord,
    StoredState,
)
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.ticker import Ticker
from neatrumble_server.host.views.reports import Reports
from neatrumble_shared.rules import world_size
from tests.support.bots import bot_with_dials
from tests.support.clock import FakeClock
from tests.support.servers import hello

BOT = blank_bot("Vega", *PRESETS["default"], seed=0)


@pytest.fixture
def parts():
    settings, idle, clock = Settings(), IdleTime(), FakeClock()
    game, library = Game(settings, settings.room(10), seed=0), LibraryClient(settings, idle)
    store = ServerStore(StoredState("main", ServerRecord(), {}, [], {}, []), library, clock)
    lobby, steering = Lobby(game, store, clock), Steering(game, clock)
    scheduler = PracticeScheduler(settings, game, lobby, store.record, idle, Metrics(), clock)
    announcer, evening = Announcer(game, lobby, steering, store, clock), Evening((), store, clock)
    challenges = Challenges(game, lobby, announcer, settings, clock, evening)
    reports = Reports(game, lobby, steering, store, scheduler, challenges)
    recorder = Recorder(settings, challenges, library, clock)
    ticker = Ticker(game, lobby, announcer, reports, challenges, recorder, clock)
    return SimpleNamespace(**locals())


def test_a_usual_game_has_the_usual_world_and_room_for_latecomers(parts):
    arena = parts.game.match.arena
    assert (arena.worlds[0].width, len(arena.asteroids), len(arena.ships)) == (
        world_size(16),
        15,
        64,
    )
    assert arena.asteroids["x"].max() < world_size(16)


def test_a_seat_and_score_are_held_two_minutes_and_a_ghost_half_an_hour(parts):
    ticker, greeting = parts.ticker, hello("Ann")

    def pass_time(seconds):
        parts.clock.advance(seconds)
        for _ in range(60):
            ticker.step()

    participant, _ = parts.lobby.admit(greeting, None, admin=False)
    recording = parts.game.match.recordings[participant.seat]
    pass_time(0)
    parts.game.match.arena.ships[participant.seat].score = 7
    pass_time(119)
    assert parts.lobby.admit(greeting, None, admin=False) == (participant, False)
    assert parts.reports.status().players[0].score == 7
    pass_time(121)
    assert (parts.reports.status().players, parts.game.free_seats) == ([], 64)
    assert parts.lobby.recordings() == [recording]
    pass_time(1801)
    assert parts.lobby.recordings() == []


def test_bots_take_turns_the_steered_first_and_easy_ones_rest(parts):
    meta = [BotMetadata(), BotMetadata(), BotMetadata(), BotMetadata(rest=1800)]
    first, second, third, easy = (parts.game.add_bot(BOT.copy(), each, []) for each in meta)
    scheduler = parts.scheduler

    def trainees(count):
        return [parts.clock.advance(1) or scheduler.next_trainee() for _ in range(count)]

    def crown_champion():
        easy.bot.crown(
            ArchiveEntry(easy.bot.champion.genomes, np.ones(len(COLUMNS)), easy.bot.rewards)
        )

    crown_champion()
    assert trainees(4) == [first, second, third, first]
    parts.steering.steer("id", "Ann", {"kill": 1.0}, first)
    assert trainees(2) == [first, second]
    for value, is_new in ((1.0, True), (-1.0, True), (1.0, False)):
        parts.steering.steer("id", "Ann", {"death": value}, easy)
        assert (trainees(1) == [easy]) == is_new
        crown_champion()
        assert easy not in trainees(6)
    parts.clock.advance(3600)
    assert trainees(12).count(easy) == 1
    parts.store.record.practice = 0
    assert trainees(1) == [None]


def test_each_owner_practises_as_much_as_the_shared_bots_however_they_steer(parts):
    def add(owner, count):
        squad = owner and Squad(SquadRecord(owner, Owner(owner, owner), 0, {}))
        return [parts.game.add_bot(BOT.copy(), BotMetadata(), [], squad) for _ in range(count)]

    shared, anns, bobs = add(None, 6), add("Ann", 2) + add("Ann", 1), add("Bob", 1)
    lessons = Counter()
    for _ in range(18):
        bobs[0].steered = True
        parts.clock.advance(1)
        lessons[parts.scheduler.next_trainee()] += 1
    assert [lessons[live] for live in (*shared, *anns, *bobs)] == [1] * 6 + [2] * 3 + [6]


def test_a_turned_dial_is_urgent_only_for_a_bot_that_has_yet_to_learn_it(parts):
    bots = (BOT.copy(), bot_with_dials(), BOT.copy())
    other, taught, untaught = (parts.game.add_bot(bot, BotMetadata(), []) for bot in bots)
    for live in (taught, untaught):
        parts.steering.steer("id", "Ann", {"speed": 1.0}, live)
    assert parts.reports.pulse().learning_dials == [untaught.name]
    assert [parts.scheduler.next_trainee() for _ in range(2)] == [untaught, untaught]
    make_ready(untaught.bot)
    assert parts.reports.pulse().learning_dials == []
    assert parts.scheduler.next_trainee() is other
    parts.steering.steer("id", "Ann", {"kill": 1.0}, untaught)
    assert parts.scheduler.next_trainee() is untaught


def test_a_dial_is_read_on_one_scale_from_the_bots_that_follow_it(parts):
    _, second = (parts.game.add_bot(bot_with_dials(fire=2.0), BotMetadata(), []) for _ in range(2))
    parts.steering.steer("id", "Ann", {"fire": 0.5}, None)
    parts.steering.steer("id", "Ann", {"fire": -1.0}, second)
    parts.game.match.step(20 * 60)
    status = parts.reports.status()
    shared, own = status.dials["fire"], status.bots[1].dials["fire"]
    assert (shared.usual, shared.asked) == pytest.approx((0.3, 0.65))
    assert shared.measured == pytest.approx(0.65, abs=0.15)
    assert (own.asked, own.measured) == pytest.approx((0, 0), abs=0.02)
    assert status.dials["speed"].asked is status.dials["beacon"].measured is None


def test_praise_and_scolding_say_what_they_did(parts):
    match, live = parts.game.match, parts.game.add_bot(BOT.copy(), BotMetadata(), [])
    [scored], [member] = live.bot.populations, match.runners[live.seat].members
    scored.practice[:, SECONDS] = 8
    assert give_praise(match, live.seat, good=True) == f"genome {member} stays in place 1 of 12"
    scored.live[:] = 0
    said = give_praise(match, live.seat, good=False)
    [heir] = match.runners[live.seat].members
    assert said == f"genome {member} falls from place 1 to 12 of 12, and {heir} takes over"


def test_a_history_keeps_its_beginning_in_bounded_memory():
    history = History()
    for second in range(2000):
        history.sample(BOT, second)
    seconds = [point.seconds for point in history.points]
    assert (seconds[0], seconds[-2:]) == (0, [1998, 1999])
    assert len(seconds) <= 240


async def test_bots_cross_to_a_worker_one_a_tick_and_a_dead_or_hung_worker_is_replaced():
    idle, bots = IdleTime(), [BOT.copy() for _ in range(5)]
    worker = Worker(idle, "os", niceness=0)
    first = await worker.call(os.getpid)
    idle.grant()
    call, ticks = asyncio.create_task(worker.call(list, bots)), 0
    while not call.done():
        await asyncio.sleep(0.02)
        idle.grant()
        ticks += 1
    assert ticks >= 2 * len(bots)
    assert digest_of(call.result()) == digest_of(bots)

    idle.stop_rationing()
    with pytest.raises(WorkerLost, match="no answer"):
        await worker.call(time.sleep, 600, seconds=0.1)
    assert await worker.call(os.getpid) != first
    with pytest.raises(WorkerLost, match="died"):
        await worker.call(os._exit, 1)
