"""The sensors of `neatrumble_shared.sensors`, worked out for one ship."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.damage import allied
from neatrumble_server.arena.state import Arena, Ship
from neatrumble_server.arena.watch import nearest_enemy
from neatrumble_server.compiled import Floats, Ints, Record, Table, inner, lean_kernel, table
from neatrumble_shared.layouts import MAX_INPUTS, Frame
from neatrumble_shared.rules import HULL, LASER, MINE, ROCKET, TICK_RATE, TOP_SPEED
from neatrumble_shared.sensors import FEATURES, KINDS, MAX_RANK, SENSORS

_SHIP, _ALLY, _ASTEROID, _SHOT, _MINE, _WALL, _POWERUP, _BEACON, _CENTRE = range(len(KINDS))
_SELF = len(KINDS)
_WIDTH = len(FEATURES)
_TARGET_FRAME, _SHIP_FRAME, _WORLD_FRAME = range(3)
_FRAMES = {"target": _TARGET_FRAME, "ship": _SHIP_FRAME, "world": _WORLD_FRAME}
_CONE_COS_SQUARED = math.cos(math.radians(15)) ** 2
_RHYTHM = np.sin(np.linspace(0, math.tau, round(1.6 * TICK_RATE), endpoint=False))


class View(Record):
    frame: int
    radius: float
    sensors: int
    angles: bool  # they cost an arctangent each, so only those who ask get them
    ahead_x: float  # the frame's x axis at the last reading
    ahead_y: float


class Sighting(Record):
    distance: float
    dx: float
    dy: float
    vx: float
    vy: float
    shield: float


class SensorBuffers(NamedTuple):
    """Any number of views, a row each, and scratch space."""

    views: Table[View]
    wanted: Ints  # view, kind: how many of the nearest
    taps: Ints  # view, sensor: its place in `readings`
    sightings: Table[Sighting]
    readings: Floats  # kind, rank and feature, flattened


def new_sensor_buffers(views: int) -> SensorBuffers:
    return SensorBuffers(
        table(View, views),
        np.zeros((views, len(KINDS)), np.int64),
        np.zeros((views, MAX_INPUTS), np.int64),
        table(Sighting, MAX_RANK),
        np.zeros((len(KINDS) + 1) * MAX_RANK * _WIDTH),
    )


def bind_sensors(
    sensing: SensorBuffers, row: int, sensors: Sequence[str], frame: Frame, radius: float
) -> None:
    """Set up one view to read the named sensors, in that order."""
    wanted = [0] * (len(KINDS) + 1)
    taps = []
    for kind, rank, feature in map(SENSORS.__getitem__, sensors):
        wanted[kind] = max(wanted[kind], rank + 1)
        taps.append((kind * MAX_RANK + rank) * _WIDTH + feature)
    angles = any(sensor.endswith(".angle") for sensor in sensors)
    sensing.views[row] = (_FRAMES[frame], radius, len(sensors), angles, 1.0, 0.0)
    sensing.wanted[row] = wanted[:_SELF]
    sensing.taps[row, : len(taps)] = taps


@lean_kernel
def read_sensors(arena: Arena, seat: int, sensing: SensorBuffers, row: int, values: Floats) -> None:
    """Write what a ship senses through one view to the start of `values`."""
    ship, view = arena.ships[seat], sensing.views[row]
    view.ahead_x, view.ahead_y = (1.0, 0.0) if view.frame == _WORLD_FRAME else (ship.hx, ship.hy)
    if view.frame == _TARGET_FRAME:
        enemy, distance = nearest_enemy(arena, seat)
        if 1e-9 < distance < view.radius:
            view.ahead_x = (arena.ships[enemy].x - ship.x) / distance
            view.ahead_y = (arena.ships[enemy].y - ship.y) / distance
    for kind in range(_SELF):
        count = sensing.wanted[row, kind]
        if count == 0:
            continue
        reach = arena.worlds[0].width * 1.5 if kind >= _BEACON else view.radius
        for rank in range(count):
            sensing.sightings[rank].distance = reach
        _look_for(arena, seat, kind, sensing.sightings[:count])
        for rank in range(count):
            start = (kind * MAX_RANK + rank) * _WIDTH
            _describe(
                sensing.sightings[rank], view, reach, sensing.readings[start : start + _WIDTH]
            )
    _describe_self(ship, view, arena.worlds[0].tick, sensing.readings[_SELF * MAX_RANK * _WIDTH :])
    for sensor in range(view.sensors):
        values[sensor] = sensing.readings[sensing.taps[row, sensor]]


@inner
def _look_for(arena: Arena, seat: int, kind: int, nearest: Table[Sighting]) -> None:
    world, ship = arena.worlds[0], arena.ships[seat]
    if kind in (_SHIP, _ALLY):
        for index in range(world.seats):
            other = arena.ships[index]
            if other.alive and index != seat and allied(ship, other) == (kind == _ALLY):
                dx, dy = other.x - ship.x, other.y - ship.y
                _notice(nearest, dx, dy, 0.0, other.vx, other.vy, other.shield / other.full_shield)
    elif kind == _ASTEROID:
        for index in range(len(arena.asteroids)):
            rock = arena.asteroids[index]
            _notice(nearest, rock.x - ship.x, rock.y - ship.y, rock.radius, rock.vx, rock.vy, 0.0)
    elif kind in (_SHOT, _MINE):
        _look_for_shots(arena, seat, kind == _MINE, nearest)
    elif kind == _WALL:
        half = world.width / 2
        _notice(nearest, (0.0 if ship.x < half else world.width) - ship.x, 0.0, 0.0, 0.0, 0.0, 0.0)
        _notice(nearest, 0.0, (0.0 if ship.y < half else world.width) - ship.y, 0.0, 0.0, 0.0, 0.0)
    else:
        present, x, y = True, world.width / 2, world.width / 2
        if kind == _POWERUP:
            present, x, y = world.powerup_weapon != 0, world.powerup_x, world.powerup_y
        elif kind == _BEACON:
            present, x, y = world.beacon, world.beacon_x, world.beacon_y
        if present:
            _notice(nearest, x - ship.x, y - ship.y, 0.0, 0.0, 0.0, 0.0)


@inner
def _look_for_shots(arena: Arena, seat: int, mines: bool, nearest: Table[Sighting]) -> None:
    """Others' mines are seen all round; their shots, only from inside the shot's forward cone."""
    ship = arena.ships[seat]
    for index in range(arena.worlds[0].shots):
        shot = arena.shots[index]
        if (shot.weapon == MINE) != mines:
            continue
        dx, dy = shot.x - ship.x, shot.y - ship.y
        oncoming = -(dx * shot.vx + dy * shot.vy)
        edge = _CONE_COS_SQUARED * (dx * dx + dy * dy) * (shot.vx**2 + shot.vy**2)
        visible = mines | (oncoming * abs(oncoming) >= edge)
        if visible and shot.owner != seat and not allied(ship, arena.ships[shot.owner]):
            _notice(nearest, dx, dy, 0.0, shot.vx, shot.vy, 0.0)


@inner
def _notice(
    nearest: Table[Sighting], dx: float, dy: float, size: float, vx: float, vy: float, shield: float
) -> None:
    """Put an object in its place among the nearest, if it has one."""
    rank = len(nearest) - 1
    if dx * dx + dy * dy >= (nearest[rank].distance + size) ** 2:
        return
    length = max(math.sqrt(dx * dx + dy * dy), 1e-9)
    distance = max(length - size, 0.0)
    while rank > 0 and nearest[rank - 1].distance > distance:
        nearest[rank] = nearest[rank - 1]
        rank -= 1
    seen = nearest[rank]
    seen.distance, seen.dx, seen.dy = distance, dx / length, dy / length
    seen.vx, seen.vy, seen.shield = vx, vy, shield


@inner
def _into_frame(view: View, x: float, y: float) -> tuple[float, float]:
    return x * view.ahead_x + y * view.ahead_y, y * view.ahead_x - x * view.ahead_y


@inner
def _describe(seen: Sighting, view: View, reach: float, features: Floats) -> None:
    """Write the features in the order of FEATURES."""
    if seen.distance >= reach:
        for index in range(_WIDTH):
            features[index] = 0.0
        features[1] = features[3] = features[4] = 1.0
        return
    distance = seen.distance / reach
    near = 1.0 - distance
    dx, dy = _into_frame(view, seen.dx, seen.dy)
    vx, vy = _into_frame(view, seen.vx * (1 / TOP_SPEED), seen.vy * (1 / TOP_SPEED))
    features[0], features[1] = 1.0, distance
    features[2] = math.atan2(dy, dx) / math.pi if view.angles else 0.0
    features[3], features[4], features[5] = dx * distance, dy * distance, near
    features[6], features[7] = dx, dy
    features[8], features[9] = dx * near * near, dy * near * near
    features[10], features[11], features[12] = vx, vy, seen.shield


@inner
def _describe_self(ship: Ship, view: View, tick: int, features: Floats) -> None:
    """Write the features in the order of OWN_FEATURES."""
    vx, vy = _into_frame(view, ship.vx * (1 / TOP_SPEED), ship.vy * (1 / TOP_SPEED))
    features[0], features[1], features[2] = vx, vy, math.sqrt(vx * vx + vy * vy)
    features[3], features[4] = _into_frame(view, ship.hx, ship.hy)
    features[5], features[6] = ship.shield / ship.full_shield, ship.hull * (1 / HULL)
    features[7], features[8] = ship.weapon == ROCKET, ship.weapon != LASER
    features[9], features[10] = ship.protection > 0, _RHYTHM[tick % len(_RHYTHM)]
