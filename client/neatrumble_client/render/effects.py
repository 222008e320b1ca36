"""What events look and sound like."""

import math
from typing import NamedTuple

import pygame
from pygame import Surface

from neatrumble_client.art.sounds import Effect, Speaker
from neatrumble_client.render.camera import Camera
from neatrumble_client.render.particles import Particles
from neatrumble_client.state.roster import RosterView
from neatrumble_client.state.timeline import GameEvent, RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_shared import events
from neatrumble_shared.replay.contents import Sizes
from neatrumble_shared.replay.conversion import SIZES
from neatrumble_shared.rules import DT, MINE, ROCKET, SHIELDED_RADIUS, WEAPONS

FIRE = (255, 140, 50)
_DUST = (170, 150, 130)
_EARSHOT = 1100.0
_FLASH_SECONDS = 0.3
_RING_SECONDS = 0.5
_MOST_RINGS = 40
_MOST_PUFFS = 6  # of one trail in one frame


class _Ring(NamedTuple):
    at: Point
    start: float  # radius
    end: float
    colour: theme.Colour
    born: float


class Effects:
    def __init__(self, camera: Camera, speaker: Speaker, sizes: Sizes = SIZES) -> None:
        self.particles, self.sizes = Particles(), sizes
        self._camera, self._speaker = camera, speaker
        self._rings: list[_Ring] = []
        self._hit_at: dict[int, float] = {}
        self._now = self._trail_owed = 0.0

    def flash(self, seat: int) -> float:
        """How brightly a ship's shield still shines from its last hit, from 0 to 1."""
        return max(1 - (self._now - self._hit_at.get(seat, -1.0)) / _FLASH_SECONDS, 0.0)

    def ring(self, at: Point, start: float, end: float, colour: theme.Colour) -> None:
        self._rings.append(_Ring(at, start, end, colour, self._now))

    def muzzle(self, ship: ShipView, toward: Point, colour: theme.Colour) -> None:
        length = math.hypot(*toward) / SHIELDED_RADIUS
        at = (ship.x + toward[0] / length, ship.y + toward[1] / length)
        self.particles.add(at, (ship.vx, ship.vy), colour, 22, 0.08)
        self._speaker.play("rocket" if ship.weapon == ROCKET else "laser")

    def show(self, event: GameEvent, seats: RosterView, own: ShipView | None) -> None:
        mine = own is not None and event.seat == own.seat
        at, colour = (event.x, event.y), seats[event.seat].colour
        match event.kind:
            case events.FIRED if event.weapon == MINE:
                self._sound("mine", at)
            case events.FIRED if not mine:
                self._sound("rocket" if event.weapon == ROCKET else "laser", at, 0.6)
            case events.HIT if event.seat < 0:  # a wall, an asteroid or another shot
                self.particles.burst(at, seats[event.other].colour, 3, 180, 6, 0.25)
            case events.HIT:
                self._hit_at[event.seat] = self._now
                self.particles.burst(at, seats[event.other].colour, 5, 260, 8, 0.3)
                self._sound("hit", at, 1.0 if mine else 0.5)
            case events.BUMPED:
                self._hit_at[event.seat] = self._now
                self.particles.burst(at, _DUST, 8, 140, 9, 0.5)
                self._sound("bump", at)
            case events.BLAST:
                self._explode(at, FIRE, self.sizes.blasts[event.weapon])
                self._sound("blast", at)
            case events.KILLED:
                self._explode(at, colour, 110)
                self._sound("death", at)
            case events.PICKED_UP:
                self.ring(at, 20, 80, theme.GOLD)
                self.particles.burst(at, theme.GOLD, 16, 240, 9, 0.6)
                self._sound("pickup", at)
            case events.SPAWNED:
                self.ring(at, 110, SHIELDED_RADIUS, colour)
                self._sound("spawn", at, 1.0 if mine else 0.3)
            case events.ROUND_WON:
                self._speaker.play("win")

    def advance(self, state: RenderState, seats: RosterView, seconds: float) -> None:
        self._now += seconds
        self._rings = [r for r in self._rings[-_MOST_RINGS:] if self._now - r.born < _RING_SECONDS]
        puffs, self._trail_owed = divmod(self._trail_owed + seconds / DT, 1)
        if state.snapshot.speed:
            for ticks_ago in range(min(int(puffs), _MOST_PUFFS)):
                self._leave_trails(state, seats, ticks_ago * DT)
        self.particles.advance(seconds)

    def draw(self, surface: Surface) -> None:
        camera = self._camera
        self.particles.draw(surface, camera)
        for ring in self._rings:
            left = 1 - (self._now - ring.born) / _RING_SECONDS
            radius = (ring.end + (ring.start - ring.end) * left**3) * camera.zoom
            colour = theme.blend(theme.ROW, ring.colour, left)
            width = max(round(4 * left * camera.zoom), 1)
            pygame.draw.aacircle(surface, colour, camera.to_screen(*ring.at), radius, width)

    def _leave_trails(self, state: RenderState, seats: RosterView, ago: float) -> None:
        """One puff for each tick, from where things then were: a slow frame leaves no gap."""
        for ship in state.ships.values():
            if ship.alive and ship.thrusting:
                hx, hy = math.cos(ship.heading), math.sin(ship.heading)
                wake = (-90 * hx, -90 * hy)
                x = ship.x - 21 * hx + (wake[0] - ship.vx) * ago
                y = ship.y - 21 * hy + (wake[1] - ship.vy) * ago
                colour = theme.blend(theme.SPACE, seats[ship.seat].colour, 0.55)
                self.particles.add((x, y), wake, colour, 9, 0.42 - ago)
        rockets, back = state.shots[state.shots["weapon"] == ROCKET], WEAPONS[ROCKET].speed * ago
        for x, y, heading in rockets[["x", "y", "heading"]].tolist():
            at = (x - back * math.cos(heading), y - back * math.sin(heading))
            self.particles.add(at, (0, 0), FIRE, 13, 0.35 - ago)

    def _explode(self, at: Point, colour: theme.Colour, radius: float) -> None:
        self.ring(at, 10, radius, colour)
        self.particles.add(at, (0, 0), (255, 210, 150), radius, 0.3)
        self.particles.burst(at, FIRE, 12, radius * 1.5, 32, 0.7)
        self.particles.burst(at, colour, 30, radius * 4.5, 8, 1.0)

    def _sound(self, effect: Effect, at: Point, loudness: float = 1.0) -> None:
        dx, dy = at[0] - self._camera.x, at[1] - self._camera.y
        nearness = max(1 - math.hypot(dx, dy) / _EARSHOT, 0.0)
        self._speaker.play(effect, loudness * nearness**2, max(min(dx / 700, 0.8), -0.8))
