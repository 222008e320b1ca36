"""A population in flight: translucent ships, their fading trails, and the best flight so far."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pygame
from pygame import Surface

from neatrumble_client.art import glow, sprites
from neatrumble_client.art.palette import BOT_COLOURS
from neatrumble_client.render.board import Board
from neatrumble_client.state.flights import Moment
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rules import BARE_RADIUS, TICK_RATE
from neatrumble_shared.wire import flights as wire
from neatrumble_shared.wire.messages import Paths
from neatrumble_shared.wire.snapshot import widened

_OPACITY = 200
_LEAST_SHIP = 7  # units
_TRAIL_STEP = 5.0  # pixels. Shorter pieces would cost more, and look beaded
_TRAIL_LIGHT, _TRAIL_WIDTH = 0.7, 1.5
_FADE_SECONDS = 0.1
_FADE = 248  # of 255: a trail halves in two seconds
_RING_SECONDS = 0.6
_BEST_SPEED, _BEST_SECONDS = 2.0, 4.0  # a long flight is shown faster still
_BEST_REST = 0.5  # seconds at its end, before the next is shown
_BLACK = (0, 0, 0)


@lru_cache(maxsize=4096)
def _translucent(picture: Surface) -> Surface:
    copy = picture.copy()
    copy.fill((255, 255, 255, _OPACITY), special_flags=pygame.BLEND_RGBA_MULT)
    return copy


@lru_cache(maxsize=64)
def _dimmed(colour: theme.Colour, light: float) -> theme.Colour:
    return theme.blend(_BLACK, colour, light)


def _centred(picture: Surface, at: Point) -> tuple[Surface, Point]:
    return picture, (at[0] - picture.width / 2, at[1] - picture.height / 2)


class _Flight:
    def __init__(self, at: Point, age: int, state: int) -> None:
        self.points, self.age, self.state = [at], age, state


class FlightRenderer:
    """Trails are drawn once, on a layer that fades, so a frame's cost is not their length."""

    def __init__(self, ui: Ui, board: Board) -> None:
        self._ui, self._board = ui, board
        self.spots: dict[int, Point] = {}  # by member, in pixels of the board
        self._flights: dict[int, _Flight] = {}
        self._layer, self._veil = Surface((0, 0)), Surface((0, 0))
        self._unfaded = 0.0
        self._rings: list[tuple[Point, theme.Colour, float]] = []
        self._stamped: Paths | None = None
        self._best: list[Point] = []
        self._best_since = -math.inf

    def draw_flights(
        self, moment: Moment, colours: Mapping[int, theme.Colour], picked: int | None, moving: bool
    ) -> None:
        canvas, zoom = self._begin(moving), self._board.zoom
        rows = moment.learners.tolist()
        self.spots, flights, ships, halos = {}, {}, [], []
        for member, x, y, heading, state, age in rows:
            if state != wire.WAITING:
                at = self.spots[member] = (x * zoom, y * zoom)
                colour = colours.get(member, theme.MUTED)
                flights[member] = self._trace(member, at, age, state, colour)
            if state == wire.FLYING:
                picture = _translucent(self._craft(colour, heading))
                ships.append(_centred(picture, at))
                halos.append(_centred(glow.spark(colour, picture.width * 2 // 3, 0.4), at))
        self._flights, self._best_since = flights, -math.inf
        canvas.blit(self._layer, (0, 0), special_flags=pygame.BLEND_RGB_ADD)
        row = next((index for index, row in enumerate(rows) if row[0] == picked), None)
        self._draw_things(canvas, moment, row)
        canvas.fblits(halos, pygame.BLEND_RGB_ADD)
        canvas.fblits(ships)
        self._draw_rings(canvas)
        if picked is not None and picked in flights and row is not None:
            path = [*flights[picked].points, self.spots[picked]]
            self._draw_star(canvas, path, rows[row][3], theme.WHITE)

    def draw_paths(self, paths: Paths) -> None:
        """Fast-forward: the latest flights at a stroke, and the best one flown."""
        canvas, now = self._begin(moving=True), self._ui.now
        self.spots, self._flights = {}, {}
        if paths is not self._stamped:
            self._stamped = paths
            self._fade(200)
            for path, succeeded in paths.latest:
                if len(points := self._points(path)) > 1:
                    colour = theme.GOOD if succeeded else _dimmed(BOT_COLOURS[0], 0.45)
                    pygame.draw.aalines(self._layer, colour, False, points)
        canvas.blit(self._layer, (0, 0), special_flags=pygame.BLEND_RGB_ADD)
        if now - self._best_since > len(self._best) / self._best_rate + _BEST_REST:
            self._best, self._best_since = self._points(paths.best), now
        if len(self._best) > 1:
            reached = min((now - self._best_since) * self._best_rate, len(self._best) - 1.001)
            *flown, ahead = self._best[: int(reached) + 2]
            step = pygame.Vector2(ahead) - flown[-1]
            x, y = flown[-1] + step * (reached % 1)
            self._draw_star(canvas, [*flown, (x, y)], math.atan2(step.y, step.x), theme.GOLD)
            ui, area = self._ui, self._board.area
            at = (area.x + x / ui.scale, area.y + y / ui.scale - 18)
            ui.text("best so far", at, 12, theme.GOLD, bold=True, anchor="midbottom")

    @property
    def _best_rate(self) -> float:
        """Points a second."""
        return max(_BEST_SPEED * TICK_RATE / wire.TICKS_PER_FRAME, len(self._best) / _BEST_SECONDS)

    def clear(self) -> None:
        self.spots, self._flights = {}, {}
        self._layer = Surface((0, 0))

    def _begin(self, moving: bool) -> Surface:
        canvas = self._board.canvas(self._ui)
        if self._layer.size != canvas.size:
            self._layer, self._veil = Surface(canvas.size), Surface(canvas.size)
            self._flights, self._best_since = {}, -math.inf
        self._unfaded += self._ui.seconds * moving
        if self._unfaded > _FADE_SECONDS:
            self._unfaded = 0.0
            self._fade(_FADE)
        return canvas

    def _fade(self, kept: int) -> None:
        """Multiplying rounds up, and alone would leave a haze for ever."""
        for level, blend in ((kept, pygame.BLEND_RGB_MULT), (1, pygame.BLEND_RGB_SUB)):
            self._veil.fill((level, level, level))
            self._layer.blit(self._veil, (0, 0), special_flags=blend)

    def _trace(self, member: int, at: Point, age: int, state: int, colour: theme.Colour) -> _Flight:
        flight = self._flights.get(member)
        if flight is None or age < flight.age:
            return _Flight(at, age, state)
        if math.dist(flight.points[-1], at) >= _TRAIL_STEP:
            ink, width = _dimmed(colour, _TRAIL_LIGHT), self._ui.pixels(_TRAIL_WIDTH)
            pygame.draw.aaline(self._layer, ink, flight.points[-1], at, width)
            flight.points.append(at)
        if state not in (flight.state, wire.FLYING):
            ink = theme.GOOD if state == wire.SUCCEEDED else theme.BAD
            self._rings.append((at, ink, self._ui.now))
        flight.age, flight.state = age, state
        return flight

    def _draw_things(self, canvas: Surface, moment: Moment, picked_row: int | None) -> None:
        """What each learner meets is faint, but for the picked one's."""
        lights: list[tuple[Surface, Point]] = []
        bodies: list[tuple[Surface, Point]] = []
        zoom = self._board.zoom
        length = max(round(26 * zoom), 4)
        for row, x, y, heading, kind, radius in moment.things.tolist():
            colour = theme.ACCENT if kind == wire.OWN_SHOT else theme.BAD
            if kind == wire.ASTEROID:
                picture = sprites.asteroid(0, max(round(radius * zoom), 2))
            elif kind in (wire.FOE, wire.WRECK):
                picture = self._craft(
                    colour if kind == wire.FOE else theme.RAISED, heading, "script"
                )
                picture = picture if row == picked_row else _translucent(picture)
            elif row == picked_row:
                angle = round(heading / math.tau * glow.BOLT_ANGLES) % glow.BOLT_ANGLES
                picture = glow.bolt(colour, length, angle)
            else:
                picture = glow.spark(
                    colour, max(length // 3, 3), 0.4 if kind == wire.OWN_SHOT else 0.7
                )
            layer = lights if kind in (wire.FOES_SHOT, wire.OWN_SHOT) else bodies
            layer.append(_centred(picture, (x * zoom, y * zoom)))
        canvas.fblits(lights, pygame.BLEND_RGB_ADD)
        canvas.fblits(bodies)

    def _draw_rings(self, canvas: Surface) -> None:
        now, lights = self._ui.now, []
        self._rings = [ring for ring in self._rings if now - ring[2] < _RING_SECONDS]
        for (x, y), colour, since in self._rings:
            age = round((now - since) / _RING_SECONDS * 12) / 12
            ring = glow.bubble(colour, self._ui.pixels(7 + 16 * age), 1.2 * (1 - age))
            lights.append(_centred(ring, (x, y)))
        canvas.fblits(lights, pygame.BLEND_RGB_ADD)

    def _draw_star(
        self, canvas: Surface, path: list[Point], heading: float, colour: theme.Colour
    ) -> None:
        """One ship that stands out, with the whole of its path."""
        for start, end in pairwise(path):
            pygame.draw.aaline(canvas, colour, start, end, self._ui.pixels(2))
        halo, ship = glow.spark(colour, self._ui.pixels(34), 0.5), self._craft(colour, heading)
        canvas.blit(halo, halo.get_rect(center=path[-1]), special_flags=pygame.BLEND_RGB_ADD)
        canvas.blit(ship, ship.get_rect(center=path[-1]))

    def _craft(self, colour: theme.Colour, heading: float, shape: sprites.Shape = "bot") -> Surface:
        radius = max((BARE_RADIUS + 1) * self._board.zoom, self._ui.pixels(_LEAST_SHIP))
        return sprites.craft(shape, colour, radius, math.cos(heading), math.sin(heading))

    def _points(self, path: bytes) -> list[Point]:
        rows = widened(path, wire.POINT)
        points: list[Point] = (np.stack([rows["x"], rows["y"]], 1) * self._board.zoom).tolist()
        return points
