"""Draws the arena through a camera."""

import math

import numpy as np
import pygame
from pygame import FRect, Rect

from neatrumble_client.art import glow, sprites
from neatrumble_client.art.palette import KIND_COLOURS
from neatrumble_client.art.sky import draw_sky
from neatrumble_client.art.walls import WALL_COLOUR, draw_walls
from neatrumble_client.render.camera import Camera
from neatrumble_client.render.effects import FIRE, Effects
from neatrumble_client.render.hill import draw_hill
from neatrumble_client.render.shadows import draw_shadows
from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.roster import RosterView, ShipStyle
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared import rules
from neatrumble_shared.species import PLAIN_KIND, kind_of
from neatrumble_shared.wire.snapshot import Rows

_GRID = 196
_GRID_COLOUR = (30, 40, 72)
_ROCK_VARIETIES = 6
_LEAST_SHIP = 9  # units, so that ships can be told apart in the view of the whole arena


def draw_mark(ui: Ui, at: Point, radius: float, colour: theme.Colour) -> None:
    """The rim shows it even where a squad has its team's colour."""
    for ink, rim in ((theme.SPACE, 2.2), (theme.WHITE, 1.2), (colour, 0)):
        ui.circle(at, radius + rim, ink)


class ArenaRenderer:
    def __init__(self, ui: Ui, camera: Camera, effects: Effects) -> None:
        self._ui, self._camera, self._effects = ui, camera, effects

    def draw(self, state: RenderState, session: GameView) -> None:
        ui, camera, seats, snapshot = self._ui, self._camera, session.seats, state.snapshot
        draw_sky(ui.surface, camera.x, camera.y, ui.scale)
        if state.eye:
            draw_shadows(ui.surface, camera, session.world, state.eye)
        self._floor(session.world.size)
        draw_hill(ui, camera, snapshot.state)
        if snapshot.beacon:
            self._beacon(camera.to_screen(*snapshot.beacon), theme.GOOD)
        for spot, colour in session.squad_beacons:
            self._beacon(camera.to_screen(*spot), colour)
        if snapshot.powerup:
            x, y, weapon = snapshot.powerup
            at = camera.to_screen(x, y)
            self._light(glow.spark(theme.GOLD, self._size(64), self._pulse(0.4, 0.7, 3)), at)
            self._sprite(sprites.powerup(weapon, self._size(self._effects.sizes.powerup + 2)), at)
        for index, (x, y, radius) in enumerate(state.asteroids.tolist()):
            if self._visible(at := camera.to_screen(x, y), radius):
                self._sprite(sprites.asteroid(index % _ROCK_VARIETIES, self._size(radius)), at)
        self._effects.draw(ui.surface)
        self._shots(state.shots, seats)
        draw_walls(ui.surface, session.world.map, camera.to_screen(0, 0), camera.zoom)
        shown = {}
        for ship in state.ships.values():
            if ship.alive and self._visible(at := camera.to_screen(ship.x, ship.y), 70):
                self._ship(ship, seats[ship.seat], at)
                shown[ship] = (at[0] / ui.scale, at[1] / ui.scale)
        self._label(shown, session)

    def _floor(self, world_size: float) -> None:
        surface, camera = self._ui.surface, self._camera
        side = world_size * camera.zoom
        left, top = camera.to_screen(0, 0)
        screen = surface.get_rect()
        marks = np.linspace(0, side, round(world_size / _GRID) + 1)[1:-1]
        arm = self._size(5)
        for x in (x for x in (marks + left).tolist() if 0 <= x < screen.w):
            for y in (y for y in (marks + top).tolist() if 0 <= y < screen.h):
                pygame.draw.line(surface, _GRID_COLOUR, (x - arm, y), (x + arm, y))
                pygame.draw.line(surface, _GRID_COLOUR, (x, y - arm), (x, y + arm))
        walls, step = Rect(left, top, side, side), self._size(3)
        for layer, strength in enumerate((1.0, 0.36, 0.24, 0.16, 0.1, 0.06), start=1):
            colour = theme.blend((10, 14, 30), WALL_COLOUR, strength)
            pygame.draw.rect(
                surface, colour, walls.inflate(2 * layer * step, 2 * layer * step), step
            )

    def _beacon(self, at: Point, light: theme.Colour) -> None:
        self._light(glow.spark(light, self._size(46), 0.9), at)
        for wave in range(3):
            age = (self._ui.now * 0.4 + wave / 3) % 1
            colour = theme.blend(light, theme.ROW, age)
            pygame.draw.aacircle(self._ui.surface, colour, at, self._size(14 + 80 * age), 1)

    def _shots(self, shots: Rows, seats: RosterView) -> None:
        surface = self._ui.surface
        places = np.column_stack([shots["x"], shots["y"]])
        pixels, visible = self._camera.project(places, surface.get_rect(), 40)
        rows = shots[visible][["heading", "owner", "weapon"]].tolist()
        length, bolts = max(self._size(24), 7), []
        for (x, y), (heading, owner, weapon) in zip(pixels[visible].tolist(), rows, strict=True):
            colour = seats[owner].colour
            if weapon == rules.MINE:
                self._light(glow.spark(theme.BAD, self._size(34), self._pulse(0.4, 1, 7)), (x, y))
                self._sprite(sprites.craft("mine", colour, self._size(12)), (x, y))
            elif weapon == rules.ROCKET:
                facing = math.cos(heading), math.sin(heading)
                self._light(glow.spark(FIRE, self._size(36), 0.6), (x, y))
                self._sprite(sprites.craft("rocket", colour, self._size(18), *facing), (x, y))
            else:
                angle = round(heading / math.tau * glow.BOLT_ANGLES) % glow.BOLT_ANGLES
                bolts.append((glow.bolt(colour, length, angle), (x - length, y - length)))
        surface.fblits(bolts, pygame.BLEND_RGB_ADD)

    def _ship(self, ship: ShipView, who: ShipStyle, at: Point) -> None:
        hx, hy = math.cos(ship.heading), math.sin(ship.heading)
        radius = max(self._size(self._effects.sizes.ship + 1), self._ui.pixels(_LEAST_SHIP))
        halo = 0.6 if who.hero else 0.4 if who.kind == "person" else 0.2
        self._light(glow.spark(who.colour, round(radius * 2.4), halo), at)
        if ship.thrusting:
            nozzle = (at[0] - hx * radius, at[1] - hy * radius)
            self._light(glow.spark(FIRE, round(radius * 0.8), self._pulse(0.8, 1.1, 40)), nozzle)
        self._sprite(sprites.craft(who.kind, who.colour, radius, hx, hy), at)
        flash, bubble = self._effects.flash(ship.seat), round(radius * 1.25)
        if ship.protected:
            self._light(glow.bubble(theme.WHITE, bubble, self._pulse(0.4, 1.0, 9)), at)
        elif ship.shield > 0:
            self._light(glow.bubble(who.colour, bubble, round(0.15 + 0.5 * ship.shield, 1)), at)
        if flash:
            colour = theme.WHITE if ship.shield > 0 else theme.BAD
            self._light(glow.bubble(colour, bubble, round(1.4 * flash, 1)), at)

    def _label(self, ships: dict[ShipView, Point], game: GameView) -> None:
        """In a crowd, names give way: bots' to people's, and others' to one's own squad's."""
        ui, seats = self._ui, game.seats
        mine = {
            bot.seat for bot in seats.bots.values() if bot.owner and bot.owner == game.welcome.name
        }
        reach = max(30 * self._camera.zoom / ui.scale, 12)
        written: list[FRect] = []

        def rank(ship: ShipView) -> tuple[bool, bool]:
            return seats[ship.seat].kind != "person", ship.seat not in mine

        for ship in sorted(ships, key=rank):
            who, (x, y) = seats[ship.seat], ships[ship]
            if who.mark:
                draw_mark(ui, (x, y), reach / 5, who.mark)
            size, bold = (12, True) if who.kind == "person" else (11, ship.seat in mine)
            ink = who.colour if bold else theme.blend(who.colour, theme.MUTED, 0.5)
            place = FRect(0, 0, ui.width_of(who.tag, size, bold) + 4, 1.5 * size)
            place.midbottom = (x, y - reach)
            if (ship.seat != game.own_seat or reach < 20) and place.collidelist(written) < 0:
                ui.text(who.tag, place.center, size, ink, bold=bold, anchor="center")
                written.append(place)
                if (
                    kind := kind_of(name := game.species_at(ship.seat))
                ) != PLAIN_KIND and reach >= 20:
                    ui.text(
                        name, place.move(0, -12).center, 10, KIND_COLOURS[kind], anchor="center"
                    )
            if ship.shield < 1 and reach >= 20:
                bar = FRect(x - 16, y + reach + 3, 32, 3)
                ui.fill(bar, theme.RAISED)
                bar.w *= ship.shield or ship.hull
                ui.fill(bar, theme.ACCENT if ship.shield else theme.BAD)

    def _size(self, length: float) -> int:
        return max(round(length * self._camera.zoom), 1)

    def _pulse(self, low: float, high: float, pace: float) -> float:
        """In steps of a tenth, since each strength of a light is a picture of its own."""
        return round(low + (high - low) * (0.5 + 0.5 * math.sin(self._ui.now * pace)), 1)

    def _visible(self, at: Point, margin: float) -> bool:
        reach = 2.2 * margin * self._camera.zoom
        return self._ui.surface.get_rect().inflate(reach, reach).collidepoint(at)

    def _sprite(self, picture: pygame.Surface, at: Point, blend: int = 0) -> None:
        corner = (round(at[0] - picture.width / 2), round(at[1] - picture.height / 2))
        self._ui.surface.blit(picture, corner, special_flags=blend)

    def _light(self, picture: pygame.Surface, at: Point) -> None:
        self._sprite(picture, at, pygame.BLEND_RGB_ADD)
