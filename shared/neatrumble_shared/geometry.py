"""Walls against points, rays and moving circles. The server compiles this; the client calls it.

The functions that take a `Capsule` use only arithmetic and each other, so that numba can take them
as they are.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from neatrumble_shared.flight import bounce
from neatrumble_shared.maps import Wall

MISS = 1e9
ALL_WALLS = -1
# A wall returns this share of the speed into it, so that a corridor does not play pinball.
_RESTITUTION = 0.5
_PASSES = 4
_SLACK = 0.01  # a push smaller than this needs no second look


class Capsule(NamedTuple):
    """A wall in the form that is quickest to test."""

    x: float  # one end
    y: float
    ux: float  # unit vector to the other
    uy: float
    length: float
    radius: float


def capsules(walls: Iterable[Wall]) -> tuple[Capsule, ...]:
    made = []
    for wall in walls:
        dx, dy = wall.x2 - wall.x1, wall.y2 - wall.y1
        length = math.hypot(dx, dy)
        ux, uy = (dx / length, dy / length) if length > 1e-9 else (1.0, 0.0)
        made.append(Capsule(wall.x1, wall.y1, ux, uy, length, wall.thickness / 2))
    return tuple(made)


def clearance(wall: Capsule, x: float, y: float) -> tuple[float, float, float]:
    """Return a point's distance from the surface, negative inside, and the unit way out."""
    dx, dy = x - wall.x, y - wall.y
    along = min(max(dx * wall.ux + dy * wall.uy, 0.0), wall.length)
    dx, dy = dx - along * wall.ux, dy - along * wall.uy
    distance = math.sqrt(dx * dx + dy * dy)
    if distance < 1e-9:
        return -wall.radius, -wall.uy, wall.ux
    return distance - wall.radius, dx / distance, dy / distance


def ray(wall: Capsule, x: float, y: float, dx: float, dy: float, radius: float) -> float:
    """How far a circle goes along a unit vector before it touches the wall, or MISS."""
    reach = wall.radius + radius
    along = (x - wall.x) * wall.ux + (y - wall.y) * wall.uy
    across = (y - wall.y) * wall.ux - (x - wall.x) * wall.uy
    step_along, step_across = dx * wall.ux + dy * wall.uy, dy * wall.ux - dx * wall.uy
    distance = 0.0
    if abs(across) > reach:
        if across * step_across >= 0:
            return MISS
        distance = (abs(across) - reach) / abs(step_across)
    entry = along + distance * step_along
    if 0 <= entry <= wall.length:
        return distance
    if entry > 0:  # it passes the side, and can meet only the round end that is nearer
        along -= wall.length
    gap = along * along + across * across - reach * reach
    if gap <= 0:
        return 0.0
    closing = -(along * step_along + across * step_across)
    if closing <= 0 or closing * closing < gap:
        return MISS
    return closing - math.sqrt(closing * closing - gap)


def deflect(
    walls: Sequence[Capsule],
    nearby: int,
    size: float,
    radius: float,
    start: tuple[float, float],
    moved: tuple[float, float, float, float],
) -> tuple[float, float, float, float]:
    """Bounce a circle off the edges, and the walls whose bits are in `nearby`.

    Return its position and velocity. It was clear of them at `start`, and is so afterwards, on the
    same side. Where pushing cannot promise that, as in a wedge or a crush, it stays at `start`.
    """
    x, y, vx, vy = moved
    for _ in range(_PASSES):
        deepest = 0.0
        x, vx = bounce(x, vx, radius, size)
        y, vy = bounce(y, vy, radius, size)
        for index in range(len(walls)):
            if nearby >> index & 1:
                distance, nx, ny = clearance(walls[index], x, y)
                if distance < radius:
                    deepest = max(deepest, radius - distance)
                    x, y = x + nx * (radius - distance), y + ny * (radius - distance)
                    into = min(vx * nx + vy * ny, 0.0) * (1.0 + _RESTITUTION)
                    vx, vy = vx - nx * into, vy - ny * into
        if deepest < _SLACK:
            # Two clear places on opposite sides of a wall are further apart than this.
            if (x - start[0]) ** 2 + (y - start[1]) ** 2 <= radius * radius:
                return x, y, vx, vy
            break
    return start[0], start[1], -_RESTITUTION * moved[2], -_RESTITUTION * moved[3]
