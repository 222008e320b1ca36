"""What must hold in any arena, however it is flown."""

import hashlib
import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.arena.seating import set_controls
from neatrumble_server.bots.match import Match
from neatrumble_shared.controls import Controls
from neatrumble_shared.rules import DOUBLE, LASER, ROCKET, RULES_VERSION, SCRIPTED_PILOTS
from neatrumble_shared.sensors import SENSORS
from tests.support.stage import Stage

angles = st.floats(0, math.tau)


@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), seats=st.integers(1, 64))
def test_bodies_stay_finite_inside_the_walls_and_apart(seed, seats):
    rng, match = np.random.default_rng(seed), Match(seats, seed, watched=False)
    arena, width = match.arena, match.arena.worlds[0].width
    people = [match.add_person(weapon=int(rng.integers(4))) for _ in range(seats)]
    match.recordings.clear()
    for _ in range(40):
        for seat in people:
            set_controls(arena, seat, Controls(*rng.normal(0, 2, 4), rng.random() < 0.5))
        match.step(45)
        living = arena.ships[arena.ships["alive"]]
        x, y, radius = (np.append(living[n], arena.asteroids[n]) for n in ("x", "y", "radius"))
        assert np.isfinite([living[name] for name in ("vx", "vy", "hx", "hy")]).all()
        assert (np.minimum(x, y) >= radius).all() and (np.maximum(x, y) <= width - radius).all()
        depth = radius + radius[:, None] - np.hypot(x - x[:, None], y - y[:, None])
        np.fill_diagonal(depth, 0)
        # A body squeezed between two others is parted over a few ticks.
        assert depth.max() < 12
        shots = arena.shots[: arena.worlds[0].shots]
        assert ((shots["x"] > 0) & (shots["x"] < width) & (shots["y"] > 0)).all()
        assert (shots["y"] < width).all() and len(shots) < len(arena.shots)
        assert ((living["shield"] >= 0) & (living["hull"] >= 0)).all()


@given(angle=angles, gap=st.floats(100, 600), offset=st.floats(-7.5, 7.5), crowd=st.booleans())
def test_shots_meeting_head_on_never_pass(angle, gap, offset, crowd):
    stage = Stage()
    if crowd:  # so that the two shots fall in different words of the strips
        for row in range(8):
            stage.hold(stage.ship(50, 50 + 50 * row, weapon=DOUBLE), fire_x=1)
        stage.run(45)
    dx, dy = math.cos(angle), math.sin(angle)
    a = stage.ship(1200, 1400)
    b = stage.ship(1200 + gap * dx - offset * dy, 1400 + gap * dy + offset * dx)
    stage.tap(a, fire_x=dx, fire_y=dy)
    stage.tap(b, fire_x=-dx, fire_y=-dy)
    stage.run(32)
    assert not np.isin(stage.shots["owner"], [a, b]).any()
    assert stage[a].shield == stage[b].shield == 100


@given(
    angle=angles,
    gap=st.floats(60, 200),
    graze=st.floats(-0.99, 0.99),
    speed=st.floats(0, 960),
    weapon=st.sampled_from([LASER, ROCKET]),
)
def test_shot_never_passes_a_ship_that_it_grazes(angle, gap, graze, speed, weapon):
    stage = Stage()
    dx, dy = math.cos(angle), math.sin(angle)
    offset = graze * (24 + (14 if weapon == ROCKET else 4))
    shooter = stage.ship(1200, 1200, weapon=weapon)
    x, y = 1200 + gap * dx - offset * dy, 1200 + gap * dy + offset * dx
    stage.ship(x, y, vx=-speed * dx, vy=-speed * dy)
    stage.tap(shooter, fire_x=dx, fire_y=dy)
    stage.run(20)
    assert stage.tally(shooter)["landed"] == 1


@given(angle=angles, gap=st.floats(60, 300), speed=st.floats(400, 5000))
def test_ships_never_pass_through_each_other(angle, gap, speed):
    stage = Stage()
    dx, dy = math.cos(angle), math.sin(angle)
    a = stage.ship(1200, 1200, vx=speed * dx, vy=speed * dy)
    b = stage.ship(1200 + gap * dx, 1200 + gap * dy, vx=-speed * dx, vy=-speed * dy)
    stage.run(30)
    assert (stage[b].x - stage[a].x) * dx + (stage[b].y - stage[a].y) * dy >= 48


@given(angle=angles, radii=st.tuples(*[st.sampled_from([32, 60, 96])] * 2), x=st.floats(600, 700))
def test_asteroids_that_touch_are_parted(angle, radii, x):
    stage = Stage()
    gap = sum(radii) - 1
    a = stage.asteroid(x, 2 * x, radii[0])
    b = stage.asteroid(x + gap * math.cos(angle), 2 * x + gap * math.sin(angle), radii[1])
    stage.run(1)
    assert math.hypot(a.x - b.x, a.y - b.y) > sum(radii) - 1e-6


def test_replay_is_that_of_this_rules_version():
    """If this fails, physics or sensors have changed: raise RULES_VERSION, and record anew.

    The replay is short and rounded, so that processors that differ in the last bit agree.
    """
    stage = Stage()
    stage.match = Match(16, seed=7, watched=False)
    for seat in range(16):
        stage.match.add_pilot(SCRIPTED_PILOTS[seat % 6], weapon=seat % 4, team=seat % 7 // 5)
    stage.run(420)
    names = ("x", "y", "vx", "vy", "shield", "hull", "score")
    state = [stage.arena.ships[name] for name in names]
    sensors = [name for name in SENSORS if not name.endswith(".push")]  # added within version 2
    for first in range(0, len(sensors), 100):
        state.append(stage.sense(2, *sensors[first : first + 100], frame="target"))
    rounded = np.round(np.concatenate(state), 2) + 0.0
    replay = hashlib.sha256(rounded.tobytes()).hexdigest()[:16]
    assert (RULES_VERSION, replay) == (2, "25d2f8fa15c3dbd5")
