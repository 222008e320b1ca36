"""Pictures of walls, shaded by each pixel's distance from them, so that walls that meet merge."""

from functools import lru_cache

import numpy as np
import pygame
from pygame import Surface

from neatrumble_shared.geometry import Capsule, capsules, clearance
from neatrumble_shared.maps import Map

WALL_COLOUR = (70, 150, 255)
TILE = 128
_GLOW = 22.0
_HATCH = 26.0
_STEPS = 4  # of the shading, to a pixel
# By distance from the surface in the world, inside first: red, green, blue and opacity.
_SHADES = {
    -26.0: (17, 26, 52, 255),
    -15.0: (20, 32, 64, 255),
    -13.0: (12, 18, 38, 255),
    -11.0: (34, 58, 108, 255),
    -4.0: (44, 84, 156, 255),
    -2.5: (150, 205, 255, 255),
    -0.6: (120, 185, 255, 255),
    0.6: (*WALL_COLOUR, 105),
    8.0: (*WALL_COLOUR, 36),
    _GLOW: (*WALL_COLOUR, 0),
}


@lru_cache(maxsize=4)
def _shading(zoom: float) -> np.ndarray:
    """A row of colour for each step of distance. Seen from afar, the rim stays a pixel wide."""
    stops = np.array(list(_SHADES)) * max(zoom, 0.45)
    distances = np.arange(stops[0], stops[-1] + 1, 1 / _STEPS)
    channels = [
        np.interp(distances, stops, values) for values in zip(*_SHADES.values(), strict=True)
    ]
    return np.stack(channels, axis=-1).astype(np.uint8)


def _distances(walls: list[Capsule], x: np.ndarray, y: np.ndarray) -> np.ndarray:
    nearest = np.full((len(y), len(x)), np.inf, np.float32)
    for wall in walls:
        dx, dy = x - wall.x, y[:, None] - wall.y
        along = np.clip(dx * wall.ux + dy * wall.uy, 0, wall.length)
        distance = np.sqrt((dx - along * wall.ux) ** 2 + (dy - along * wall.uy) ** 2)
        np.minimum(nearest, distance - wall.radius, out=nearest)
    return nearest


@lru_cache(maxsize=1024)
def tile(map: Map, zoom: float, column: int, row: int) -> Surface | None:
    """A square of the map's picture at this zoom, or None if no wall shows in it."""
    scale = max(zoom, 0.45)
    middle = ((column + 0.5) * TILE / zoom, (row + 0.5) * TILE / zoom)
    reach = (0.71 * TILE + _GLOW * scale) / zoom
    walls = [wall for wall in capsules(map.walls) if clearance(wall, *middle)[0] < reach]
    if not walls:
        return None
    x, y = ((np.arange(TILE, dtype=np.float32) + 0.5 + n * TILE) / zoom for n in (column, row))
    inward = _distances(walls, x, y) * zoom - min(_SHADES) * scale
    pixels = _shading(zoom).take((inward * _STEPS).astype(np.intp), axis=0, mode="clip")
    hatch = (1.2 - abs((x + y[:, None]) % _HATCH - _HATCH / 2) * zoom).clip(0, 1)
    lift = (hatch * (inward < 8 * scale) * 20 * min(zoom, 1)).astype(np.uint8)
    pixels[..., :3] += lift[..., None]
    pixels[(x > map.size) | (y > map.size)[:, None], 3] = 0
    return pygame.image.frombytes(pixels.tobytes(), (TILE, TILE), "RGBA").convert_alpha()


def draw_walls(surface: Surface, map: Map, corner: tuple[float, float], zoom: float) -> None:
    """`corner` is the pixel at which the world's top left lies."""
    if not map.walls:
        return
    clip, (left, top) = surface.get_clip(), (round(corner[0]), round(corner[1]))
    last = int(map.size * zoom) // TILE
    columns, rows = (
        range(max(low // TILE, 0), min(high // TILE, last) + 1)
        for low, high in (
            (clip.left - left, clip.right - left),
            (clip.top - top, clip.bottom - top),
        )
    )
    surface.fblits(
        (picture, (left + column * TILE, top + row * TILE))
        for column in columns
        for row in rows
        if (picture := tile(map, zoom, column, row))
    )


@lru_cache(maxsize=16)
def plan(map: Map, side: int) -> Surface:
    """The whole map's walls in one flat colour, for a minimap."""
    zoom = side / map.size
    axis = (np.arange(side, dtype=np.float32) + 0.5) / zoom
    cover = (0.8 - _distances(list(capsules(map.walls)), axis, axis) * zoom).clip(0, 1)
    picture = Surface((side, side), pygame.SRCALPHA)
    picture.fill((72, 116, 190))
    pygame.surfarray.pixels_alpha(picture)[:] = 255 * cover.T
    return picture
