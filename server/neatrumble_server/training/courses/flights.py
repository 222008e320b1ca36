"""One flight of a course, inside the kernel. The learner has seat 0, and its opponents the rest."""

import math
from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np

from neatrumble_server.arena.hill import spread_ways
from neatrumble_server.arena.spawning import populate
from neatrumble_server.arena.state import TURRET, Arena
from neatrumble_server.arena.tally import HASTE, PROGRESS, SUCCESS, WALL
from neatrumble_server.arena.walls import room_at
from neatrumble_server.bots.simulation import ROWS, BrainBuffers, advance
from neatrumble_server.compiled import Floats, Record, Table, inner, lean_kernel, table
from neatrumble_server.rng import below, between
from neatrumble_shared.course_checks import start_cells
from neatrumble_shared.courses import Course, Goal
from neatrumble_shared.free_space import CELL, reachable
from neatrumble_shared.maps import Zone
from neatrumble_shared.rules import (
    DECISION_SECONDS,
    HULL,
    SHIELDED_RADIUS,
    SHIP_MASS,
    TICKS_PER_DECISION,
)

WAITING, FLYING, SUCCEEDED, FAILED = range(4)

_REACH, _DESTROY, _SURVIVE = map(get_args(Goal).index, ("reach", "destroy", "survive"))
_CONTACT = SHIELDED_RADIUS + 8
_BERTH = 70.0  # the way to the beacon keeps so far from walls where it can
_FIXED_MASS = 1e9
_NEVER = 2**62


class Rules(Record):
    goal: int
    decisions: int  # that a flight may take
    beacon_radius: float


class Track(NamedTuple):
    """A course as the arrays that the kernel reads."""

    rules: Table[Rules]  # one row
    starts: Floats  # cell: x, y
    posts: Floats  # opponent: x, y
    ways: Floats  # a grid of the distance to the beacon round the walls; infinite in them


class Flight(Record):
    state: int
    seed: int
    decisions: int
    unit: float  # so much of the way counts as all of it; 0 for this flight's own
    first_way: float
    way: float


class Log(NamedTuple):
    flights: Table[Flight]  # one row
    points: Floats  # by column of the tally
    path: Floats  # before each decision, and at the end: x, y, heading and the points so far


@lru_cache(maxsize=16)
def track_of(course: Course, *, anywhere: bool = False) -> Track:
    """With `anywhere`, flights begin all over the course."""
    rules = table(Rules, 1)
    rules[0] = (
        get_args(Goal).index(course.goal),
        round(course.seconds / DECISION_SECONDS),
        course.beacon.radius if course.beacon else 0.0,
    )
    whole = Zone(course.size / 2, course.size / 2, course.size)
    cells = start_cells(course, (whole,) if anywhere else course.starts)
    posts = np.array([(opponent.x, opponent.y) for opponent in course.opponents], float)
    return Track(rules, np.column_stack([cells.x, cells.y]), posts.reshape(-1, 2), _ways(course))


def _ways(course: Course) -> Floats:
    """Only the reward knows the way. A bot senses the beacon's straight bearing."""
    cells, count = reachable(course.map), round(course.size / CELL)
    ways, tolls = np.full((count, count), np.inf), np.full((count, count), np.inf)
    if course.beacon:
        rows, columns = (np.array([cells.y, cells.x]) * count / course.size).astype(np.int64)
        tolls[rows, columns] = np.maximum(_BERTH / cells.room, 1.0) * CELL
        ways[rows, columns] = np.where(cells.within(course.beacon), 0.0, np.inf)
        spread_ways(ways, tolls)
    return ways


def usual_way(track: Track, size: float) -> float:
    """From a start to the beacon, or 0 if there is none."""
    columns, rows = (track.starts * len(track.ways) / size).astype(np.int64).T
    return float(np.nan_to_num(track.ways[rows, columns], posinf=0.0).mean())


@lean_kernel
def fly(arena: Arena, buffers: BrainBuffers, track: Track, log: Log, decisions: int) -> None:
    """Launch the flight if it is waiting, and fly until it ends or has made so many decisions."""
    flight = log.flights[0]
    if flight.state == WAITING:
        _launch(arena, buffers, track, log)
    for _ in range(decisions):
        if flight.state != FLYING:
            return
        arena.worlds[0].events = 0
        advance(arena, buffers, TICKS_PER_DECISION)
        flight.decisions += 1
        _judge(arena, track, log)
        _note(arena, log)


@inner
def _launch(arena: Arena, buffers: BrainBuffers, track: Track, log: Log) -> None:
    """All that a flight meets follows from its seed."""
    world, flight = arena.worlds[0], log.flights[0]
    arena.rng[0] = flight.seed
    world.shots, world.tick = 0, TICKS_PER_DECISION * below(arena.rng, 1000)
    start = track.starts[below(arena.rng, len(track.starts))]
    x = start[0] + between(arena.rng, -CELL / 2, CELL / 2)
    y = start[1] + between(arena.rng, -CELL / 2, CELL / 2)
    _place(arena, 0, x, y)
    for index in range(len(track.posts)):
        _place(arena, 1 + index, track.posts[index, 0], track.posts[index, 1])
    for index in range(len(arena.asteroids)):
        arena.asteroids[index].radius = arena.asteroids[index].x = 0.0
    populate(arena)
    world.powerup_wait = _NEVER
    for row in range(ROWS):
        buffers.decodings[row].state = 0
        for index in range(2 * buffers.decodings[row].nodes):
            buffers.values[row, index] = 0.0
    for column in range(arena.tallies.shape[1]):
        arena.tallies[0, column] = 0.0
    flight.state, flight.decisions = FLYING, 0
    flight.way = flight.first_way = _way(track.ways, world.width, x, y, 0.0)
    _note(arena, log)


@inner
def _place(arena: Arena, seat: int, x: float, y: float) -> None:
    ship, angle = arena.ships[seat], between(arena.rng, 0.0, math.tau)
    ship.x, ship.y, ship.hx, ship.hy = x, y, math.cos(angle), math.sin(angle)
    ship.vx = ship.vy = ship.move_x = ship.move_y = ship.fire_x = ship.fire_y = 0.0
    ship.radius, ship.mass = SHIELDED_RADIUS, _FIXED_MASS if ship.pilot == TURRET else SHIP_MASS
    ship.shield, ship.hull, ship.weapon = ship.full_shield, HULL, ship.first_weapon
    ship.reload = ship.mine_reload = ship.recharge_wait = ship.protection = 0
    ship.alive, ship.parked, ship.mine = True, True, False  # parked, so that it never respawns


@inner
def _way(ways: Floats, width: float, x: float, y: float, otherwise: float) -> float:
    """Between the four nearest cells, or those of them that ships can reach."""
    across, down = x * len(ways) / width - 0.5, y * len(ways) / width - 0.5
    total = weights = 0.0
    for row in range(max(int(down), 0), min(int(down) + 2, len(ways))):
        for column in range(max(int(across), 0), min(int(across) + 2, len(ways))):
            if ways[row, column] < math.inf:
                weight = (1 - abs(down - row)) * (1 - abs(across - column))
                total, weights = total + weight * ways[row, column], weights + weight
    return total / weights if weights > 1e-9 else otherwise


@inner
def _judge(arena: Arena, track: Track, log: Log) -> None:
    flight, rules, ship, tally = log.flights[0], track.rules[0], arena.ships[0], arena.tallies[0]
    tally[WALL] += (room_at(arena, ship.x, ship.y, _CONTACT) < _CONTACT) * DECISION_SECONDS
    flight.way = _way(track.ways, arena.worlds[0].width, ship.x, ship.y, flight.way)
    tally[PROGRESS] = (flight.first_way - flight.way) / max(flight.unit or flight.first_way, 100.0)
    if ship.alive and _meets_goal(arena, rules, flight):
        flight.state, tally[SUCCESS] = SUCCEEDED, 1.0
        tally[HASTE] = 1 - flight.decisions / rules.decisions
    elif not ship.alive or flight.decisions == rules.decisions:
        flight.state = FAILED


@inner
def _meets_goal(arena: Arena, rules: Rules, flight: Flight) -> bool:
    if rules.goal == _SURVIVE:
        return flight.decisions == rules.decisions
    if rules.goal == _DESTROY:
        for seat in range(1, arena.worlds[0].seats):  # noqa: SIM110
            if arena.ships[seat].alive:
                return False
        return True
    ship = arena.ships[0]
    away = math.sqrt((ship.x - ship.beacon_x) ** 2 + (ship.y - ship.beacon_y) ** 2)
    return away < rules.beacon_radius


@inner
def _note(arena: Arena, log: Log) -> None:
    ship, row = arena.ships[0], log.path[log.flights[0].decisions]
    row[0], row[1], row[2], row[3] = ship.x, ship.y, math.atan2(ship.hy, ship.hx), 0.0
    for column in range(len(log.points)):
        row[3] += arena.tallies[0, column] * log.points[column]
