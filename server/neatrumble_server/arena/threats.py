"""What is coming: where and when a shot will pass a ship, if both keep their course."""

from neatrumble_server.arena.damage import allied
from neatrumble_server.arena.state import Arena, Body, Shot
from neatrumble_server.compiled import inner


@inner
def is_hostile(arena: Arena, seat: int, shot: Shot) -> bool:
    return shot.owner != seat and not allied(arena.ships[seat], arena.ships[shot.owner])


@inner
def closest_approach(ship: Body, other: Body) -> tuple[float, float, float]:
    """Return the seconds until then, negative if it is past, and the other's offset then."""
    dx, dy, vx, vy = other.x - ship.x, other.y - ship.y, other.vx - ship.vx, other.vy - ship.vy
    seconds = -(dx * vx + dy * vy) / max(vx * vx + vy * vy, 1e-9)
    return seconds, dx + vx * seconds, dy + vy * seconds
