"""A course seen from above, in a square of the window."""

import math
from functools import lru_cache

import pygame
from pygame import FRect, Surface

from neatrumble_client.art import glow, sprites
from neatrumble_client.art.sky import draw_sky
from neatrumble_client.art.walls import WALL_COLOUR, draw_walls, plan
from neatrumble_client.state.course_pieces import Piece, Spot, pieces
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.courses import Course, Opponent
from neatrumble_shared.maps import Map, Wall, Zone
from neatrumble_shared.rules import SHIELDED_RADIUS

_GRID = 100
_GRID_COLOUR = (9, 13, 24)  # added to the sky
_START_COLOUR = (150, 170, 220)


class Board:
    def __init__(self) -> None:
        self.area = FRect()
        self.zoom = 1.0  # pixels for each of the world's
        self._units = 1.0  # the same in units

    def fit(self, ui: Ui, area: FRect, size: float) -> None:
        self.area, self.zoom, self._units = area, ui.place(area).w / size, area.w / size

    def canvas(self, ui: Ui) -> Surface:
        return ui.surface.subsurface(ui.place(self.area).clip(ui.surface.get_rect()))

    def to_world(self, at: Point) -> Spot:
        return (at[0] - self.area.x) / self._units, (at[1] - self.area.y) / self._units

    def to_screen(self, x: float, y: float) -> Point:
        return self.area.x + x * self._units, self.area.y + y * self._units

    def draw(self, ui: Ui, course: Course) -> None:
        canvas = self.canvas(ui)
        canvas.blit(_floor(Map("", size=course.size, walls=course.walls), canvas.size, ui.scale))
        with ui.clipped(self.area):
            for piece in pieces(course):
                if piece.kind != "walls":
                    self.draw_piece(ui, piece)

    def draw_piece(self, ui: Ui, piece: Piece) -> None:
        part = piece.part
        if isinstance(part, Wall):
            self._capsule(ui, part, part.thickness, WALL_COLOUR)
            self._capsule(ui, part, part.thickness * 0.7, theme.RAISED)
        elif isinstance(part, Opponent):
            self._opponent(ui, part)
        elif piece.kind == "beacon":
            self._beacon(ui, part)
        else:
            self._start(ui, part)

    def outline(self, ui: Ui, piece: Piece, colour: theme.Colour) -> None:
        part = piece.part
        if isinstance(part, Wall):
            ends = [self.to_screen(part.x1, part.y1), self.to_screen(part.x2, part.y2)]
            ui.lines(ends, colour, 2)
            for end in ends:
                ui.circle(end, 5, colour)
        else:
            radius = part.radius if isinstance(part, Zone) else 1.8 * SHIELDED_RADIUS
            ui.circle(self.to_screen(part.x, part.y), radius * self._units, colour, 2)

    def _capsule(self, ui: Ui, wall: Wall, thickness: float, colour: theme.Colour) -> None:
        ends = [self.to_screen(wall.x1, wall.y1), self.to_screen(wall.x2, wall.y2)]
        ui.lines(ends, colour, thickness * self._units)
        for end in ends:
            ui.circle(end, thickness * self._units / 2, colour)

    def _start(self, ui: Ui, zone: Zone) -> None:
        at = self.to_screen(zone.x, zone.y)
        ui.picture(_dashed_ring(max(round(zone.radius * self.zoom), 4)), at)
        ui.text("START", at, 10, theme.FAINT, bold=True, anchor="center")

    def _beacon(self, ui: Ui, zone: Zone) -> None:
        at, radius = self.to_screen(zone.x, zone.y), zone.radius * self._units
        light = glow.spark(theme.GOOD, ui.pixels(min(radius, 40) * 1.7), 0.8)
        ui.picture(light, at, blend=pygame.BLEND_RGB_ADD)
        ui.circle(at, radius, theme.GOOD, 1.5)
        age = ui.now * 0.5 % 1
        ui.circle(at, radius + 22 * age, theme.blend(theme.GOOD, theme.SPACE, 0.3 + 0.7 * age), 1)

    def _opponent(self, ui: Ui, opponent: Opponent) -> None:
        at, radius = self.to_screen(opponent.x, opponent.y), max(SHIELDED_RADIUS * self._units, 9)
        light = glow.spark(theme.BAD, ui.pixels(radius * 3), 0.4)
        ui.picture(light, at, blend=pygame.BLEND_RGB_ADD)
        ui.circle(at, radius * 1.3, theme.BAD, 1.5 if opponent.pilot == "turret" else 1)
        if opponent.pilot == "turret":
            ui.picture(sprites.craft("script", theme.BAD, ui.pixels(radius), -1, 0), at)
        else:
            ui.text(opponent.pilot, (at[0], at[1] + radius * 1.4), 10, theme.BAD, anchor="midtop")


@lru_cache(maxsize=2)
def _floor(map: Map, size: tuple[int, int], scale: float) -> Surface:
    floor, grid, zoom = Surface(size), Surface(size), size[0] / map.size
    draw_sky(floor, 0, 0, scale)
    floor.fill((150, 150, 150), special_flags=pygame.BLEND_RGB_MULT)  # so that trails stand out
    for step in range(_GRID, int(map.size), _GRID):
        pygame.draw.line(grid, _GRID_COLOUR, (step * zoom, 0), (step * zoom, size[1]))
        pygame.draw.line(grid, _GRID_COLOUR, (0, step * zoom), (size[0], step * zoom))
    floor.blit(grid, special_flags=pygame.BLEND_RGB_ADD)
    draw_walls(floor, map, (0, 0), zoom)
    pygame.draw.rect(floor, theme.blend(theme.EDGE, WALL_COLOUR, 0.5), floor.get_rect(), 2)
    return floor


@lru_cache(maxsize=32)
def _dashed_ring(radius: int) -> Surface:
    ring = Surface((2 * radius + 4, 2 * radius + 4), pygame.SRCALPHA)
    centre, dashes = pygame.Vector2(radius + 2), max(round(math.tau * radius / 12), 6)
    pygame.draw.circle(ring, (*_START_COLOUR, 14), centre, radius)
    for dash in range(dashes):
        start, end = (
            centre + pygame.Vector2(radius, 0).rotate(360 * (dash + part) / dashes)
            for part in (0, 0.5)
        )
        pygame.draw.aaline(ring, theme.FAINT, start, end)
    ring.set_alpha(255, pygame.RLEACCEL)
    return ring


def draw_thumbnail(ui: Ui, square: FRect, course: Course) -> None:
    ui.box(square, theme.WELL, theme.EDGE, 4)
    side, units = ui.place(square).w, square.w / course.size
    if course.walls:
        ui.picture(plan(Map("", size=course.size, walls=course.walls), side), square.center)
    inks = {"starts": theme.FAINT, "beacon": theme.GOOD, "opponents": theme.BAD}
    with ui.clipped(square):
        for kind, part in pieces(course):
            if not isinstance(part, Wall):
                radius = max(part.radius * units, 3) if isinstance(part, Zone) else 3
                at = (square.x + part.x * units, square.y + part.y * units)
                ui.circle(at, radius, inks[kind], 1 if kind == "starts" else 0)
