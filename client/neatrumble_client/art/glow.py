"""Soft lights. They are black at the rim, and are added to the picture, not laid over it."""

from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Surface

from neatrumble_client.ui.theme import Colour

Field = NDArray[np.float64]

BOLT_ANGLES = 72


def grid(radius: int) -> tuple[Field, Field]:
    """The x and y of each pixel of a square, from -1 to 1."""
    axis = (np.arange(2 * radius) + 0.5) / radius - 1
    x, y = np.meshgrid(axis, axis, indexing="ij")
    return x, y


def _light(colour: Colour, tint: Field, white: Field | None = None) -> Surface:
    rgb = tint[..., None] * np.array(colour)
    if white is not None:
        rgb += white[..., None] * 255
    return pygame.surfarray.make_surface(rgb.clip(0, 255).astype(np.uint8)).convert()


@lru_cache(maxsize=4096)
def spark(colour: Colour, radius: int, strength: float) -> Surface:
    falloff = (1 - np.hypot(*grid(radius))).clip(0)
    return _light(colour, strength * 1.3 * falloff**2, strength**2 * 0.7 * falloff**5)


@lru_cache(maxsize=1024)
def bubble(colour: Colour, radius: int, strength: float) -> Surface:
    """A shield: a bright rim at `radius`, with a haze inside and out."""
    outer = round(radius * 1.3)
    distance = np.hypot(*grid(outer)) * outer / radius
    rim = np.exp(-(((distance - 1) / 0.05) ** 2))
    haze = np.where(distance < 1, distance**5, ((1.3 - distance) / 0.3).clip(0) ** 3)
    return _light(colour, strength * (0.55 * rim + 0.4 * haze))


@lru_cache(maxsize=4096)
def bolt(colour: Colour, length: int, angle: int) -> Surface:
    """A laser bolt, its head near the middle. `angle` counts BOLT_ANGLES to a turn."""
    x, y = grid(length)
    turn = angle * 2 * np.pi / BOLT_ANGLES
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    distance = np.hypot(along - along.clip(-0.75, 0.3), across)
    fade = ((along + 1) / 1.1).clip(0, 1)
    halo = 1.25 * (1 - distance / 0.42).clip(0) ** 2
    return _light(colour, halo * fade, np.exp(-((distance / 0.075) ** 2)) * fade**2)
