"""The parts of the world that walls hide from a ship, which makes plain why nobody shows there."""

import cmath
import math

import pygame
from pygame import Rect, Surface

from neatrumble_client.render.camera import Camera
from neatrumble_client.ui.canvas import Point
from neatrumble_shared.world import World

_SHADE = (1, 2, 6)
_FAN = 4  # sides of a shadow's far end, which may span nearly a half turn


def draw_shadows(surface: Surface, camera: Camera, world: World, eye: Point) -> None:
    origin, clip = complex(*camera.to_screen(*eye)), surface.get_clip()
    side = world.size * camera.zoom
    screen = Rect(camera.to_screen(0, 0), (side, side)).clip(clip)
    surface.set_clip(screen)
    far = 1.2 * (abs(origin - complex(*screen.center)) + math.hypot(*screen.size) / 2)
    for wall in world.walls:
        start = complex(wall.x - eye[0], wall.y - eye[1]) * camera.zoom
        end = start + complex(wall.ux, wall.uy) * wall.length * camera.zoom
        first, last = _outline(start, end, wall.radius * camera.zoom)
        turn, reach = cmath.phase(last / first), max(far, 1.2 * abs(first), 1.2 * abs(last))
        fan = (cmath.rect(reach, cmath.phase(last) - turn * n / _FAN) for n in range(_FAN + 1))
        corners = [(at.real, at.imag) for at in (origin + p for p in (first, last, *fan))]
        (left, right), (top, bottom) = (
            (min(axis), max(axis)) for axis in zip(*corners, strict=True)
        )
        if screen.colliderect(left, top, right - left, bottom - top):
            pygame.draw.polygon(surface, _SHADE, corners)
    surface.set_clip(clip)


def _outline(start: complex, end: complex, radius: float) -> tuple[complex, complex]:
    """The two points at which lines from the origin graze a capsule."""
    grazes = []
    for centre in (start, end):
        distance = max(abs(centre), radius + 1)
        spread = math.asin(radius / distance)
        length, bearing = distance * math.cos(spread), cmath.phase(centre)
        grazes += [cmath.rect(length, bearing + side * spread) for side in (-1, 1)]
    grazes.sort(key=lambda point: cmath.phase(point * (start or 1).conjugate()))
    return grazes[0], grazes[-1]
