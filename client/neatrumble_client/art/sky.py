"""The backdrop: a nebula and three depths of stars, each sliding at its own pace."""

from functools import lru_cache

import numpy as np
import pygame
from pygame import Surface

from neatrumble_client.art.glow import Field, spark
from neatrumble_client.ui.theme import SPACE

_CLOUD_CELLS = 192
_TILE = 1500  # units
# Share of the camera's movement, stars in a tile, radius in units, brightness.
_LAYERS = ((0.16, 190, 2.2, 0.7), (0.3, 90, 3.0, 0.8), (0.5, 30, 4.2, 0.9))
_TINTS = ((170, 195, 255), (255, 226, 190), (215, 220, 240))


def draw_sky(surface: Surface, x: float, y: float, scale: float) -> None:
    """Fill a surface with the sky as seen from a point of the world."""
    side = round(_TILE * scale)
    width, height = surface.get_size()
    tile = _nebula(side)
    for left in range(-(round(x * 0.06 * scale) % side), width, side):
        for top in range(-(round(y * 0.06 * scale) % side), height, side):
            surface.blit(tile, (left, top))
    span = np.array([max(side, width + 20), max(side, height + 20)])
    for depth, (pace, count, radius, brightness) in enumerate(_LAYERS):
        spots = (_scatter(depth, count) * span - np.array([x, y]) * pace * scale) % span - 20
        stars = [spark(tint, max(round(radius * scale), 2), brightness) for tint in _TINTS]
        surface.fblits(
            [(stars[index % 3], spot) for index, spot in enumerate(spots.tolist())],
            pygame.BLEND_RGB_ADD,
        )


@lru_cache
def _scatter(seed: int, count: int) -> Field:
    return np.random.default_rng(seed).random((count, 2))


def _clouds(seed: int) -> Field:
    """Noise that repeats at its edges, with a deviation of 1 and most power in large shapes."""
    noise = np.random.default_rng(seed).normal(size=(_CLOUD_CELLS, _CLOUD_CELLS))
    frequency = np.fft.fftfreq(_CLOUD_CELLS, 1 / _CLOUD_CELLS)
    weight = (np.hypot(*np.meshgrid(frequency, frequency)) + 1.2) ** -2.1
    clouds = np.fft.ifft2(np.fft.fft2(noise) * weight).real
    return np.asarray((clouds - clouds.mean()) / clouds.std())


@lru_cache(maxsize=1)
def _nebula(side: int) -> Surface:
    rgb = np.zeros((_CLOUD_CELLS, _CLOUD_CELLS, 3)) + SPACE
    for seed, tint in ((3, (24, 9, 40)), (8, (2, 21, 34))):
        rgb += (0.45 + 0.3 * _clouds(seed)).clip(0)[..., None] ** 2 * tint
    wrapped = np.pad(rgb, ((0, 1), (0, 1), (0, 0)), mode="wrap").astype(np.uint8)
    tile = pygame.transform.smoothscale(
        pygame.surfarray.make_surface(wrapped).convert(), (side, side)
    )
    dust = spark((150, 160, 200), max(round(1.6 * side / _TILE), 2), 0.55)
    tile.fblits([(dust, spot) for spot in (_scatter(9, 900) * side).tolist()], pygame.BLEND_RGB_ADD)
    return tile
