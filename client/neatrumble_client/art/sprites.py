"""Ships, asteroids, mines, rockets and power-ups. Each is drawn large, then shrunk smooth."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
import pygame
from pygame import Surface

from neatrumble_client.art.glow import grid
from neatrumble_client.ui.theme import GOLD, SPACE, WHITE, Colour, blend
from neatrumble_shared.rules import DOUBLE, ROCKET, TRIPLE

# People, bots and scripts differ in outline as well as in colour.
Shape = Literal["person", "bot", "script", "rocket", "mine"]
Outline = Sequence[tuple[float, float]]

ANGLES = 96
_STEEL = (44, 52, 76)
_MASTER = 96

# Plates of the right half, nose toward +x, each with how far its colour is moved: toward
# white above 0, toward dark steel below.
_PLATES: dict[Shape, list[tuple[float, Outline]]] = {
    "person": [
        (-0.75, [(-0.3, 0), (-0.3, 0.34), (-0.88, 0.3), (-0.8, 0)]),
        (0.0, [(0.42, 0.1), (-0.42, 0.9), (-0.72, 0.86), (-0.44, 0.3), (-0.44, 0.1)]),
        (0.55, [(0.2, 0.74), (-0.34, 0.88), (-0.74, 0.88), (-0.68, 0.7), (-0.3, 0.68)]),
        (0.7, [(1.05, 0), (0.42, 0.23), (-0.4, 0.27), (-0.66, 0)]),
        (-0.95, [(0.56, 0), (0.2, 0.13), (-0.08, 0.11), (-0.16, 0)]),
    ],
    "bot": [
        (-0.75, [(-0.3, 0), (-0.3, 0.3), (-0.86, 0.24), (-0.86, 0)]),
        (-0.1, [(0.95, 0.3), (0.42, 0.76), (-0.3, 0.86), (-0.76, 0.5), (-0.3, 0.2), (0.14, 0.48)]),
        (0.45, [(0.95, 0.3), (0.42, 0.76), (-0.3, 0.86), (0.34, 0.62)]),
        (-0.6, [(0.52, 0), (0.22, 0.36), (-0.36, 0.38), (-0.64, 0)]),
        (0.85, [(0.3, 0), (0.1, 0.17), (-0.14, 0.17), (-0.3, 0)]),
    ],
    "script": [
        (-0.55, [(0.3, 0.42), (0.1, 0.78), (-0.74, 0.78), (-0.74, 0.42)]),
        (0.0, [(0.92, 0), (0.78, 0.24), (0.3, 0.5), (-0.6, 0.5), (-0.6, 0)]),
        (-0.9, [(0.5, 0), (0.44, 0.2), (0.2, 0.28), (0.2, 0)]),
    ],
    "rocket": [
        (0.0, [(-0.1, 0.2), (-0.9, 0.58), (-0.7, 0.1)]),
        (0.85, [(0.5, 0), (0.5, 0.26), (-0.7, 0.26), (-0.7, 0)]),
        (0.0, [(1.05, 0), (0.8, 0.2), (0.45, 0.27), (0.45, 0)]),
    ],
    "mine": [
        (
            0.0,
            [
                (reach * math.cos(step * math.pi / 8), reach * math.sin(step * math.pi / 8))
                for step, reach in enumerate([1.05, 0.6] * 4 + [1.05])
            ],
        ),
        (-0.9, [(0.46, 0), (0.33, 0.33), (0, 0.46), (-0.33, 0.33), (-0.46, 0)]),
    ],
}


@lru_cache(maxsize=256)
def _master(shape: Shape, colour: Colour, radius: int) -> Surface:
    half = round(_MASTER * 1.2)
    canvas = Surface((2 * half, 2 * half), pygame.SRCALPHA)
    for tone, outline in _PLATES[shape]:
        paint = blend(colour, WHITE if tone > 0 else _STEEL, abs(tone))
        sides = [
            [(half + x * _MASTER, half + side * y * _MASTER) for x, y in outline]
            for side in (1, -1)
        ]
        for points in sides:
            pygame.draw.polygon(canvas, SPACE, points, 7)
        for points, shade in zip(sides, (0.24, 0.0), strict=True):
            pygame.draw.polygon(canvas, blend(paint, SPACE, shade), points)
    return pygame.transform.smoothscale_by(canvas, 2 * radius / _MASTER)


@lru_cache(maxsize=6144)
def _turned(shape: Shape, colour: Colour, radius: int, angle: int) -> Surface:
    large = pygame.transform.rotozoom(_master(shape, colour, radius), -angle * 360 / ANGLES, 1)
    return pygame.transform.smoothscale_by(large, 0.5)


def craft(shape: Shape, colour: Colour, radius: float, hx: float = 0, hy: float = -1) -> Surface:
    """A craft of `radius` pixels that faces along (hx, hy)."""
    angle = round(math.atan2(hy, hx) / math.tau * ANGLES) % ANGLES
    return _turned(shape, colour, max(round(radius), 2), angle)


@lru_cache(maxsize=96)
def asteroid(variety: int, radius: int) -> Surface:
    """A cratered rock, lit from the top left."""
    rng = np.random.default_rng(variety)
    half = round(radius * 1.08) + 1
    x, y = (axis * half / radius for axis in grid(half))
    bearing = np.arctan2(y, x)
    edge = 0.99 + sum(
        0.05 / lobes**0.7 * np.sin(lobes * bearing + rng.uniform(0, math.tau))
        for lobes in (3, 4, 5, 7, 11)
    )
    reach = np.hypot(x, y) / edge
    height = 0.8 * np.sqrt((1.04 - reach**2).clip(0))
    for _ in range(11):
        crater_x, crater_y, width = *rng.uniform(-0.75, 0.75, 2), rng.uniform(0.07, 0.26)
        inside = ((x - crater_x) ** 2 + (y - crater_y) ** 2) / width**2
        height += width * 0.3 * (1.1 * inside - 0.9) * np.exp(-(inside**1.5))
    for wave in rng.normal(0, 13, (12, 2)):
        height += 0.003 * np.sin(wave[0] * x + wave[1] * y + wave.sum())
    slope_x, slope_y = np.gradient(height, 1 / radius)
    lit = (0.5 * slope_x + 0.6 * slope_y + 0.62) / np.sqrt(slope_x**2 + slope_y**2 + 1)
    stone = np.array([128, 116, 106]) + rng.uniform(-8, 8) * np.array([1, 0, -1.5])
    rgb = np.array([24, 28, 46]) + lit.clip(0)[..., None] ** 1.4 * stone
    rock = pygame.surfarray.make_surface(rgb.clip(0, 255).astype(np.uint8)).convert_alpha()
    pygame.surfarray.pixels_alpha(rock)[:] = ((1 - reach) * radius).clip(0, 1) * 255
    rock.set_alpha(255, pygame.RLEACCEL)
    return rock


@lru_cache(maxsize=32)
def powerup(weapon: int, radius: int) -> Surface:
    """A golden hexagon that shows the weapon inside it."""
    half = _MASTER
    canvas = Surface((2 * half, 2 * half), pygame.SRCALPHA)
    for paint, reach in ((GOLD, 0.98), (blend(SPACE, GOLD, 0.16), 0.82)):
        corners = [pygame.Vector2(0, half * reach).rotate(60 * step) for step in range(6)]
        pygame.draw.polygon(canvas, paint, [corner + pygame.Vector2(half) for corner in corners])
    if weapon == ROCKET:
        rocket = craft("rocket", GOLD, half * 0.6)
        canvas.blit(rocket, rocket.get_rect(center=(half, half)))
    strokes = {DOUBLE: [(-20, -20), (20, 20)], TRIPLE: [(-18, -40), (0, 0), (18, 40)]}
    for foot, head in strokes.get(weapon, []):
        pygame.draw.line(canvas, WHITE, (half + foot, half + 40), (half + head, half - 40), 13)
    return pygame.transform.smoothscale(canvas, (2 * radius, 2 * radius))


@lru_cache(maxsize=1)
def crosshair() -> pygame.Cursor:
    sight = Surface((124, 124), pygame.SRCALPHA)
    for colour, width in ((SPACE, 15), (WHITE, 7)):
        pygame.draw.circle(sight, colour, (62, 62), 36 + width // 2, width)
        pygame.draw.circle(sight, colour, (62, 62), width // 2 + 3)
    return pygame.Cursor((15, 15), pygame.transform.smoothscale(sight, (31, 31)))
