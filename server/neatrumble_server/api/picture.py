"""A plain picture of a whole arena, for watching an agent without a window."""

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.arena.state import OUTSIDE, Arena
from neatrumble_shared.rules import POWERUP_RADIUS, world_size

_SIDE = 600
_SPACE, _ROCK, _SHOT, _POWERUP = (8, 10, 24), (110, 110, 120), (255, 255, 255), (240, 228, 66)
_AGENT, _OPPONENT = (86, 180, 233), (230, 120, 0)


def picture(arena: Arena) -> NDArray[np.uint8]:
    world = arena.worlds[0]
    scale = _SIDE / world_size(len(arena.ships))
    pixels = np.full((_SIDE, _SIDE, 3), _SPACE, np.uint8)

    def disc(x: float, y: float, radius: float, colour: tuple[int, int, int]) -> None:
        x, y, radius = x * scale, y * scale, max(radius * scale, 1.0)
        rows, columns = (slice(max(int(at - radius), 0), int(at + radius) + 2) for at in (y, x))
        patch = pixels[rows, columns]
        down, across = np.indices(patch.shape[:2])
        patch[np.hypot(across + columns.start - x, down + rows.start - y) <= radius] = colour

    for rock in arena.asteroids:
        disc(rock.x, rock.y, rock.radius, _ROCK)
    if world.powerup_weapon:
        disc(world.powerup_x, world.powerup_y, POWERUP_RADIUS, _POWERUP)
    for shot in arena.shots[: world.shots]:
        disc(shot.x, shot.y, shot.radius, _SHOT)
    for ship in arena.ships:
        if ship.alive:
            disc(ship.x, ship.y, ship.radius, _AGENT if ship.pilot == OUTSIDE else _OPPONENT)
    return pixels
