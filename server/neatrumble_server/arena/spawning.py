"""Putting things into the world: asteroids, ships and power-ups. Also a ship's slow timers."""

import math

from neatrumble_server.arena.events import announce
from neatrumble_server.arena.state import EMPTY, NOBODY, Arena
from neatrumble_server.arena.tally import POWERUP
from neatrumble_server.compiled import inner, lean_kernel
from neatrumble_server.rng import below, between
from neatrumble_shared.events import PICKED_UP, SPAWNED
from neatrumble_shared.rules import (
    ASTEROID_RADII,
    ASTEROID_SPEEDS,
    DOUBLE,
    DT,
    FIRST_POWERUP,
    HULL,
    NEXT_POWERUP,
    POWERUP_RADIUS,
    PROTECTION,
    SHIELD_RECHARGE,
    SHIELDED_RADIUS,
    SHIP_MASS,
    TICK_RATE,
)

_ELBOW_ROOM = 40.0
_TRIES = 100


@lean_kernel
def populate(arena: Arena) -> None:
    """Scatter the asteroids of a new arena, and start the power-up's clock."""
    arena.worlds[0].powerup_wait = round(FIRST_POWERUP * TICK_RATE)
    arena.worlds[0].powerup_delay = round(NEXT_POWERUP * TICK_RATE)
    for index in range(len(arena.asteroids)):
        asteroid = arena.asteroids[index]
        radius = ASTEROID_RADII[below(arena.rng, len(ASTEROID_RADII))]
        asteroid.x, asteroid.y = _clear_spot(arena, radius)
        asteroid.home_x, asteroid.home_y = asteroid.x, asteroid.y
        asteroid.radius, asteroid.mass = radius, radius / 2
        speed = between(arena.rng, ASTEROID_SPEEDS[0], ASTEROID_SPEEDS[1])
        angle = between(arena.rng, 0.0, math.tau)
        asteroid.vx, asteroid.vy = speed * math.cos(angle), speed * math.sin(angle)


@inner
def _clear_spot(arena: Arena, radius: float) -> tuple[float, float]:
    world = arena.worlds[0]
    room = radius + _ELBOW_ROOM
    x = y = 0.0
    for _ in range(_TRIES):
        x = between(arena.rng, room, world.width - room)
        y = between(arena.rng, room, world.width - room)
        taken = False
        for index in range(len(arena.asteroids)):
            asteroid = arena.asteroids[index]
            taken |= (asteroid.x - x) ** 2 + (asteroid.y - y) ** 2 < (asteroid.radius + room) ** 2
        for seat in range(world.seats):
            ship = arena.ships[seat]
            taken |= (
                ship.alive and (ship.x - x) ** 2 + (ship.y - y) ** 2 < (ship.radius + room) ** 2
            )
        if not taken:
            break
    return x, y


@inner
def tend_ships(arena: Arena) -> None:
    """Recharge the living and respawn the dead."""
    world = arena.worlds[0]
    for seat in range(world.seats):
        ship = arena.ships[seat]
        if ship.alive:
            ship.protection = max(ship.protection - 1, 0)
            ship.recharge_wait = max(ship.recharge_wait - 1, 0)
            if ship.recharge_wait == 0:
                ship.shield = min(ship.shield + SHIELD_RECHARGE * DT, ship.full_shield)
                ship.radius = SHIELDED_RADIUS
        elif ship.pilot != EMPTY and (world.elimination_ticks == 0 or world.round_ticks == 0):
            ship.respawn_wait = max(ship.respawn_wait - 1, 0)
            if ship.respawn_wait == 0:
                _spawn(arena, seat)


@inner
def _spawn(arena: Arena, seat: int) -> None:
    ship = arena.ships[seat]
    ship.x, ship.y = _clear_spot(arena, SHIELDED_RADIUS)
    ship.vx = ship.vy = 0.0
    angle = between(arena.rng, 0.0, math.tau)
    ship.hx, ship.hy = math.cos(angle), math.sin(angle)
    ship.move_x = ship.move_y = ship.fire_x = ship.fire_y = 0.0
    ship.mine = False
    ship.radius, ship.mass = SHIELDED_RADIUS, SHIP_MASS
    ship.shield, ship.hull = ship.full_shield, HULL
    ship.weapon = ship.first_weapon
    ship.reload = ship.mine_reload = ship.recharge_wait = 0
    ship.protection = round(PROTECTION * TICK_RATE)
    ship.alive = True
    announce(arena, SPAWNED, seat, NOBODY, ship.weapon, ship.x, ship.y)


@inner
def tend_powerup(arena: Arena) -> None:
    world = arena.worlds[0]
    if world.powerup_weapon == 0:
        world.powerup_wait -= 1
        if world.powerup_wait <= 0:
            world.powerup_x, world.powerup_y = _clear_spot(arena, POWERUP_RADIUS)
            world.powerup_weapon = DOUBLE + below(arena.rng, 3)
        return
    for seat in range(world.seats):
        ship = arena.ships[seat]
        dx, dy = ship.x - world.powerup_x, ship.y - world.powerup_y
        if dx * dx + dy * dy < (ship.radius + POWERUP_RADIUS) ** 2 and ship.alive:
            ship.weapon = world.powerup_weapon
            world.powerup_weapon = 0
            world.powerup_wait = world.powerup_delay
            arena.tallies[ship.tally_row, POWERUP] += 1
            announce(arena, PICKED_UP, seat, NOBODY, ship.weapon, world.powerup_x, world.powerup_y)
            return
