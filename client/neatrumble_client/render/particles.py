"""Sparks, trails and fireballs: lights that drift, slow down and fade."""

import math

import numpy as np
import pygame
from pygame import Surface

from neatrumble_client.art.glow import spark
from neatrumble_client.render.camera import Camera
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.theme import Colour

MAX_PARTICLES = 1500
_DRAG = 2.6
_FADE_STEPS = 6
_POSITION, _VELOCITY, _AGE, _LIFE, _RADIUS, _COLOUR = slice(0, 2), slice(2, 4), 4, 5, 6, 7


class Particles:
    def __init__(self) -> None:
        self._rows = np.zeros((0, 8))
        self._new: list[tuple[float, ...]] = []
        self._colours: dict[Colour, int] = {}
        self._rng = np.random.default_rng()

    def add(self, at: Point, velocity: Point, colour: Colour, radius: float, life: float) -> None:
        index = self._colours.setdefault(colour, len(self._colours))
        self._new.append((*at, *velocity, 0.0, life, radius, index))

    def burst(
        self, at: Point, colour: Colour, count: int, speed: float, radius: float, life: float
    ) -> None:
        for bearing, pace, lasting in self._rng.random((count, 3)).tolist():
            pace = speed * (0.2 + 0.8 * pace)
            velocity = (pace * math.cos(bearing * math.tau), pace * math.sin(bearing * math.tau))
            self.add(at, velocity, colour, radius, life * (0.5 + 0.5 * lasting))

    def advance(self, seconds: float) -> None:
        rows = self._rows
        rows[:, _POSITION] += rows[:, _VELOCITY] * seconds
        rows[:, _VELOCITY] *= math.exp(-_DRAG * seconds)
        rows[:, _AGE] += seconds
        living = rows[rows[:, _AGE] < rows[:, _LIFE]]
        self._rows = np.vstack([living, np.reshape(self._new, (-1, 8))])[-MAX_PARTICLES:]
        self._new.clear()

    def draw(self, surface: Surface, camera: Camera) -> None:
        pixels, visible = camera.project(self._rows[:, _POSITION], surface.get_rect(), 120)
        rows = self._rows[visible]
        fade = np.ceil((1 - rows[:, _AGE] / rows[:, _LIFE]) * _FADE_STEPS)
        strength = fade / _FADE_STEPS
        radius = np.ceil(rows[:, _RADIUS] * camera.zoom * (0.6 + 0.4 * strength)).astype(int)
        # Many particles look alike, so each picture is looked up once.
        looks = (radius * _FADE_STEPS + fade - 1) * len(self._colours) + rows[:, _COLOUR]
        _, firsts, picks = np.unique(looks, return_index=True, return_inverse=True)
        colours = list(self._colours)
        lights = [
            spark(colours[int(rows[row, _COLOUR])], int(radius[row]), float(strength[row]))
            for row in firsts.tolist()
        ]
        corners = zip(*(pixels[visible] - radius[:, None]).T.tolist(), strict=True)
        blits = zip(map(lights.__getitem__, picks.tolist()), corners, strict=True)
        surface.fblits(blits, pygame.BLEND_RGB_ADD)
