"""Finding what may touch what, without trying every pair.

The world is cut into vertical and horizontal strips, each holding a bit for every object that
reaches into it. The objects near a point are the bits common to its two strips.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from neatrumble_server.arena.state import STRIP_WIDTH
from neatrumble_server.compiled import Ints, inner

# Each layer is two rows of `Arena.strips`: across, then down.
SHIP_LAYER, ASTEROID_LAYER, SHOT_LAYER = 0, 2, 4
SHOTS_BY_OWNER = 6


@inner
def strip_of(strips: Ints, position: float) -> int:
    return min(max(int(position * (1.0 / STRIP_WIDTH)), 0), strips.shape[1] - 1)


@inner
def clear(strips: Ints, first_row: int, end_row: int) -> None:
    for row in range(first_row, end_row):
        for strip in range(strips.shape[1]):
            strips[row, strip] = 0


@inner
def mark(strips: Ints, layer: int, x: float, y: float, reach: float, bit: int) -> None:
    for strip in range(strip_of(strips, x - reach), strip_of(strips, x + reach) + 1):
        strips[layer, strip] |= 1 << bit
    for strip in range(strip_of(strips, y - reach), strip_of(strips, y + reach) + 1):
        strips[layer + 1, strip] |= 1 << bit


@inner
def mark_small(strips: Ints, layer: int, x: float, y: float, reach: float, bit: int) -> None:
    """As `mark`, for a reach of at most one strip, and with no loop to mispredict."""
    strips[layer, strip_of(strips, x - reach)] |= 1 << bit
    strips[layer, strip_of(strips, x)] |= 1 << bit
    strips[layer, strip_of(strips, x + reach)] |= 1 << bit
    strips[layer + 1, strip_of(strips, y - reach)] |= 1 << bit
    strips[layer + 1, strip_of(strips, y)] |= 1 << bit
    strips[layer + 1, strip_of(strips, y + reach)] |= 1 << bit


@inner
def near(strips: Ints, layer: int, x: float, y: float) -> int:
    return int(strips[layer, strip_of(strips, x)] & strips[layer + 1, strip_of(strips, y)])


@inner
def take(bits: int) -> tuple[int, int]:
    """Return the index of the lowest bit, and the others."""
    index = trailing_zeros(bits)
    return index, bits ^ (1 << index)
