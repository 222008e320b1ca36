"""What walls stop, and what is sensed of them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.bots.match import Match
from neatrumble_server.training.duels import duel
from neatrumble_shared.maps import OPEN, Map, Wall
from neatrumble_shared.rules import MINE, ROCKET, SIGHT, SPEED_LIMIT
from neatrumble_shared.scenarios import Scenario
from neatrumble_shared.sensors import RANGE_SENSORS, mirrored
from tests.support.maps import WALLED, gaps, least_gaps, tangle
from tests.support.stage import Stage

SCREEN = Wall(1000, 800, 1000, 1200, 20)


def walled(*walls):
    stage = Stage()
    stage.match.set_scenario(Scenario(map=Map("test", asteroids=0, walls=walls)))
    stage.world.powerup_wait = 10**9
    return stage


def at(rows):
    return rows["x"] + 1j * rows["y"]


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32), map=st.sampled_from([None] * 6 + WALLED))
def test_no_ship_asteroid_or_shot_ever_passes_a_wall(seed, map):
    """Ships fire every weapon, and are thrown about faster than any blast could."""
    rng, map = np.random.default_rng(seed), map or tangle(seed)
    match = Match(16, seed, Scenario(map=map), watched=False)
    arena, world, ships = match.arena, match.arena.worlds[0], match.arena.ships
    for seat in range(16):
        match.add_person(weapon=seat % 4, shield=3000)
    match.recordings.clear()
    touched = 0
    for tick in range(300):
        if tick % 30 == 1:
            for name in ("move_x", "move_y", "fire_x", "fire_y"):
                ships[name][:] = rng.normal(0, 2, 16)
            ships["mine"][:] = rng.random(16) < 0.5
            for rows in (ships[:8], arena.asteroids):
                rows["vx"][:], rows["vy"][:] = rng.normal(0, SPEED_LIMIT, (2, len(rows)))
        before, rocks = ships.copy(), at(arena.asteroids)
        flying = {shot.serial: complex(shot.x, shot.y) for shot in arena.shots[: world.shots]}
        match.step()
        living, shots = before["alive"] & ships["alive"], arena.shots[: world.shots]
        room = gaps(map, at(ships[ships["alive"]]))
        assert (room > 23.9).all()
        assert (least_gaps(map, at(before[living]), at(ships[living])) > 0).all()
        assert (gaps(map, at(arena.asteroids)) > arena.asteroids["radius"] - 0.1).all()
        assert (least_gaps(map, rocks, at(arena.asteroids)) > 0).all()
        # A new shot, or a mine, has come all the way from its ship.
        origins = at(np.where(before["alive"], before, ships))
        starts = np.array([flying.get(shot.serial, origins[shot.owner]) for shot in shots], complex)
        assert (least_gaps(map, starts, at(shots)) > 0).all()
        touched += (room < 24.1).sum()
    assert touched


@given(angle=st.floats(5, 80), x=st.floats(300, 600))
@settings(max_examples=20)
def test_a_ship_that_is_driven_into_a_wedge_can_fly_out(angle, x):
    rise = math.radians(angle / 2)
    dx, dy = 900 * math.cos(rise), 900 * math.sin(rise)
    stage = walled(Wall(x, 1000, x + dx, 1000 - dy, 20), Wall(x, 1000, x + dx, 1000 + dy, 20))
    seat = stage.ship(x + 880, 1000)
    stage.hold(seat, move_x=-1)
    stage.run(420)
    deepest = stage[seat].x
    assert deepest == pytest.approx(x + 34 / math.sin(rise), abs=12)
    stage.hold(seat, move_x=1)
    stage.run(60)
    assert stage[seat].x > deepest + 90


def test_a_wall_shelters_from_a_blast():
    for walls, sheltered in (((SCREEN,), True), ((Wall(1000, 1000, 1000, 1000, 20),), False)):
        stage = walled(*walls)
        gunner, victim = stage.ship(700, 1000, weapon=ROCKET), stage.ship(1036, 1050)
        stage.tap(gunner, fire_x=1)
        stage.run(40)
        assert len(stage.shots) == 0
        assert (stage[victim].shield == 100 and stage[victim].vx == 0) == sheltered


def test_a_mine_is_not_laid_through_a_wall():
    stage = walled(SCREEN)
    layer, beyond = stage.ship(1034, 1000), stage.ship(950, 1000)
    stage.tap(layer, mine=True)
    assert MINE not in stage.shots["weapon"] and stage[beyond].shield == 100


def test_a_hidden_enemy_is_only_on_the_radar():
    stage = walled(SCREEN)
    seat = stage.ship(900, 1000, team=1)
    hidden, _ = stage.ship(1100, 1000), stage.ship(1100, 900, team=1)
    assert stage.sense(seat, "ship1.seen", "enemy.dx", "ally1.seen") == [0, 1, 1]
    stage.tap(hidden, fire_x=-1)
    assert stage.sense(seat, "shot1.seen", "threat1.level") == [0, 0]
    stage.hold(seat, fire_x=1)
    stage.run(60)
    tally = stage.tally(seat)
    assert tally["approach"] == 0 and tally["alone"] == tally["alive"] and tally["blind_fire"] > 0.9
    stage.ship(900, 1400)
    sensed = stage.sense(seat, "ship1.near", "ship1.dx", "ship2.seen", "enemy.dy", frame="target")
    assert sensed == pytest.approx([0.2, 1, 0, -1])


def test_range_finders_turn_with_the_frame_and_find_walls_and_edges():
    stage = walled(SCREEN)
    seat = stage.ship(840, 1000, hx=0, hy=1)
    slant = 1 - 150 * math.sqrt(2) / 300
    expected = [0.5, slant, 0, 0, 0, 0, 0, slant]
    assert stage.sense(seat, *RANGE_SENSORS, frame="world") == pytest.approx(expected)
    assert stage.sense(seat, *RANGE_SENSORS) == pytest.approx(np.roll(expected, -2))
    assert stage.sense(seat, "wall1.distance", "wall1.dy") == pytest.approx([0.3, -1])
    assert stage.sense(stage.ship(60, 400), "range.behind", "range.ahead") == pytest.approx(
        [0.8, 0]
    )
    assert stage.sense(stage.ship(1700, 1700), *RANGE_SENSORS) == [0] * 8


@given(x=st.floats(30, 2300), y=st.floats(30, 2300), heading=st.floats(0.01, 0.7))
@settings(max_examples=20)
def test_sensors_read_in_a_mirror_as_the_catalogue_says(x, y, heading):
    walls, names, readings = tangle(1, size=OPEN.size).walls, [*RANGE_SENSORS, "self.hy"], []
    for flip in (lambda y: y, lambda y: OPEN.size - y):
        stage = walled(*(Wall(w.x1, flip(w.y1), w.x2, flip(w.y2), w.thickness) for w in walls))
        seat = stage.ship(x, flip(y), hx=math.cos(heading), hy=flip(math.sin(heading)) - flip(0))
        readings.append(dict(zip(names, stage.sense(seat, *names, frame="world"), strict=True)))
    for name in names:
        twin, sign = mirrored(name)
        assert readings[1][name] == pytest.approx(sign * readings[0][twin], abs=1e-6)


def test_leaning_on_a_wall_counts_as_stuck_and_sliding_along_it_does_not():
    stage = walled(Wall(1000, 100, 1000, 2300))
    leaner, slider, idler = stage.ship(950, 200), stage.ship(950, 400), stage.ship(800, 200)
    stage.hold(leaner, move_x=1)
    stage.hold(slider, move_x=0.7, move_y=0.7)
    stage.run(300)
    assert stage.tally(leaner)["stuck"] > 4.5
    assert stage.tally(slider)["stuck"] < 0.3 and stage.tally(idler)["stuck"] == 0


def test_a_script_holds_its_fire_at_a_wall():
    stage = walled(SCREEN)
    turret, target = stage.ship(900, 1000, "turret"), stage.ship(1100, 1000)
    stage.run(60)
    assert stage.tally(turret)["shots"] == 0
    stage[target].x, stage[target].y = 900, 1300
    stage.run(20)
    assert stage.tally(turret)["shots"] > 0


@pytest.mark.parametrize("map", WALLED, ids=lambda map: map.name)
def test_scripts_find_each_other_and_are_not_pinned(map):
    for a, b in (("ace", "hunter"), ("veteran", "miner"), ("hunter", "orbiter")):
        result = duel([a], [b], 6, scenario=Scenario(map=map))
        assert max(result.a_stuck, result.b_stuck) < 0.01 and result.a_lost + result.b_lost > 30


@pytest.mark.parametrize("map", [OPEN, *WALLED], ids=lambda map: map.name)
def test_ships_spawn_out_of_enemies_sight_and_in_their_zones(map):
    for seed in range(5):
        match = Match(10, seed, Scenario(map=map), watched=False)
        for seat in range(10):
            match.add_pilot("turret", team=(1 + seat % 2) * (seed % 2))
        match.step()
        ships = match.arena.ships
        for seat, ship in enumerate(ships):
            near = abs(at(ships[:seat]) - at(ship)) <= SIGHT
            rivals = ships[:seat][near & ((ships[:seat]["team"] != ship.team) | (ship.team == 0))]
            assert len(rivals) == 0 or (least_gaps(map, at(ship), at(rivals), 200) < 0.5).all()
            for zone in map.spawns:
                inside = abs(at(ship) - complex(zone.x, zone.y)) <= zone.radius
                assert inside or zone.team != ship.team


def test_a_full_zone_overflows():
    citadel = WALLED[1]
    match = Match(64, 0, Scenario(map=citadel), watched=False, room=16)
    for _ in range(64):
        match.add_pilot("turret", team=1)
    match.step()
    places = at(match.arena.ships)
    assert np.sort(abs(places - places[:, None]))[:, 1].min() > 48
    assert gaps(citadel, places).min() >= 64


@pytest.mark.parametrize("room", [16, 64])
def test_a_resized_world_keeps_the_fight_going_and_clear_of_walls(room):
    map = tangle(3, 30)
    match = Match(24, 0, Scenario(map=map), watched=False, room=40)
    for _ in range(24):
        match.add_person()
    ships = match.arena.ships
    match.step()
    ships["move_x"][:], ships["score"][:] = 1, 7
    match.step(200)
    before = ships.copy()
    match.resize(room)
    fitted, living = map.fitted(room), ships["alive"]
    assert match.arena.worlds[0].width == fitted.size and (living == before["alive"]).all()
    assert np.median(abs(at(ships) - at(before) * fitted.size / map.fitted(40).size)) < 1e-6
    assert gaps(fitted, at(ships[living])).min() >= 24 and (ships["score"] == before["score"]).all()
    assert (gaps(fitted, at(match.arena.asteroids)) >= match.arena.asteroids["radius"]).all()
