"""Ships and asteroids: how they move and collide."""

import math

from neatrumble_server.arena.broad_phase import ASTEROID_LAYER, SHIP_LAYER, clear, mark, near, take
from neatrumble_server.arena.damage import hurt
from neatrumble_server.arena.events import announce
from neatrumble_server.arena.state import NOBODY, Arena, Body
from neatrumble_server.arena.tally import ASTEROID
from neatrumble_server.arena.walls import bounce, keep_out
from neatrumble_server.compiled import inner
from neatrumble_shared.events import BUMPED
from neatrumble_shared.flight import fly
from neatrumble_shared.rules import (
    ASTEROID_DAMAGE,
    ASTEROID_DRAG,
    ASTEROID_SPRING,
    DT,
    SHIELDED_RADIUS,
    SPEED_LIMIT,
)

_fly = inner(fly)

# A body is marked this far beyond its edge: a rocket's radius, plus a tick's travel of the rocket
# and of the body. That also covers a ship's radius.
_MARGIN = 44.0
# A ship that leans on an asteroid touches it every tick. Only a real knock counts as a collision.
_KNOCK_SPEED = 16.0


@inner
def move_bodies(arena: Arena) -> None:
    for seat in range(arena.worlds[0].seats):
        ship = arena.ships[seat]
        if ship.alive:
            _set_out(ship)
            ship.x, ship.y, ship.vx, ship.vy, ship.hx, ship.hy = _fly(
                ship.x, ship.y, ship.vx, ship.vy, ship.hx, ship.hy, ship.move_x, ship.move_y
            )
    for index in range(len(arena.asteroids)):
        asteroid = arena.asteroids[index]
        _set_out(asteroid)
        asteroid.vx *= 1.0 - ASTEROID_DRAG * DT
        asteroid.vy *= 1.0 - ASTEROID_DRAG * DT
        asteroid.vx += (asteroid.home_x - asteroid.x) * (ASTEROID_SPRING * DT)
        asteroid.vy += (asteroid.home_y - asteroid.y) * (ASTEROID_SPRING * DT)
        asteroid.x += asteroid.vx * DT
        asteroid.y += asteroid.vy * DT


@inner
def _set_out(body: Body) -> None:
    body.last_x, body.last_y = body.x, body.y
    speed_squared = body.vx * body.vx + body.vy * body.vy
    if speed_squared > SPEED_LIMIT * SPEED_LIMIT:
        slowing = SPEED_LIMIT / math.sqrt(speed_squared)
        body.vx *= slowing
        body.vy *= slowing
    elif speed_squared < 1e-12:
        # Drag alone would reach denormal numbers within hours, which some processors crawl on.
        body.vx = body.vy = 0.0


@inner
def collide_bodies(arena: Arena) -> None:
    """Also leaves every body marked in the strips, for the shots."""
    clear(arena.strips, SHIP_LAYER, ASTEROID_LAYER + 2)
    _collide_asteroids(arena)
    for seat in range(arena.worlds[0].seats):
        ship = arena.ships[seat]
        if not ship.alive:
            continue
        others = near(arena.strips, SHIP_LAYER, ship.x, ship.y)
        while others:
            other, others = take(others)
            _collide(ship, arena.ships[other])
        asteroids = near(arena.strips, ASTEROID_LAYER, ship.x, ship.y)
        while asteroids and ship.alive:
            index, asteroids = take(asteroids)
            _ram(arena, seat, index)
        if ship.alive:
            mark(arena.strips, SHIP_LAYER, ship.x, ship.y, ship.radius + _MARGIN, seat)
    _confine(arena)


@inner
def _collide_asteroids(arena: Arena) -> None:
    for index in range(len(arena.asteroids)):
        asteroid = arena.asteroids[index]
        # The margin is less than a large asteroid's radius, so look from four corners. No mark
        # is small enough to fit between them.
        reach = max(asteroid.radius - _MARGIN, 0.0)
        others = (
            near(arena.strips, ASTEROID_LAYER, asteroid.x - reach, asteroid.y - reach)
            | near(arena.strips, ASTEROID_LAYER, asteroid.x - reach, asteroid.y + reach)
            | near(arena.strips, ASTEROID_LAYER, asteroid.x + reach, asteroid.y - reach)
            | near(arena.strips, ASTEROID_LAYER, asteroid.x + reach, asteroid.y + reach)
        )
        while others:
            other, others = take(others)
            _collide(asteroid, arena.asteroids[other])
        mark(arena.strips, ASTEROID_LAYER, asteroid.x, asteroid.y, asteroid.radius + _MARGIN, index)


@inner
def _ram(arena: Arena, seat: int, index: int) -> None:
    ship, asteroid = arena.ships[seat], arena.asteroids[index]
    closing = _collide(ship, asteroid)
    if closing > _KNOCK_SPEED:
        arena.tallies[ship.tally_row, ASTEROID] += 1
        announce(arena, BUMPED, seat, NOBODY, NOBODY, ship.x, ship.y)
    if closing > 0 and ship.protection == 0:
        hurt(arena, seat, ASTEROID_DAMAGE * asteroid.mass * closing, NOBODY, ship.tally_row, NOBODY)


@inner
def _collide(a: Body, b: Body) -> float:
    """Part two circles that overlap and bounce them. Return the speed at which they closed."""
    dx, dy = b.x - a.x, b.y - a.y
    reach = a.radius + b.radius
    if dx * dx + dy * dy >= reach * reach:
        return 0.0
    distance = math.sqrt(dx * dx + dy * dy)
    nx, ny = (dx / distance, dy / distance) if distance > 1e-9 else (1.0, 0.0)
    a_share = b.mass / (a.mass + b.mass)
    overlap = reach - distance
    a.x -= nx * overlap * a_share
    a.y -= ny * overlap * a_share
    b.x += nx * overlap * (1.0 - a_share)
    b.y += ny * overlap * (1.0 - a_share)
    return rebound(a, b, nx, ny)


@inner
def rebound(a: Body, b: Body, nx: float, ny: float) -> float:
    """Exchange momentum elastically along the unit line from a to b. Return the closing speed."""
    closing = (a.vx - b.vx) * nx + (a.vy - b.vy) * ny
    if closing <= 0:
        return 0.0
    impulse = 2.0 * closing / (a.mass + b.mass)
    a.vx -= nx * impulse * b.mass
    a.vy -= ny * impulse * b.mass
    b.vx += nx * impulse * a.mass
    b.vy += ny * impulse * a.mass
    return closing


@inner
def _confine(arena: Arena) -> None:
    size = arena.worlds[0].width
    for seat in range(arena.worlds[0].seats):
        if arena.ships[seat].alive:
            _keep_inside(arena.ships[seat], size)
    for index in range(len(arena.asteroids)):
        _keep_inside(arena.asteroids[index], size)
    if len(arena.walls):
        for seat in range(arena.worlds[0].seats):
            if arena.ships[seat].alive:
                # Even when bare, or a shield that came back in a narrow gap would jam it there.
                keep_out(arena, arena.ships[seat], SHIELDED_RADIUS)
        for index in range(len(arena.asteroids)):
            keep_out(arena, arena.asteroids[index], arena.asteroids[index].radius)


@inner
def _keep_inside(body: Body, size: float) -> None:
    if min(body.x, body.y) < body.radius or max(body.x, body.y) > size - body.radius:
        body.x, body.vx = bounce(body.x, body.vx, body.radius, size)
        body.y, body.vy = bounce(body.y, body.vy, body.radius, size)
