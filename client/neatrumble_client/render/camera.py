"""Which part of the world is on the screen."""

import math

import numpy as np
from numpy.typing import NDArray
from pygame import Rect

from neatrumble_client.ui.canvas import Point

# Pixels for each of the world's at 1280×720. It shows a person nearly as far as a bot senses.
CLOSE_ZOOM = 0.8
_GLIDE = 7.0  # a second, toward a new subject
_JUMP = 60.0


class Camera:
    def __init__(self) -> None:
        self.x = self.y = 0.0
        self.zoom = 1.0
        self.centre: Point = (0.0, 0.0)  # the pixel at which (x, y) appears
        self._subject: Point | None = None
        self._lag: Point = (0.0, 0.0)
        self._shake = 0.0

    def follow(self, subject: Point, view: Rect, zoom: float, seconds: float) -> None:
        """Stay locked on a subject, and glide when it jumps or `view` changes."""
        keep = math.exp(-_GLIDE * seconds)
        if self._subject is None:
            keep = 0.0
        elif math.dist(subject, self._subject) > _JUMP:
            self._lag = (self.x - subject[0], self.y - subject[1])
        self._subject, self.zoom = subject, zoom
        self._lag = (self._lag[0] * keep, self._lag[1] * keep)
        self._shake *= keep
        self.x = subject[0] + self._lag[0] + self._shake * math.sin(self._shake * 37)
        self.y = subject[1] + self._lag[1] + self._shake * math.cos(self._shake * 53)
        self.centre = (
            view.centerx + (self.centre[0] - view.centerx) * keep,
            view.centery + (self.centre[1] - view.centery) * keep,
        )

    def shake(self, distance: float) -> None:
        self._shake = max(self._shake, distance)

    def to_screen(self, x: float, y: float) -> Point:
        return (x - self.x) * self.zoom + self.centre[0], (y - self.y) * self.zoom + self.centre[1]

    def to_world(self, x: float, y: float) -> Point:
        return (x - self.centre[0]) / self.zoom + self.x, (y - self.centre[1]) / self.zoom + self.y

    def project(
        self, points: NDArray[np.float64], screen: Rect, margin: float
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Return each row's pixel, and whether it is within a world distance of the screen."""
        pixels = (points - (self.x, self.y)) * self.zoom + self.centre
        reach = np.array(screen.size) / 2 + margin * self.zoom
        return pixels, (np.abs(pixels - screen.center) < reach).all(axis=1)
