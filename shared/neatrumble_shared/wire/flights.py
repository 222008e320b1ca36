"""Flights on a training ground and in clips, as packed arrays in the units of `snapshot`."""

import math

import numpy as np
from numpy.typing import ArrayLike

from neatrumble_shared.wire.snapshot import STEPS_PER_PIXEL, STEPS_PER_TURN

TICKS_PER_FRAME = 4  # between two `Flights`, and between two points of the best flight

# A learner's `state`, and a thing's `kind`.
WAITING, FLYING, SUCCEEDED, FAILED = range(4)
FOES_SHOT, OWN_SHOT, FOE, WRECK, ASTEROID, OWN_SHIP, OWN_MINE = range(7)

POINT = np.dtype([("x", "<u2"), ("y", "<u2")])
_POSE = [*POINT.descr, ("heading", "u1")]
LEARNER = np.dtype([("member", "<u4"), *_POSE, ("state", "u1"), ("age", "<u2")])  # age in ticks
# Each learner flies alone, so it has foes and shots of its own. `learner` is its row.
THING = np.dtype([("learner", "u1"), *_POSE, ("kind", "u1"), ("radius", "u1")])
SIGHT = np.dtype([*_POSE, ("kind", "u1")])  # in a clip


def pack(row: np.dtype[np.void], **columns: ArrayLike) -> bytes:
    """Places are given in pixels, and headings in radians."""
    rows = np.zeros(np.size(columns["x"]), row)
    for name, column in columns.items():
        values = np.asarray(column)
        if name == "heading":
            values = np.round(values * STEPS_PER_TURN / math.tau) % STEPS_PER_TURN
        elif name in ("x", "y"):
            values = np.clip(values * STEPS_PER_PIXEL, 0, 2**16 - 1)
        rows[name] = values
    return rows.tobytes()
