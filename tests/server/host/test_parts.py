"""What takes minutes on a live server, tried on its parts with the clock put forward."""

import asyncio
import os
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.archive import Champion
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.processes import Worker, WorkerLost
from neatrumble_server.host.records import Author, BotMetadata, GroupRecord, Owner
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import world_size
from tests.support.bots import skilled_bot
from tests.support.hosts import Host
from tests.support.saves import digest_of

BOT = blank_bot("Vega", *PRESETS["default"], seed=0)


@pytest.fixture
def parts(tmp_path):
    """Of an empty host, whose loops do not run until the test waits."""
    with Host(tmp_path, bots=0) as server:
        host, game = server.parts, server.parts.game

        def add_bot(bot, meta=None, group=game.shared):
            return game.exchange(group, [], [(bot, meta or BotMetadata())], [])[0]

        def steer(changes, target=None):
            ann = Author("Ann", "id", False)
            Steering(game, host.clock).steer(game.shared, target, ann, changes)

        reports, clock = host.reports, SimpleNamespace(advance=server.loop.jump)
        scheduler, challenges = reports._practice, reports._challenges
        yield SimpleNamespace(lobby=host.lobby, store=host.store, **locals())


def new_squad(name):
    return Group(GroupRecord(name, dict(DEFAULT_REWARDS), name, Owner(name, name)))


def test_a_usual_game_has_the_usual_world_and_room_for_latecomers(parts):
    arena = parts.game.match.arena
    assert (arena.worlds[0].width, len(arena.asteroids), len(arena.ships)) == (
        world_size(16),
        15,
        64,
    )
    assert arena.asteroids["x"].max() < world_size(16)


def test_a_seat_and_score_are_held_two_minutes_and_a_ghost_half_an_hour(parts):
    def pass_time(seconds):
        parts.clock.advance(seconds)
        parts.server.wait(1.1)

    parts.store.record.practice = 0
    parts.server.join("Ann").lose_connection()
    [participant] = parts.lobby.people
    recording = parts.game.match.recordings[participant.seat]
    parts.game.match.arena.ships[participant.seat].score = 7
    pass_time(115)
    parts.server.join("Ann").lose_connection()
    assert parts.lobby.people == [participant] and parts.reports.status().players[0].score == 7
    pass_time(121)
    assert (parts.reports.status().players, parts.game.free_seats) == ([], 64)
    assert parts.lobby.recordings() == [recording]
    pass_time(1801)
    assert parts.lobby.recordings() == []


def test_bots_take_turns_the_steered_first_and_easy_ones_rest(parts):
    meta = [BotMetadata(), BotMetadata(), BotMetadata(), BotMetadata(rest=1800)]
    first, second, third, easy = (parts.add_bot(BOT.copy(), each) for each in meta)
    scheduler = parts.scheduler

    def trainees(count):
        return [parts.clock.advance(1) or scheduler.next_trainee() for _ in range(count)]

    def settle():
        tally = np.ones(len(COLUMNS))
        easy.bot.crown(Champion(easy.bot.champion_genomes, tally, easy.bot.rewards, 99.0))

    settle()
    assert trainees(4) == [first, second, third, first]
    parts.steer({"kill": 1.0}, first)
    assert trainees(2) == [first, second]
    for value, is_new in ((1.0, True), (-1.0, True), (1.0, False)):
        parts.steer({"death": value}, easy)
        assert (trainees(1) == [easy]) == is_new
        settle()
        assert easy not in trainees(6)
    parts.clock.advance(3600)
    assert easy in trainees(4)
    parts.store.record.practice = 0
    assert trainees(1) == [None]


def test_each_owner_practises_as_much_as_the_shared_bots_however_they_steer(parts):
    def add(owner, count):
        squad = new_squad(owner) if owner else parts.game.shared
        return [parts.add_bot(BOT.copy(), None, squad) for _ in range(count)]

    shared, anns, bobs = add(None, 6), add("Ann", 2) + add("Ann", 1), add("Bob", 1)
    lessons = Counter()
    for _ in range(18):
        bobs[0].steered = True
        parts.clock.advance(1)
        lessons[parts.scheduler.next_trainee()] += 1
    assert [lessons[live] for live in (*shared, *anns, *bobs)] == [1] * 6 + [2] * 3 + [6]


def test_a_dial_is_read_on_one_scale_from_the_bots_that_follow_it(parts):
    _, second = (parts.add_bot(skilled_bot()) for _ in range(2))
    parts.steer({"fire": 0.5}, None)
    parts.steer({"fire": -1.0}, second)
    parts.game.match.step(20 * 60)
    status = parts.reports.status()
    shared, own = status.dials["fire"], status.bots[1].dials["fire"]
    assert shared.asked == pytest.approx((shared.usual + 1) / 2)
    assert shared.measured == pytest.approx(shared.asked, abs=0.15)
    assert (own.asked, own.measured) == pytest.approx((0, 0), abs=0.02)
    assert status.dials["speed"].asked is status.dials["beacon"].measured is None


def test_a_history_keeps_its_beginning_in_bounded_memory():
    history = History()
    for second in range(2000):
        history.sample(BOT, [], second)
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
