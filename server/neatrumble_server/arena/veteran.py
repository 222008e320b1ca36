"""The veteran's moves: it wishes to circle its target, and takes the safest move near that wish.

It is a yardstick of learning: never change it.
"""

import math

import numpy as np

from neatrumble_server.arena.state import Arena, Body, Ship
from neatrumble_server.arena.threats import closest_approach, is_hostile
from neatrumble_server.arena.walls import is_hidden, room_at
from neatrumble_server.compiled import Floats, inner
from neatrumble_shared.rules import MINE, ROCKET, SHIP_DRAG, SIGHT, THRUST

_ORBIT = 400.0
_LOW_SHIELD = 0.45
_HORIZON = 0.9  # seconds
_SHOT_BERTH, _BLAST_BERTH, _ASTEROID_BERTH, _WALL_BERTH = 56.0, 90.0, 50.0, 70.0
_WISH_WEIGHT = 0.12
_COMPASS = np.array([(math.cos(k * math.tau / 8), math.sin(k * math.tau / 8)) for k in range(8)])


@inner
def wished_move(ship: Ship, dx: float, dy: float, distance: float) -> tuple[float, float]:
    """Circle the way that it is already going, or leave while the shield is low."""
    if ship.shield < _LOW_SHIELD * ship.full_shield:
        return -dx, -dy
    inward = (distance - _ORBIT) / 100.0
    turn = 1.0 if ship.vy * dx - ship.vx * dy >= 0 else -1.0
    return inward * dx - turn * dy, inward * dy + turn * dx


@inner
def safest_move(arena: Arena, seat: int, wish_x: float, wish_y: float) -> tuple[float, float]:
    """Try the wish and eight other moves against the shots, asteroids and walls ahead."""
    ship, moves, width = arena.ships[seat], arena.moves, arena.worlds[0].width
    length = max(math.sqrt(wish_x * wish_x + wish_y * wish_y), 1e-9)
    wish_x, wish_y = wish_x / length, wish_y / length
    for index in range(len(moves)):
        x, y = (wish_x, wish_y) if index == 0 else (_COMPASS[index - 1, 0], _COMPASS[index - 1, 1])
        end_x = ship.x + ship.vx * _HORIZON + x * _swerve(_HORIZON)
        end_y = ship.y + ship.vy * _HORIZON + y * _swerve(_HORIZON)
        to_wall = min(min(end_x, end_y), width - max(end_x, end_y))
        if len(arena.walls):
            crashes = is_hidden(arena, ship.x, ship.y, end_x, end_y)
            to_wall = min(to_wall, 0.0 if crashes else room_at(arena, end_x, end_y, _WALL_BERTH))
        cost = _WISH_WEIGHT * (1 - x * wish_x - y * wish_y)
        moves[index, 0], moves[index, 1] = x, y
        moves[index, 2] = cost + 0.3 * max(1 - to_wall / _WALL_BERTH, 0.0)
    for index in range(arena.worlds[0].shots):
        shot = arena.shots[index]
        in_sight = (shot.x - ship.x) ** 2 + (shot.y - ship.y) ** 2 < SIGHT * SIGHT
        if in_sight and is_hostile(arena, seat, shot):
            if is_hidden(arena, ship.x, ship.y, shot.x, shot.y):
                continue
            explodes = shot.weapon in (ROCKET, MINE)
            berth, weight = (_BLAST_BERTH, 4.0) if explodes else (_SHOT_BERTH, 1.0)
            _count_against(moves, ship, shot, berth, weight)
    for index in range(len(arena.asteroids)):
        asteroid = arena.asteroids[index]
        if (asteroid.x - ship.x) ** 2 + (asteroid.y - ship.y) ** 2 < SIGHT * SIGHT:
            _count_against(moves, ship, asteroid, asteroid.radius + _ASTEROID_BERTH, 4.0)
    best = 0
    for index in range(1, len(moves)):
        if moves[index, 2] < moves[best, 2]:
            best = index
    return moves[best, 0], moves[best, 1]


@inner
def _swerve(seconds: float) -> float:
    """How far full thrust takes a ship off its course in this time."""
    return 0.42 * THRUST * seconds * seconds


@inner
def _count_against(moves: Floats, ship: Ship, other: Body, berth: float, weight: float) -> None:
    seconds, x, y = closest_approach(ship, other)
    if seconds > _HORIZON:
        late = seconds - _HORIZON
        seconds, x, y = _HORIZON, x - (other.vx - ship.vx) * late, y - (other.vy - ship.vy) * late
    swerve = _swerve(seconds)
    x, y = x + ship.vx * swerve * (SHIP_DRAG / THRUST), y + ship.vy * swerve * (SHIP_DRAG / THRUST)
    if seconds > 0 and x * x + y * y < (berth + swerve) ** 2:
        for index in range(len(moves)):
            miss = (x - moves[index, 0] * swerve) ** 2 + (y - moves[index, 1] * swerve) ** 2
            moves[index, 2] += weight * max(1 - miss / (berth * berth), 0.0)
