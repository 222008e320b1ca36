"""The yardsticks fly exactly as the manual says."""

import math

import numpy as np
import pytest
from pytest import approx

from neatrumble_server.bots.match import Match
from neatrumble_server.training.duels import duel
from tests.support.stage import Stage


def sticks(stage, seat):
    stage.run(1)
    return [stage[seat][name] for name in ("move_x", "move_y", "fire_x", "fire_y")]


@pytest.mark.parametrize(
    ("pilot", "distance", "expected"),
    [
        ("turret", 400, (0, 0, 1, 0)),
        ("turret", 501, (0, 0, 0, 0)),
        ("hunter", 400, (1, 0, 1, 0)),
        ("hunter", 200, (-0.3, 0, 1, 0)),
        ("ace", 400, (0.6 / math.hypot(0.6, 1), 1 / math.hypot(0.6, 1), 1, 0)),
        ("ace", 200, (-0.18 / math.hypot(0.18, 1), 1 / math.hypot(0.18, 1), 1, 0)),
    ],
)
def test_pilot_meets_a_target(pilot, distance, expected):
    stage = Stage()
    seat = stage.ship(1000, 1000, pilot)
    stage.ship(1000 + distance, 1000)
    assert sticks(stage, seat) == approx(expected)


def test_lone_hunter_heads_on_and_inward():
    stage = Stage()
    assert sticks(stage, stage.ship(1176 + 588, 1176, "hunter")) == approx((0.75, 0, 0, 0))


def test_hunter_shuns_an_asteroid_within_140_of_its_edge():
    stage = Stage()
    seat = stage.ship(1176, 1176, "hunter")
    stage.asteroid(1176 + 96 + 139, 1176, 96)
    stage.asteroid(1176, 1176 + 32 + 141, 32)
    assert sticks(stage, seat) == approx((-0.5, 0, 0, 0))


def test_ace_aims_where_the_target_will_be():
    stage = Stage()
    seat = stage.ship(1000, 1000, "ace")
    stage.ship(1400, 1000, vx=100, vy=250)
    *_, aim_x, aim_y = sticks(stage, seat)
    arrival = 400 / (640 * aim_x - 100)
    assert 640 * aim_y * arrival == approx(250 * arrival)


def test_veteran_beats_ace_three_to_one():
    assert duel(["veteran"], ["ace"], minutes=90, seed=5).ratio > 2.8


def test_a_long_fight_leaves_the_asteroids_scattered():
    match = Match(16, seed=3, watched=False)
    for _ in range(10):
        match.add_pilot("ace")
    match.step(20 * 60 * 60)
    asteroids, half = match.arena.asteroids, match.arena.worlds[0].width / 2
    outward = np.maximum(abs(asteroids["x"] - half), abs(asteroids["y"] - half))
    assert (half - outward < asteroids["radius"] + 60).sum() <= 4
