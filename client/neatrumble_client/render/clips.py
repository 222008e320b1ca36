"""A clip, played over and over in a square."""

import math

import pygame
from pygame import FRect

from neatrumble_client.art import sprites
from neatrumble_client.art.palette import SCRIPT_COLOUR
from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.wire import flights
from neatrumble_shared.wire.results import Clip
from neatrumble_shared.wire.snapshot import widened

_SHIP = 24.0  # pixels of the world


def draw_clip(ui: Ui, square: FRect, clip: Clip | None, colour: theme.Colour) -> None:
    ui.box(square, theme.WELL)
    if not (clip and clip.frames):
        return
    frame = clip.frames[int(ui.now * TICK_RATE / flights.TICKS_PER_FRAME) % len(clip.frames)]
    zoom = square.w / max(clip.size, 1.0)
    radius = max(_SHIP * zoom, 8)
    dots = {flights.OWN_SHOT: colour, flights.OWN_MINE: theme.BAD, flights.FOES_SHOT: theme.FAINT}
    with ui.clipped(square):
        for x, y, heading, kind in widened(frame, flights.SIGHT).tolist():
            at = square.x + x * zoom, square.y + y * zoom
            if kind in dots:
                size = radius * (0.7 if kind == flights.OWN_MINE else 0.35)
                pygame.draw.rect(ui.surface, dots[kind], ui.place(FRect(at, (size, size))))
            else:
                ink = colour if kind == flights.OWN_SHIP else SCRIPT_COLOUR
                facing = math.cos(heading), math.sin(heading)
                ui.picture(sprites.craft("bot", ink, ui.pixels(radius), *facing), at)
