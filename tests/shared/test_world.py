"""The client's idea of walls is the server's."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_client.api import _view
from neatrumble_client.state.prediction import Motion, Predictor
from neatrumble_client.state.sight import as_seen
from neatrumble_client.state.timeline import Timeline
from neatrumble_server.arena.seating import set_controls
from neatrumble_server.bots.match import Match
from neatrumble_server.packing import Frame, pack_events
from neatrumble_shared.controls import Controls
from neatrumble_shared.maps import Map, Wall
from neatrumble_shared.scenarios import Scenario
from neatrumble_shared.wire.codec import decode_server
from neatrumble_shared.wire.messages import Roster, Ship
from neatrumble_shared.wire.requests import Look
from neatrumble_shared.world import World
from tests.support.maps import WALLED, gaps, least_gaps, tangle
from tests.support.stage import Stage

SCREENED = Map("screened", asteroids=0, walls=(Wall(1000, 800, 1000, 1200, 20),))


def snapshot_of(match, beat, ack=0):
    frame = Frame(match.arena, beat, 1, pack_events(match.take_events()))
    return decode_server(frame.snapshot(0, ack, Look(whole=True)))


@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    map=st.sampled_from([None] * 4 + WALLED),
    room=st.sampled_from([16, 40]),
)
def test_prediction_agrees_with_the_server_beside_walls(seed, map, room):
    """The ship charges at one wall after another, and snapshots come 150 ms late."""
    rng, map = np.random.default_rng(seed), map or tangle(seed)
    match, world = Match(1, seed, Scenario(map=map), room=room), World(map.fitted(room))
    match.arena = match.arena._replace(asteroids=match.arena.asteroids[:0])
    ship, predictor, owns, touched = match.arena.ships[match.add_person()], Predictor(), [], 0
    match.recordings.clear()
    match.step()
    for tick in range(600):
        if tick % 150 == 0:
            middles = [complex(w.x1 + w.x2, w.y1 + w.y2) / 2 for w in world.map.walls]
            middles.sort(key=lambda middle: abs(middle - complex(ship.x, ship.y)))
            aim = middles[rng.integers(2)] + complex(*rng.normal(0, 20, 2))
        controls = Controls(*np.clip([aim.real - ship.x, aim.imag - ship.y], -1, 1).tolist())
        predictor.step(tick, controls)
        set_controls(match.arena, 0, controls)
        match.step()
        touched += gaps(world.map, complex(ship.x, ship.y)) < 24.1
        if tick % 3 == 0:
            owns.append(snapshot_of(match, tick, tick).own)
        if len(owns) > 3:
            own = owns.pop(0)
            predictor.confirm(Motion(*own.motion), own.ack, own.radius, world)
            assert predictor.motion[:2] == pytest.approx((ship.x, ship.y), abs=0.01)
    assert touched


def test_lines_are_blocked_just_where_they_meet_a_wall():
    map, rng = tangle(0, 12), np.random.default_rng(0)
    starts = rng.uniform(0, map.size, (300, 2)) @ [1, 1j]
    ends = starts + rng.normal(0, 300, (300, 2)) @ [1, 1j]
    least = least_gaps(map, starts, ends, 400)
    plain = (gaps(map, starts) > 0) & (gaps(map, ends) > 0) & (abs(least) > 1)
    assert (World(map).blocks(starts, ends) == (least < 0))[plain].all()
    assert 20 < (least[plain] < 0).sum() < 200


def staged():
    stage = Stage()
    stage.match.set_scenario(Scenario(map=SCREENED))
    return stage


def timeline_of(stage):
    timeline = Timeline()
    timeline.add(snapshot_of(stage.match, 1))
    return timeline


def test_a_flyer_sees_team_mates_and_whoever_could_graze_it_but_no_hidden_enemy():
    stage, teams = staged(), (1, 1, 2, 2, 2)
    places = ((900, 1180), (1100, 900), (1100, 1000), (1400, 1240), (700, 1000))
    for place, team in zip(places, teams, strict=True):
        stage.hold(stage.ship(*place, team=team), fire_x=0.1, fire_y=-1)
    stage.run(1)
    state = timeline_of(stage).render_state()
    listed = [SimpleNamespace(seat=seat, team=team) for seat, team in enumerate(teams)]
    roster = SimpleNamespace(ships=listed)
    view = SimpleNamespace(world=World(SCREENED), own=state.snapshot.own, roster=roster)
    seen = as_seen(state, view)
    assert view.world.blocks(900 + 1180j, 1400 + 1240j), "only its flank shows"
    assert [seat for seat, ship in seen.ships.items() if not ship.alive] == [*seen.hidden] == [2]
    assert sorted(seen.shots["owner"]) == [0, 1, 4]
    view.own = None
    assert as_seen(state, view) is state


def test_own_shots_are_not_flown_ahead_through_a_wall():
    stage = staged()
    stage.tap(stage.ship(900, 1000), fire_x=1)
    timeline = timeline_of(stage)
    shots = timeline.render_state().shots
    counts = [len(timeline.with_own_shots(shots, 0, lead, World(SCREENED))) for lead in (3, 14)]
    assert counts == [1, 0]


def test_snapshots_of_two_worlds_are_not_blended():
    match, timeline = Match(40, 0, room=16), Timeline()
    match.add_person()
    timeline.add(snapshot_of(match, 1))
    match.resize(40)
    timeline.add(snapshot_of(match, 3))
    assert len(timeline.render_state().asteroids) == 15


def test_a_player_without_a_window_sees_the_same_ships():
    stage, teams = staged(), (1, 1, 2, 2)
    for x, team in zip((900, 1100, 1200, 700), teams, strict=True):
        stage.ship(x, 1000, team=team)
    listed = [Ship(seat, str(seat), "bot", 0, team) for seat, team in enumerate(teams)]
    roster = Roster(listed, [], "free", 0, False, 0.0, None, map=SCREENED)
    view = _view(snapshot_of(stage.match, 1), roster, None)
    assert [ship.name for ship in view.ships] == ["1", "3"]
