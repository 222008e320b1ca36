"""The scripted pilots. They are the yardsticks of learning: never change them.

What they do about walls or a hill is only done where there are some.
"""

import math

from neatrumble_server.arena.broad_phase import take
from neatrumble_server.arena.hill import has_hill, way_to_hill
from neatrumble_server.arena.state import ACE, HUNTER, MINER, ORBITER, TURRET, VETERAN, Arena, Ship
from neatrumble_server.arena.veteran import safest_move, wished_move
from neatrumble_server.arena.walls import clearance, free_run, walls_near
from neatrumble_server.compiled import inner
from neatrumble_shared.rules import LASER, ROCKET, SIGHT, TOP_SPEED, WEAPONS

_CLOSE_RANGE = 250.0
_ASTEROID_BERTH = 140.0
_WALL_BERTH = 110.0
_BRAKING = 0.5 / TOP_SPEED  # or it would swing across the hill and off the other side
_ORBIT = 400.0
_VETERAN_LEAD = 0.95  # a target seldom keeps its course
_LASER_SPEED, _ROCKET_SPEED = WEAPONS[LASER].speed, WEAPONS[ROCKET].speed
_LASER_RADIUS, _ROCKET_RADIUS = WEAPONS[LASER].radius, WEAPONS[ROCKET].radius


@inner
def follow_script(arena: Arena, seat: int, enemy: int, distance: float) -> None:
    ship = arena.ships[seat]
    ship.fire_x = ship.fire_y = 0.0
    ship.mine = False
    if distance <= SIGHT:
        move_x, move_y = _engage(ship, arena.ships[enemy], max(distance, 1e-9))
    elif has_hill(arena.worlds[0]):
        move_x, move_y = way_to_hill(arena, ship)
        move_x, move_y = move_x - _BRAKING * ship.vx, move_y - _BRAKING * ship.vy
    else:
        size = arena.worlds[0].width
        move_x, move_y = ship.hx + 0.5 - ship.x / size, ship.hy + 0.5 - ship.y / size
    if len(arena.walls):
        _spare_walls(arena, ship, distance)
        move_x, move_y = _skirt_walls(arena, ship, move_x, move_y)
    if ship.pilot == TURRET:
        return
    if ship.pilot == VETERAN:
        ship.move_x, ship.move_y = safest_move(arena, seat, move_x, move_y)
        return
    for index in range(len(arena.asteroids)):
        asteroid = arena.asteroids[index]
        dx, dy = ship.x - asteroid.x, ship.y - asteroid.y
        if dx * dx + dy * dy < (asteroid.radius + _ASTEROID_BERTH) ** 2:
            away = 1.5 / max(math.sqrt(dx * dx + dy * dy), 1e-9)
            move_x += dx * away
            move_y += dy * away
    length = max(math.sqrt(move_x * move_x + move_y * move_y), 1.0)
    ship.move_x, ship.move_y = move_x / length, move_y / length


@inner
def _spare_walls(arena: Arena, ship: Ship, distance: float) -> None:
    """Hold a shot that a wall would stop short of the target, or a mine that it would set off."""
    if ship.fire_x != 0 or ship.fire_y != 0:
        radius = _ROCKET_RADIUS if ship.weapon == ROCKET else _LASER_RADIUS
        if free_run(arena, ship.x, ship.y, ship.fire_x, ship.fire_y, distance, radius) < distance:
            ship.fire_x = ship.fire_y = 0.0
    if ship.mine:
        behind = free_run(arena, ship.x, ship.y, -ship.hx, -ship.hy, _WALL_BERTH, 0.0)
        ship.mine = behind == _WALL_BERTH


@inner
def _skirt_walls(arena: Arena, ship: Ship, x: float, y: float) -> tuple[float, float]:
    length = max(math.sqrt(x * x + y * y), 1.0)
    x, y, width = x / length, y / length, arena.worlds[0].width
    nearby = walls_near(arena, ship.x, ship.y, ship.x, ship.y, _WALL_BERTH)
    while nearby:
        index, nearby = take(nearby)
        gap, out_x, out_y = clearance(arena.walls[index], ship.x, ship.y)
        x, y = _skirt(ship, x, y, gap, out_x, out_y)
    x, y = _skirt(
        ship, x, y, min(ship.x, width - ship.x), math.copysign(1, width / 2 - ship.x), 0.0
    )
    return _skirt(
        ship, x, y, min(ship.y, width - ship.y), 0.0, math.copysign(1, width / 2 - ship.y)
    )


@inner
def _skirt(
    ship: Ship, x: float, y: float, gap: float, out_x: float, out_y: float
) -> tuple[float, float]:
    """Turn a move into a wall along it, the way that the ship is going, and edge away."""
    nearness = 1.0 - gap / _WALL_BERTH
    if nearness <= 0:
        return x, y
    into = max(-(x * out_x + y * out_y), 0.0) * min(2 * nearness, 1.0)
    along = math.copysign(into, ship.vy * out_x - ship.vx * out_y)
    away = into + nearness
    return x + away * out_x - along * out_y, y + away * out_y + along * out_x


@inner
def _engage(ship: Ship, target: Ship, distance: float) -> tuple[float, float]:
    """Set the weapons, and return the move stick."""
    dx, dy = (target.x - ship.x) / distance, (target.y - ship.y) / distance
    if ship.pilot == MINER:
        ship.mine = True
        return -dx, -dy
    ship.fire_x, ship.fire_y = dx, dy
    approach = 1.0 if distance > _CLOSE_RANGE else -0.3
    if ship.pilot == HUNTER:
        return dx * approach, dy * approach
    if ship.pilot == ACE:
        ship.fire_x, ship.fire_y = _lead(ship, target, dx, dy, 1.0)
        return 0.6 * approach * dx - dy, 0.6 * approach * dy + dx
    if ship.pilot == VETERAN:
        ship.fire_x, ship.fire_y = _lead(ship, target, dx, dy, _VETERAN_LEAD)
        return wished_move(ship, dx, dy, distance)
    if ship.pilot == ORBITER:
        inward = (distance - _ORBIT) / 100.0
        return inward * dx + dy, inward * dy - dx
    return 0.0, 0.0


@inner
def _lead(ship: Ship, target: Ship, dx: float, dy: float, share: float) -> tuple[float, float]:
    """A shot meets its target if it matches the target's speed across the line of sight."""
    speed = _ROCKET_SPEED if ship.weapon == ROCKET else _LASER_SPEED
    across = min(max(share * (target.vy * dx - target.vx * dy) / speed, -1.0), 1.0)
    along = math.sqrt(1.0 - across * across)
    return along * dx - across * dy, along * dy + across * dx
