"""The sensors of `neatrumble_shared.sensors`, worked out for one ship."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.broad_phase import take
from neatrumble_server.arena.damage import allied, is_target
from neatrumble_server.arena.dials import APPROACH_DIAL, BEACON_DIAL, PUSH, SPEED_DIAL, is_asked
from neatrumble_server.arena.hill import has_hill, is_on_hill, way_to_hill
from neatrumble_server.arena.state import NOBODY, Arena, Ship
from neatrumble_server.arena.threats import closest_approach, is_hostile
from neatrumble_server.arena.walls import clearance, free_run, is_hidden, walls_near
from neatrumble_server.arena.watch import has_owner, nearest_enemy, nearest_in_sight
from neatrumble_server.compiled import Floats, Ints, Record, Table, inner, lean_kernel, table
from neatrumble_shared.layouts import MAX_INPUTS, Frame
from neatrumble_shared.rules import HULL, LASER, MINE, ROCKET, TICK_RATE, TOP_SPEED
from neatrumble_shared.sensors import (
    FAR_KINDS,
    FAR_WIDTHS,
    FEATURES,
    GROUPS,
    HIT_RADIUS,
    KINDS,
    MAX_RANK,
    RANGE_FEATURES,
    RANGE_REACH,
    SENSORS,
    THREAT_FEATURES,
    THREAT_RADIUS,
    THREAT_SECONDS,
    THREAT_SPANS,
)

_GROUP = {group: index for index, group in enumerate(GROUPS)}
_SHIP, _ALLY, _ASTEROID, _SHOT, _MINE, _WALL, _POWERUP, _BEACON, _CENTRE, _ENEMY, _OWNER, _HILL = (
    range(len(KINDS))
)
_SELF, _THREAT, _DIAL = _GROUP["self"], _GROUP["threat"], _GROUP["dial"]
_RANGE, _RAYS = _GROUP["range"], len(RANGE_FEATURES)
_RAY_TURN = math.cos(math.tau / _RAYS), math.sin(math.tau / _RAYS)
_FAR = tuple(_GROUP[kind] for kind in FAR_KINDS)
_RANKS = max(len(slots) for slots, _ in GROUPS.values())
_MOST_SHOTS_IN_RANGE = 1024
_WIDTH = max(len(features) for _, features in GROUPS.values())
_OBJECT_WIDTH = len(FEATURES)
_THREAT_WIDTH = len(THREAT_FEATURES)
_MOST_THREAT = float(THREAT_FEATURES["level"].highest)
_TARGET_FRAME, _SHIP_FRAME, _WORLD_FRAME = range(3)
_FRAMES = {"target": _TARGET_FRAME, "ship": _SHIP_FRAME, "world": _WORLD_FRAME}
_CONE_COS_SQUARED = math.cos(math.radians(15)) ** 2
_KEEPING_AWAY, _NEXT_TO_NONE = 0.35, 0.03  # a gap, and an amount of nearness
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
    seat: int  # of a ship, or NOBODY


class SensorBuffers(NamedTuple):
    """Any number of views, a row each, and scratch space."""

    views: Table[View]
    wanted: Ints  # view, group: how many of its slots
    taps: Ints  # view, sensor: its place in `readings`
    sightings: Table[Sighting]
    shots: Ints  # indices of the enemy shots in range
    readings: Floats  # group, rank and feature, flattened; and last, a 0


def new_sensor_buffers(views: int) -> SensorBuffers:
    return SensorBuffers(
        table(View, views),
        np.zeros((views, len(GROUPS)), np.int64),
        np.zeros((views, MAX_INPUTS), np.int64),
        table(Sighting, MAX_RANK),
        np.zeros(_MOST_SHOTS_IN_RANGE, np.int64),
        np.zeros(len(GROUPS) * _RANKS * _WIDTH + 1),
    )


def bind_sensors(
    sensing: SensorBuffers, row: int, sensors: Sequence[str | None], frame: Frame, radius: float
) -> None:
    """Set up one view to read the named sensors, in that order. None reads 0."""
    wanted, taps = [0] * len(GROUPS), []
    for name in sensors:
        if name is None:
            taps.append(len(sensing.readings) - 1)
            continue
        sensor = SENSORS[name]
        group = _GROUP[sensor.group]
        wanted[group] = max(wanted[group], sensor.rank + 1)
        taps.append(_start(group, sensor.rank) + sensor.place)
    angles = any(SENSORS[name].feature is FEATURES["angle"] for name in sensors if name)
    sensing.views[row] = (_FRAMES[frame], radius, len(sensors), angles, 1.0, 0.0)
    sensing.wanted[row] = wanted
    sensing.taps[row, : len(taps)] = taps


@lean_kernel
def read_sensors(arena: Arena, seat: int, sensing: SensorBuffers, row: int, values: Floats) -> None:
    """Write what a ship senses through one view to the start of `values`."""
    ship, view = arena.ships[seat], sensing.views[row]
    view.ahead_x, view.ahead_y = (1.0, 0.0) if view.frame == _WORLD_FRAME else (ship.hx, ship.hy)
    enemy, distance = nearest_enemy(arena, seat)
    target, distance = nearest_in_sight(arena, seat, enemy, distance, view.radius)
    if view.frame == _TARGET_FRAME and 1e-9 < distance < view.radius:
        view.ahead_x = (arena.ships[target].x - ship.x) / distance
        view.ahead_y = (arena.ships[target].y - ship.y) / distance
    wanted = sensing.wanted[row]
    shots = 0
    if wanted[_SHOT] or wanted[_MINE] or wanted[_THREAT]:
        shots = _list_shots(arena, seat, view.radius, sensing.shots)
    for kind in range(_SELF):
        if wanted[kind] == 0:
            continue
        reach = arena.worlds[0].width * FAR_WIDTHS if kind in _FAR else view.radius
        nearest = sensing.sightings[: wanted[kind]]
        for rank in range(len(nearest)):
            nearest[rank].distance = reach
        if kind in (_SHOT, _MINE):
            _look_for_shots(arena, ship, sensing.shots[:shots], kind == _MINE, nearest)
        else:
            _look_for(arena, seat, enemy, kind, nearest)
        for rank in range(len(nearest)):
            _describe(arena, nearest[rank], view, reach, sensing.readings[_start(kind, rank) :])
    _describe_self(ship, view, arena.worlds[0].tick, sensing.readings[_start(_SELF, 0) :])
    if wanted[_HILL]:
        _describe_hill(arena, ship, view, sensing.readings[_start(_HILL, 0) + _OBJECT_WIDTH :])
    if wanted[_THREAT]:
        _describe_threats(arena, ship, view, sensing, sensing.shots[:shots])
    if wanted[_RANGE]:
        _describe_ranges(arena, ship, view, sensing.readings[_start(_RANGE, 0) :])
    quarry = enemy if target == NOBODY else target
    for dial in range(wanted[_DIAL]):
        _describe_dial(arena, seat, quarry, dial, view, sensing.readings[_start(_DIAL, dial) :])
    for sensor in range(view.sensors):
        values[sensor] = sensing.readings[sensing.taps[row, sensor]]


@inner
def _start(group: int, rank: int) -> int:
    return (group * _RANKS + rank) * _WIDTH


@inner
def _list_shots(arena: Arena, seat: int, radius: float, listed: Ints) -> int:
    ship, count = arena.ships[seat], 0
    for index in range(arena.worlds[0].shots):
        shot = arena.shots[index]
        in_range = (shot.x - ship.x) ** 2 + (shot.y - ship.y) ** 2 < radius * radius
        if in_range and is_hostile(arena, seat, shot) and count < len(listed):
            listed[count] = index
            count += not is_hidden(arena, ship.x, ship.y, shot.x, shot.y)
    return count


@inner
def _look_for(arena: Arena, seat: int, enemy: int, kind: int, nearest: Table[Sighting]) -> None:
    world, ship = arena.worlds[0], arena.ships[seat]
    if kind in (_SHIP, _ALLY):
        for index in range(world.seats):
            other = arena.ships[index]
            wanted = other.alive & allied(ship, other) if kind == _ALLY else is_target(ship, other)
            if wanted and index != seat:
                dx, dy = other.x - ship.x, other.y - ship.y
                if dx * dx + dy * dy < nearest[len(nearest) - 1].distance ** 2 and (
                    kind == _ALLY or not is_hidden(arena, ship.x, ship.y, other.x, other.y)
                ):
                    _notice(nearest, dx, dy, 0.0, other.vx, other.vy, index)
    elif kind == _ASTEROID:
        for index in range(len(arena.asteroids)):
            rock = arena.asteroids[index]
            _notice(
                nearest, rock.x - ship.x, rock.y - ship.y, rock.radius, rock.vx, rock.vy, NOBODY
            )
    elif kind == _ENEMY:
        if enemy != NOBODY:
            other = arena.ships[enemy]
            _notice(nearest, other.x - ship.x, other.y - ship.y, 0.0, other.vx, other.vy, enemy)
    elif kind == _OWNER:
        if has_owner(arena, seat):
            other = arena.ships[ship.owner]
            _notice(
                nearest, other.x - ship.x, other.y - ship.y, 0.0, other.vx, other.vy, ship.owner
            )
    elif kind == _WALL:
        half = world.width / 2
        _notice(
            nearest, (0.0 if ship.x < half else world.width) - ship.x, 0.0, 0.0, 0.0, 0.0, NOBODY
        )
        _notice(
            nearest, 0.0, (0.0 if ship.y < half else world.width) - ship.y, 0.0, 0.0, 0.0, NOBODY
        )
        nearby = walls_near(
            arena, ship.x, ship.y, ship.x, ship.y, nearest[len(nearest) - 1].distance
        )
        while nearby:
            index, nearby = take(nearby)
            gap, out_x, out_y = clearance(arena.walls[index], ship.x, ship.y)
            _notice(nearest, -out_x * gap, -out_y * gap, 0.0, 0.0, 0.0, NOBODY)
    else:
        present, x, y = True, world.width / 2, world.width / 2
        if kind == _POWERUP:
            present, x, y = world.powerup_weapon != 0, world.powerup_x, world.powerup_y
        elif kind == _BEACON:
            present, x, y = ship.beacon, ship.beacon_x, ship.beacon_y
        elif kind == _HILL:
            present, x, y = has_hill(world), world.hill_x, world.hill_y
        if present:
            _notice(nearest, x - ship.x, y - ship.y, 0.0, 0.0, 0.0, NOBODY)


@inner
def _look_for_shots(
    arena: Arena, ship: Ship, listed: Ints, mines: bool, nearest: Table[Sighting]
) -> None:
    """Others' mines are seen all round; their shots, only from inside the shot's forward cone."""
    for index in range(len(listed)):
        shot = arena.shots[listed[index]]
        if (shot.weapon == MINE) != mines:
            continue
        dx, dy = shot.x - ship.x, shot.y - ship.y
        oncoming = -(dx * shot.vx + dy * shot.vy)
        edge = _CONE_COS_SQUARED * (dx * dx + dy * dy) * (shot.vx**2 + shot.vy**2)
        if mines | (oncoming * abs(oncoming) >= edge):
            _notice(nearest, dx, dy, 0.0, shot.vx, shot.vy, NOBODY)


@inner
def _notice(
    nearest: Table[Sighting], dx: float, dy: float, size: float, vx: float, vy: float, seat: int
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
    seen.vx, seen.vy, seen.seat = vx, vy, seat


@inner
def _into_frame(view: View, x: float, y: float) -> tuple[float, float]:
    return x * view.ahead_x + y * view.ahead_y, y * view.ahead_x - x * view.ahead_y


@inner
def _describe(arena: Arena, seen: Sighting, view: View, reach: float, features: Floats) -> None:
    """Write the features in the order of FEATURES."""
    if seen.distance >= reach:
        for index in range(_OBJECT_WIDTH):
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
    features[10], features[11] = vx, vy
    features[12] = features[13] = features[14] = 0.0
    if seen.seat != NOBODY:
        other = arena.ships[seen.seat]
        features[12] = other.shield / other.full_shield
        features[13], features[14] = _into_frame(view, other.hx, other.hy)


@inner
def _describe_hill(arena: Arena, ship: Ship, view: View, features: Floats) -> None:
    """Write the features in the order of HILL_FEATURES."""
    world = arena.worlds[0]
    features[0] = features[1] = features[2] = features[3] = 0.0
    if has_hill(world):
        features[0] = is_on_hill(world, ship)
        if world.hill_holder != 0:
            features[1] = 1.0 if world.hill_holder == ship.team else -1.0
        x, y = way_to_hill(arena, ship)
        features[2], features[3] = _into_frame(view, x, y)


@inner
def _describe_self(ship: Ship, view: View, tick: int, features: Floats) -> None:
    """Write the features in the order of OWN_FEATURES."""
    vx, vy = _into_frame(view, ship.vx * (1 / TOP_SPEED), ship.vy * (1 / TOP_SPEED))
    features[0], features[1], features[2] = vx, vy, math.sqrt(vx * vx + vy * vy)
    features[3], features[4] = _into_frame(view, ship.hx, ship.hy)
    features[5], features[6] = ship.shield / ship.full_shield, ship.hull * (1 / HULL)
    features[7], features[8] = ship.weapon == ROCKET, ship.weapon != LASER
    features[9], features[10] = ship.protection > 0, _RHYTHM[tick % len(_RHYTHM)]


@inner
def _describe_ranges(arena: Arena, ship: Ship, view: View, features: Floats) -> None:
    """Write the features in the order of RANGE_FEATURES."""
    width, dx, dy = arena.worlds[0].width, view.ahead_x, view.ahead_y
    for index in range(_RAYS):
        run = RANGE_REACH
        for position, step in ((ship.x, dx), (ship.y, dy)):
            to_edge = width - position if step > 0 else position
            if to_edge < run * abs(step):
                run = to_edge / abs(step)
        if len(arena.walls):
            run = free_run(arena, ship.x, ship.y, dx, dy, run, 0.0)
        features[index] = min((RANGE_REACH - run) * (1 / RANGE_REACH), 1.0)
        dx, dy = dx * _RAY_TURN[0] - dy * _RAY_TURN[1], dx * _RAY_TURN[1] + dy * _RAY_TURN[0]


@inner
def _describe_threats(
    arena: Arena, ship: Ship, view: View, sensing: SensorBuffers, listed: Ints
) -> None:
    """Write the features in the order of THREAT_FEATURES. A rocket or mine is as three bolts."""
    for span in range(THREAT_SPANS):
        features = sensing.readings[_start(_THREAT, span) :]
        for index in range(_THREAT_WIDTH):
            features[index] = 0.0
    for index in range(len(listed)):
        shot = arena.shots[listed[index]]
        seconds, x, y = closest_approach(ship, shot)
        when = seconds * (1 / THREAT_SECONDS)
        if 0 <= when < THREAT_SPANS and x * x + y * y < THREAT_RADIUS**2:
            miss = max(math.sqrt(x * x + y * y), 1e-9)
            features = sensing.readings[_start(_THREAT, int(when)) :]
            weight = 1.5 if shot.weapon in (ROCKET, MINE) else 0.5
            x, y = _into_frame(view, x / miss, y / miss)
            _add_threat(features, weight * (1 - miss / THREAT_RADIUS), x, y)
            if miss < HIT_RADIUS:
                _add_threat(features[3:], weight * min(3 * (1 - miss / HIT_RADIUS), 1.0), x, y)


@inner
def _add_threat(features: Floats, level: float, x: float, y: float) -> None:
    level = min(level, _MOST_THREAT - features[0])
    features[0], features[1], features[2] = (
        features[0] + level,
        features[1] + x * level,
        features[2] + y * level,
    )


@inner
def _describe_dial(
    arena: Arena, seat: int, enemy: int, dial: int, view: View, features: Floats
) -> None:
    """Write the features in the order of DIAL_FEATURES."""
    features[0] = features[1] = features[2] = features[3] = features[4] = features[5] = 0.0
    if not is_asked(arena, seat, dial):
        return
    features[5] = arena.pushes[seat, dial, PUSH]
    ship, goal = arena.ships[seat], arena.goals[seat, dial]
    gap = min(max(2 * (goal - arena.amounts[seat, dial]), -1.0), 1.0)
    features[0], features[1], features[2] = 1.0, 2 * goal - 1, gap
    dx = dy = 0.0
    if dial == SPEED_DIAL:
        dx, dy = ship.vx + ship.hx, ship.vy + ship.hy  # at rest, the heading
    elif dial == BEACON_DIAL:
        dx, dy = ship.beacon_x - ship.x, ship.beacon_y - ship.y
    elif dial == APPROACH_DIAL and enemy != NOBODY:
        dx, dy = arena.ships[enemy].x - ship.x, arena.ships[enemy].y - ship.y
        # Out of sight there is no gap, but a ship that waits there is soon found.
        gap = max(gap - _KEEPING_AWAY * max(1 - goal / _NEXT_TO_NONE, 0.0), -1.0)
    # A goal at an end of the scale pulls hardest. One in the middle leaves room for dodging.
    firmness = (1 + 2 * (2 * goal - 1) ** 4) / 3
    scale = firmness * gap / max(math.sqrt(dx * dx + dy * dy), 1e-9)
    features[3], features[4] = _into_frame(view, dx * scale, dy * scale)
