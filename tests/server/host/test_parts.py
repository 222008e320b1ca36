"""What takes minutes on a live server, tried on its parts with the clock put forward."""

import asyncio
import os
import time

import numpy as np
import pytest

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.stored import digest_of
from neatrumble_server.host.background.practice_scheduler import PracticeScheduler
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.processes import Worker, WorkerLost
from neatrumble_server.host.records import BotMetadata, ServerRecord, StoredState
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.ticker import Ticker
from neatrumble_server.host.views import reports
from neatrumble_server.training.titles import crown
from neatrumble_shared.rules import world_size
from tests.support.servers import hello

BOT = blank_bot("Vega", *PRESETS["default"], seed=0)


@pytest.fixture
def hall():
    settings, idle = Settings(), IdleTime()
    game, library = Game(settings, settings.room(10), seed=0), LibraryClient(settings, idle)
    store = ServerStore(StoredState(ServerRecord(), {}, [], {}, []), library)
    lobby = Lobby(game, store)
    return Hall(settings, game, lobby, Steering(game), store, library, idle, Metrics())


@pytest.fixture
def wait(monkeypatch):
    now = [time.monotonic() + 1]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


def test_a_usual_game_has_the_usual_world_and_room_for_latecomers(hall):
    arena = hall.game.match.arena
    assert (arena.worlds[0].width, len(arena.asteroids), len(arena.ships)) == (
        world_size(16),
        15,
        64,
    )
    assert arena.asteroids["x"].max() < world_size(16)


def test_a_seat_and_score_are_held_two_minutes_and_a_ghost_half_an_hour(hall, wait):
    ticker, greeting = Ticker(hall), hello("Ann")

    def pass_time(seconds):
        wait(seconds)
        for _ in range(60):
            ticker.step()

    participant, _ = hall.lobby.admit(greeting, None, admin=False)
    pass_time(0)
    hall.game.match.arena.ships[participant.seat].score = 7
    pass_time(119)
    assert hall.lobby.admit(greeting, None, admin=False) == (participant, False)
    assert reports.status(hall).players[0].score == 7
    pass_time(121)
    assert (reports.status(hall).players, hall.game.free_seats) == ([], 64)
    [recording] = hall.lobby.recordings()
    assert len(recording.samples()) > 0
    pass_time(1801)
    assert hall.lobby.recordings() == []


def test_bots_take_turns_the_steered_first_and_easy_ones_rest(hall, wait):
    meta = [BotMetadata(), BotMetadata(), BotMetadata(), BotMetadata(rest=1800)]
    first, second, third, easy = (hall.game.add_bot(BOT.copy(), each, []) for each in meta)
    scheduler = PracticeScheduler(hall)

    def trainees(count):
        return [wait(1) or scheduler.next_trainee() for _ in range(count)]

    def crown_champion():
        crown(
            easy.bot,
            ArchiveEntry(easy.bot.champion.genomes, np.ones(len(COLUMNS)), easy.bot.rewards),
        )

    crown_champion()
    assert trainees(4) == [first, second, third, first]
    hall.steering.steer("id", "Ann", {"speed": 1.0}, first)
    assert trainees(2) == [first, second]
    for value, is_new in ((1.0, True), (-1.0, True), (1.0, False)):
        hall.steering.steer("id", "Ann", {"speed": value}, easy)
        assert (trainees(1) == [easy]) == is_new
        crown_champion()
        assert easy not in trainees(6)
    wait(3600)
    assert trainees(12).count(easy) == 1
    hall.store.record.practice = 0
    assert trainees(1) == [None]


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

    idle.open_up()
    with pytest.raises(WorkerLost, match="no answer"):
        await worker.call(time.sleep, 600, seconds=0.1)
    assert await worker.call(os.getpid) != first
    with pytest.raises(WorkerLost, match="died"):
        await worker.call(os._exit, 1)
