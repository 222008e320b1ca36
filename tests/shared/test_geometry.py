import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_shared.geometry import ALL_WALLS, MISS, capsules, deflect, ray
from neatrumble_shared.maps import Map, Wall
from tests.support.maps import gaps

places = st.floats(0, 400)


@settings(max_examples=300)
@given(
    wall=st.builds(Wall, places, places, places, places, st.floats(20, 120)),
    x=places,
    y=places,
    angle=st.floats(0, math.tau),
    radius=st.sampled_from([0, 4, 14]),
)
def test_a_ray_stops_where_a_walk_in_small_steps_does(wall, x, y, angle, radius):
    way, steps = cmath.rect(1, angle), np.arange(0, 700, 0.25)
    map = Map("one", walls=(wall,))
    run = ray(*capsules([wall]), x, y, way.real, way.imag, radius)
    walked = gaps(map, complex(x, y) + way * steps) - radius
    assert (walked[steps < run] > -1e-6).all()
    if 0 < run < MISS:
        assert gaps(map, complex(x, y) + way * run) == pytest.approx(radius, abs=1e-4)
    elif run == 0:
        assert walked[0] < 1e-6


def test_a_wall_returns_half_the_speed_into_it_and_keeps_that_along_it():
    walls = capsules([Wall(100, 0, 100, 400)])
    moved = deflect(walls, ALL_WALLS, 400, 24, (55, 200), (60, 201, 300, 60))
    assert moved == pytest.approx((56, 201, -150, 60))


def test_a_body_thrown_beyond_a_wall_stays_where_it_was():
    walls = capsules([Wall(100, 0, 100, 400, 20)])
    for x in (101, 150):
        assert deflect(walls, ALL_WALLS, 400, 24, (65, 200), (x, 200, 0, 0))[:2] == (65, 200)
