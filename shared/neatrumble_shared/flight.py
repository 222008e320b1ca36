"""One tick of a ship's flight. The server compiles it; the client calls it to predict.

Each function stands alone and uses only arithmetic, so that numba can take it as it is.
"""

import math

from neatrumble_shared.rules import DT, SHIP_DRAG, THRUST, TOP_SPEED, TURN_RATE

_TURN_COS = math.cos(TURN_RATE * DT)
_TURN_SIN = math.sin(TURN_RATE * DT)


def fly(
    x: float, y: float, vx: float, vy: float, hx: float, hy: float, move_x: float, move_y: float
) -> tuple[float, float, float, float, float, float]:
    """Return the next position, velocity and unit heading under a move stick."""
    deflection = math.sqrt(move_x * move_x + move_y * move_y)
    if deflection > 1e-9:
        inverse = 1.0 / deflection
        toward_x, toward_y = move_x * inverse, move_y * inverse
        push = THRUST * DT * min(deflection, 1.0)
        vx += toward_x * push
        vy += toward_y * push
        speed_squared = vx * vx + vy * vy
        if speed_squared > TOP_SPEED * TOP_SPEED:
            slowing = TOP_SPEED / math.sqrt(speed_squared)
            vx *= slowing
            vy *= slowing
        if hx * toward_x + hy * toward_y >= _TURN_COS:
            hx, hy = toward_x, toward_y
        else:
            turn = _TURN_SIN if hx * toward_y - hy * toward_x >= 0.0 else -_TURN_SIN
            hx, hy = hx * _TURN_COS - hy * turn, hx * turn + hy * _TURN_COS
    vx *= 1.0 - SHIP_DRAG * DT
    vy *= 1.0 - SHIP_DRAG * DT
    return x + vx * DT, y + vy * DT, vx, vy, hx, hy


def bounce(position: float, velocity: float, radius: float, size: float) -> tuple[float, float]:
    """Keep a body inside the walls along one axis, mirroring its velocity."""
    if position < radius:
        return radius, abs(velocity)
    if position > size - radius:
        return size - radius, -abs(velocity)
    return position, velocity
