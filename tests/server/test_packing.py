import math

import numpy as np
import pytest

from neatrumble_server.arena.seating import set_controls
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.packing import SNAPSHOT_BYTES, Frame, pack_events
from neatrumble_shared.controls import Controls
from neatrumble_shared.events import KILLED, ROUND_WON
from neatrumble_shared.wire import snapshot as wire
from neatrumble_shared.wire.codec import decode_server
from neatrumble_shared.wire.requests import Look


@pytest.fixture(scope="module")
def battle():
    match = Match(64, seed=3)
    seats = [match.add_person() for _ in range(64)]
    for _ in range(100):
        for seat in seats:
            set_controls(
                match.arena, seat, Controls(0.5, 0.2, math.cos(seat), math.sin(seat), True)
            )
        match.step(4)
    return match, Frame(match.arena, 1, 1, pack_events(match.take_events()))


def test_ships_arrive_to_a_fraction_of_a_pixel_and_ones_own_exactly(battle):
    match, frame = battle
    snapshot = decode_server(frame.snapshot(5, 77, Look()))
    sent, true = wire.unpack(snapshot).ships, match.arena.ships
    for name, error in (("x", 0.07), ("y", 0.07), ("vx", 4.01), ("alive", 0), ("score", 0)):
        assert np.abs(sent[name] * 1.0 - true[name]).max() <= error
    assert np.abs(np.cos(sent["heading"]) - true["hx"]).max() < 0.02
    assert np.abs(np.sin(sent["heading"]) - true["hy"]).max() < 0.02
    assert np.abs(sent["shield"] * 100 - true["shield"]).max() < 0.5
    assert snapshot.own.ack == 77
    assert snapshot.own.motion[:3] == (true[5].x, true[5].y, true[5].vx)


@pytest.mark.parametrize("look", [Look(), Look(20_000, 20_000), Look(whole=True), Look(follow=200)])
def test_no_view_of_a_full_arena_goes_over_the_budget(battle, look):
    match, frame = battle
    assert match.arena.worlds[0].shots > 300
    assert max(len(frame.snapshot(seat, 2**40, look)) for seat in range(64)) <= SNAPSHOT_BYTES
    assert SNAPSHOT_BYTES * 30 < 90_000


def test_a_client_gets_all_the_shots_on_its_screen_and_none_from_afar(battle):
    match, frame = battle
    shots = match.arena.shots[: match.arena.worlds[0].shots]
    for seat in range(0, 64, 7):
        ship = match.arena.ships[seat]
        sent = wire.unpack(decode_server(frame.snapshot(None, 0, Look(1280, 720, seat)))).shots
        on_screen = (abs(shots["x"] - ship.x) < 640) & (abs(shots["y"] - ship.y) < 360)
        assert set(shots["serial"][on_screen] % 65536) <= set(sent["serial"])
        assert (abs(sent["x"] - ship.x) < 900).all()


def test_kills_are_told_however_far_away(battle):
    match, _ = battle
    events = np.zeros(500, wire.EVENT)
    events["kind"][[10, 20]] = KILLED, ROUND_WON
    sent = decode_server(Frame(match.arena, 1, 1, events).snapshot(0, 0, Look(100, 100)))
    assert wire.unpack(sent).events["kind"].tolist() == [KILLED, ROUND_WON]


@pytest.mark.parametrize("wrap", [2**31, 2**32, 2**31 * 60 // 1000, 2**32 * 60 // 1000])
def test_play_goes_on_across_the_wrap_of_ticks_and_milliseconds(wrap):
    match = Match(4, seed=1)
    match.arena.worlds[0].tick = match.arena.worlds[0].shots_fired = wrap - 300
    bot, person = match.add_bot(blank_bot("Vega", *PRESETS["default"], seed=1)), match.add_person()
    first = match.runners[bot].members
    match.step(1200)
    match.arena.ships[person].respawn_wait = 0
    match.step(1)
    set_controls(match.arena, person, Controls(fire_x=1))
    match.step(1)
    frame = Frame(match.arena, match.tick, 1, pack_events(match.take_events()))
    snapshot = decode_server(frame.snapshot(person, wrap + 1, Look()))
    assert (snapshot.tick, snapshot.beat, snapshot.own.ack) == (wrap + 902, wrap + 902, wrap + 1)
    assert person in wire.unpack(snapshot).shots["owner"]
    assert match.runners[bot].members != first
