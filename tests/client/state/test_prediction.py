import math

import numpy as np
import pytest

from neatrumble_client.state.prediction import Motion, Predictor
from neatrumble_shared.controls import NEUTRAL, Controls
from neatrumble_shared.flight import bounce, fly
from neatrumble_shared.maps import Map
from neatrumble_shared.rules import DT
from neatrumble_shared.world import World

SIZE, RADIUS = 600.0, 24.0
WORLD = World(Map("small", size=SIZE))
AT_REST = Motion(300, 300, 0, 0, 1, 0)


def started():
    predictor = Predictor()
    predictor.confirm(AT_REST, 0, RADIUS, WORLD)
    return predictor


def test_late_snapshots_need_no_correction_even_at_the_walls():
    rng, predictor, truths = np.random.default_rng(1), started(), [AT_REST]
    for tick in range(1, 900):
        if tick % 120 == 1:
            controls = Controls(*rng.uniform(-1, 1, 2))
        predictor.step(tick, controls)
        x, y, vx, vy, hx, hy = fly(*truths[-1], *controls[:2])
        (x, vx), (y, vy) = bounce(x, vx, RADIUS, SIZE), bounce(y, vy, RADIUS, SIZE)
        truths.append(Motion(x, y, vx, vy, hx, hy))
        if tick > 9 and tick % 2:
            predictor.confirm(truths[tick - 9], tick - 9, RADIUS, WORLD)
            assert predictor.correction < 1e-9
    assert any(truth.x in (RADIUS, SIZE - RADIUS) for truth in truths)


def test_knock_is_worked_off_smoothly():
    predictor = started()
    predictor.confirm(AT_REST._replace(x=340), 0, RADIUS, WORLD)
    shown = [300] + [predictor.shown(NEUTRAL, 0, DT).x for _ in range(40)]
    assert np.diff(shown).min() >= 0 and np.diff(shown).max() < 8
    assert shown[-1] == pytest.approx(340, abs=0.1)


def test_respawn_is_not_smoothed():
    predictor = started()
    predictor.confirm(None, 0, RADIUS, WORLD)
    assert predictor.shown(NEUTRAL, 0, DT) is None
    predictor.confirm(AT_REST._replace(x=360), 0, RADIUS, WORLD)
    assert math.isclose(predictor.shown(NEUTRAL, 0, DT).x, 360)
