import math

import pytest
from pytest import approx

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.bots.match import Match
from neatrumble_shared.sensors import SENSORS, sensor_range
from tests.support.stage import Stage


@pytest.fixture
def stage():
    return Stage()


def test_nearest_ships_come_in_order_and_the_far_are_unseen(stage):
    me = stage.ship(1000, 1000)
    for x, y in [(1000, 1400), (900, 1000), (1000, 1501), (1200, 1000)]:
        stage.ship(x, y)
    polar = [f"ship{rank}.{name}" for rank in (1, 2, 3, 4) for name in ("distance", "angle")]
    assert stage.sense(me, *polar) == approx([0.2, 1, 0.4, 0, 0.8, 0.5, 1, 0])


def test_empty_slot_differs_from_an_object_at_no_distance(stage):
    me = stage.ship(1000, 1000)
    features = ("ship1.seen", "ship1.distance", "ship1.x", "ship1.y", "ship1.near")
    assert stage.sense(me, *features) == [0, 1, 1, 1, 0]
    stage.ship(1000, 1000)
    assert stage.sense(me, *features) == approx([1, 0, 0, 0, 1], abs=1e-9)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [("world", (0.4, 0, 0, 0.5)), ("ship", (0, -0.4, 0.5, 0)), ("target", (0.4, 0, 0, 0.5))],
)
def test_frames(stage, frame, expected):
    me = stage.ship(1000, 1000, hx=0, hy=1)
    stage.ship(1200, 1000, vy=160)
    sensed = stage.sense(me, "ship1.x", "ship1.y", "ship1.vx", "ship1.vy", frame=frame)
    assert sensed == approx(expected)


def test_target_frame_puts_the_nearest_enemy_ahead(stage):
    me = stage.ship(1000, 1000, team=1)
    stage.ship(1000, 900, team=1)
    stage.ship(1000, 1300)
    assert stage.sense(me, "ship1.dx", "ally1.dx", "ship2.seen", frame="target") == [1, -1, 0]


@pytest.mark.parametrize(("degrees", "seen"), [(0, 1), (14, 1), (16, 0), (180, 0)])
def test_shot_is_sensed_only_inside_its_cone(stage, degrees, seen):
    me, other = stage.ship(1400, 1000), stage.ship(1000, 1000)
    stage.tap(other, fire_x=math.cos(math.radians(degrees)), fire_y=math.sin(math.radians(degrees)))
    assert stage.sense(me, "shot1.seen") == [seen]
    assert stage.sense(other, "shot1.seen") == [0]


def test_walls_and_asteroids_are_sensed_at_their_surface(stage):
    me = stage.ship(100, 2152)
    stage.asteroid(400, 2152, 60)
    sensed = stage.sense(me, "wall1.x", "wall2.y", "asteroid1.distance")
    assert sensed == approx([-0.2, 0.4, 0.48])


def test_beacon_is_sensed_across_the_world(stage):
    me = stage.ship(100, 100)
    assert stage.sense(me, "beacon.seen") == [0]
    place_beacon(stage.arena, (100, 2300))
    assert stage.sense(me, "beacon.seen", "beacon.dy") == [1, 1]


def test_a_ship_may_have_a_beacon_of_its_own(stage):
    mine, other = stage.ship(100, 100), stage.ship(100, 200)
    place_beacon(stage.arena, (100, 2300))
    place_beacon(stage.arena, (2300, 100), [mine])
    latecomer = stage.ship(100, 300)
    bearings = [stage.sense(seat, "beacon.dx", "beacon.dy") for seat in (mine, other, latecomer)]
    assert bearings == [[1, 0], [0, 1], [0, 1]]
    place_beacon(stage.arena, None, [other])
    assert [stage.sense(seat, "beacon.seen") for seat in (mine, other)] == [[1], [0]]


def test_every_sensor_keeps_to_its_stated_range(stage):
    stage.match = Match(16, seed=3, watched=False)
    for seat in range(16):
        stage.match.add_pilot(("ace", "miner")[seat % 2], team=seat % 3)
    sensors = list(SENSORS)
    for moment in range(48):
        stage.run(40)
        batch = sensors[moment % 5 :: 5]
        for name, value in zip(batch, stage.sense(moment % 16, *batch), strict=True):
            lowest, highest = sensor_range(name)
            assert lowest - 1e-9 <= value <= highest + 1e-9, name


def test_threats_say_when_and_on_which_side_a_shot_will_pass():
    stage = Stage()
    seat, shooter = stage.ship(1000, 1000), stage.ship(1300, 1022)
    stage.tap(shooter, fire_x=-1)
    sensed = stage.sense(seat, *(f"threat{n}.{f}" for n in (1, 2) for f in ("level", "y", "hit")))
    assert sensed == pytest.approx([0, 0, 0, 0.4, 0.4, 0.5], abs=0.01)
    stage[seat].vy = -320
    assert stage.sense(seat, "threat2.level", "threat2.hit") == [0, 0]
    assert stage.sense(shooter, "threat1.level", "threat2.level") == [0, 0]


def test_the_nearest_enemy_is_sensed_across_the_world():
    stage = Stage()
    seat = stage.ship(100, 100)
    stage.ship(100, 2200)
    assert stage.sense(seat, "ship1.seen", "enemy.seen", "enemy.dy") == [0, 1, 1]
