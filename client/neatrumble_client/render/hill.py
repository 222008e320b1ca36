"""Draws the hill, in the colour of the team that holds it."""

import math

import pygame

from neatrumble_client.art.palette import TEAM_COLOURS
from neatrumble_client.render.camera import Camera
from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.snapshot import RoundState

_TICKS = 24


def hill_colour(round_: RoundState) -> theme.Colour:
    return TEAM_COLOURS[round_.holder - 1] if round_.holder else theme.TEXT


def draw_hill(ui: Ui, camera: Camera, round_: RoundState) -> None:
    """Its marks turn while it is held, so that the colour is not the only sign."""
    if round_.hill is None:
        return
    centre, radius = (
        pygame.Vector2(camera.to_screen(*round_.hill[:2])),
        round_.hill[2] * camera.zoom,
    )
    if not ui.surface.get_rect().inflate(2 * radius, 2 * radius).collidepoint(centre):
        return
    colour, step = hill_colour(round_), max(round(radius / 40), 1)
    for layer, strength in enumerate((0.26, 0.18, 0.12, 0.07)):
        shade = theme.blend(theme.SPACE, colour, strength)
        pygame.draw.circle(ui.surface, shade, centre, radius - layer * step, step + 1)
    pygame.draw.aacircle(ui.surface, colour, centre, radius, ui.pixels(2))
    turn = math.fmod(12 * ui.now, 360) if round_.holder else 0.0
    for mark in range(_TICKS):
        way = pygame.Vector2(radius, 0).rotate(turn + mark * 360 / _TICKS)
        pygame.draw.aaline(ui.surface, colour, centre + way * 0.92, centre + way)
