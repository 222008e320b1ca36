"""A map's walls in the kernels: which are near, and what they stop.

`Arena.wall_index` has, for each strip of the world, the walls that begin before its end and those
that end after its start, across and then down. The walls near any box are the bits common to four.
"""

import math

from neatrumble_server.arena.broad_phase import strip_of, take
from neatrumble_server.arena.state import Arena, Body
from neatrumble_server.compiled import inner
from neatrumble_shared import flight, geometry

bounce = inner(flight.bounce)
clearance = inner(geometry.clearance)
ray = inner(geometry.ray)
_deflect = inner(geometry.deflect)


@inner
def walls_near(arena: Arena, x: float, y: float, to_x: float, to_y: float, reach: float) -> int:
    """The bits of the walls that may come within reach of the box with these corners."""
    index = arena.wall_index
    return int(
        index[0, strip_of(index, max(x, to_x) + reach)]
        & index[1, strip_of(index, min(x, to_x) - reach)]
        & index[2, strip_of(index, max(y, to_y) + reach)]
        & index[3, strip_of(index, min(y, to_y) - reach)]
    )


@inner
def free_run(
    arena: Arena, x: float, y: float, dx: float, dy: float, most: float, radius: float
) -> float:
    """How far a circle can go along a unit vector before it touches a wall, up to `most`."""
    nearby = walls_near(arena, x, y, x + dx * most, y + dy * most, radius)
    while nearby:
        index, nearby = take(nearby)
        most = min(most, ray(arena.walls[index], x, y, dx, dy, radius))
    return most


@inner
def is_hidden(arena: Arena, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a wall stands between two points."""
    if len(arena.walls) == 0:
        return False
    distance = max(math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2), 1e-9)
    dx, dy = (to_x - x) / distance, (to_y - y) / distance
    return free_run(arena, x, y, dx, dy, distance, 0.0) < distance


@inner
def room_at(arena: Arena, x: float, y: float, most: float) -> float:
    """The distance to the nearest wall or edge, up to `most`."""
    room = min(most, min(x, y), arena.worlds[0].width - max(x, y))
    nearby = walls_near(arena, x, y, x, y, most)
    while nearby:
        index, nearby = take(nearby)
        room = min(room, clearance(arena.walls[index], x, y)[0])
    return room


@inner
def keep_out(arena: Arena, body: Body, radius: float) -> None:
    # `deflect` leaves a body within one radius of where it was.
    nearby = walls_near(arena, body.last_x, body.last_y, body.last_x, body.last_y, 2 * radius)
    body.x, body.y, body.vx, body.vy = _deflect(
        arena.walls,
        nearby,
        arena.worlds[0].width,
        radius,
        (body.last_x, body.last_y),
        (body.x, body.y, body.vx, body.vy),
    )
