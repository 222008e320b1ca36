"""Firing, and laying mines."""

import math

import numpy as np

from neatrumble_server.arena.events import announce
from neatrumble_server.arena.state import NOBODY, Arena
from neatrumble_server.arena.tally import FIRE, MINES_LAID, SHOTS
from neatrumble_server.arena.walls import free_run
from neatrumble_server.compiled import inner
from neatrumble_shared.events import FIRED
from neatrumble_shared.rules import (
    DOUBLE,
    DOUBLE_OFFSET,
    FIRE_THRESHOLD,
    MINE,
    MINE_OFFSET,
    TICK_RATE,
    TRIPLE,
    TRIPLE_SPREAD,
    WEAPONS,
)

_RELOAD_TICKS = np.array([round(weapon.delay * TICK_RATE) for weapon in WEAPONS])
_LIFE_TICKS = np.array([round(weapon.lifetime * TICK_RATE) for weapon in WEAPONS])
_SPEED = np.array([weapon.speed for weapon in WEAPONS])
_RADIUS = np.array([weapon.radius for weapon in WEAPONS])
_MASS = np.array([weapon.mass for weapon in WEAPONS])
_SPREAD_COS, _SPREAD_SIN = math.cos(TRIPLE_SPREAD), math.sin(TRIPLE_SPREAD)


@inner
def fire_weapons(arena: Arena) -> None:
    for seat in range(arena.worlds[0].seats):
        ship = arena.ships[seat]
        if not ship.alive:
            continue
        ship.reload = max(ship.reload - 1, 0)
        ship.mine_reload = max(ship.mine_reload - 1, 0)
        if ship.reload == 0 and ship.fire_x**2 + ship.fire_y**2 > FIRE_THRESHOLD**2:
            _fire_volley(arena, seat)
        if ship.mine and ship.mine_reload == 0:
            _lay_mine(arena, seat)


@inner
def _fire_volley(arena: Arena, seat: int) -> None:
    ship = arena.ships[seat]
    deflection = math.sqrt(ship.fire_x**2 + ship.fire_y**2)
    aim_x, aim_y = ship.fire_x / deflection, ship.fire_y / deflection
    count = 2 if ship.weapon == DOUBLE else 3 if ship.weapon == TRIPLE else 1
    for barrel in range(count):
        aside = (2 * barrel - 1) * DOUBLE_OFFSET if ship.weapon == DOUBLE else 0.0
        sine = (barrel - 1) * _SPREAD_SIN if ship.weapon == TRIPLE else 0.0
        cosine = _SPREAD_COS if sine else 1.0
        x, y = ship.x - aim_y * aside, ship.y + aim_x * aside
        dx, dy = aim_x * cosine - aim_y * sine, aim_x * sine + aim_y * cosine
        launch(arena, seat, ship.weapon, x, y, dx, dy)
    ship.reload = _RELOAD_TICKS[ship.weapon]
    ship.protection = 0
    arena.tallies[ship.tally_row, FIRE] += 1
    arena.tallies[ship.tally_row, SHOTS] += count
    announce(arena, FIRED, seat, NOBODY, ship.weapon, ship.x, ship.y)


@inner
def _lay_mine(arena: Arena, seat: int) -> None:
    ship = arena.ships[seat]
    offset = free_run(arena, ship.x, ship.y, -ship.hx, -ship.hy, MINE_OFFSET, _RADIUS[MINE])
    x, y = ship.x - ship.hx * offset, ship.y - ship.hy * offset
    launch(arena, seat, MINE, x, y, -ship.hx, -ship.hy)
    ship.mine_reload = _RELOAD_TICKS[MINE]
    ship.protection = 0
    arena.tallies[ship.tally_row, MINES_LAID] += 1
    announce(arena, FIRED, seat, NOBODY, MINE, x, y)


@inner
def launch(arena: Arena, seat: int, weapon: int, x: float, y: float, dx: float, dy: float) -> None:
    world = arena.worlds[0]
    if world.shots == len(arena.shots):
        return
    shot = arena.shots[world.shots]
    shot.x, shot.y = x, y
    shot.vx, shot.vy = dx * _SPEED[weapon], dy * _SPEED[weapon]
    shot.radius, shot.mass = _RADIUS[weapon], _MASS[weapon]
    shot.weapon, shot.life = weapon, _LIFE_TICKS[weapon]
    shot.owner, shot.tally_row = seat, arena.ships[seat].tally_row
    shot.serial = world.shots_fired
    world.shots += 1
    world.shots_fired += 1
