"""Shots in flight. Each is swept along its whole path for the tick, so that none tunnels."""

import math

import numpy as np

from neatrumble_server.arena.bodies import rebound
from neatrumble_server.arena.broad_phase import (
    ASTEROID_LAYER,
    SHIP_LAYER,
    SHOT_LAYER,
    SHOTS_BY_OWNER,
    clear,
    mark_small,
    near,
    take,
)
from neatrumble_server.arena.damage import allied, hurt
from neatrumble_server.arena.events import announce
from neatrumble_server.arena.state import NOBODY, Arena, Body, Shot
from neatrumble_server.arena.tally import DAMAGE, LANDED, RIVAL_HIT, SHIELD_HIT
from neatrumble_server.arena.walls import free_run, is_hidden, walls_near
from neatrumble_server.compiled import inner
from neatrumble_shared.events import BLAST, HIT
from neatrumble_shared.rules import DT, MAX_SHIPS, MINE, MINE_DRAG, ROCKET, WEAPONS

_DAMAGE = np.array([weapon.damage for weapon in WEAPONS])
_BLAST = np.array([weapon.blast for weapon in WEAPONS])
# Beyond its own radius a shot can meet another's: a rocket's, plus a tick's travel of both.
_SHOT_MARGIN = WEAPONS[ROCKET].radius + 2 * WEAPONS[ROCKET].speed * DT
_NEVER = 2.0
# `Shot.impact` is a seat, or MAX_SHIPS plus an asteroid's index, or one of these.
_WALL_OR_AGE, _OTHER_SHOT = -1, -2


@inner
def fly_shots(arena: Arena) -> None:
    """Expects the bodies to have moved, and to be marked in the strips."""
    world = arena.worlds[0]
    for index in range(world.shots):
        _advance(arena, arena.shots[index])
    for first in range(0, world.shots, 64):
        _cross(arena, first)
    for index in range(world.shots):
        if arena.shots[index].impact_time <= 1.0:
            _strike(arena, arena.shots[index])
    _sweep_up(arena)


@inner
def _advance(arena: Arena, shot: Shot) -> None:
    """Move a shot, and find the first wall or body on its way."""
    if shot.weapon == MINE:
        shot.vx *= 1.0 - MINE_DRAG * DT
        shot.vy *= 1.0 - MINE_DRAG * DT
    shot.last_x, shot.last_y = shot.x, shot.y
    shot.x += shot.vx * DT
    shot.y += shot.vy * DT
    shot.life -= 1
    far_wall = arena.worlds[0].width - shot.radius
    spent = (
        (shot.life <= 0) | (min(shot.x, shot.y) < shot.radius) | (max(shot.x, shot.y) > far_wall)
    )
    shot.impact_time, shot.impact = (1.0 if spent else _NEVER), _WALL_OR_AGE
    if len(arena.walls) and walls_near(
        arena, shot.last_x, shot.last_y, shot.x, shot.y, shot.radius
    ):
        speed = max(math.sqrt(shot.vx * shot.vx + shot.vy * shot.vy), 1e-9)
        dx, dy, step = shot.vx / speed, shot.vy / speed, speed * DT
        run = free_run(arena, shot.last_x, shot.last_y, dx, dy, step, shot.radius)
        if run < step:
            shot.impact_time = run / step
    ships = near(arena.strips, SHIP_LAYER, shot.x, shot.y) & ~(1 << shot.owner)
    asteroids = near(arena.strips, ASTEROID_LAYER, shot.x, shot.y)
    while ships:
        seat, ships = take(ships)
        time = _time_of_contact(shot, arena.ships[seat])
        if time < shot.impact_time and not allied(arena.ships[seat], arena.ships[shot.owner]):
            shot.impact_time, shot.impact = time, seat
    while asteroids:
        index, asteroids = take(asteroids)
        time = _time_of_contact(shot, arena.asteroids[index])
        if time < shot.impact_time:
            shot.impact_time, shot.impact = time, MAX_SHIPS + index


@inner
def _cross(arena: Arena, first: int) -> None:
    """Let the 64 shots from `first` on meet each other, and all the later ones."""
    strips = arena.strips
    clear(strips, SHOT_LAYER, SHOTS_BY_OWNER + 1)
    for index in range(first, arena.worlds[0].shots):
        shot = arena.shots[index]
        others = near(strips, SHOT_LAYER, shot.x, shot.y) & ~strips[SHOTS_BY_OWNER, shot.owner]
        while others:
            bit, others = take(others)
            other = arena.shots[first + bit]
            time = _time_of_contact(shot, other)
            if time < shot.impact_time and time < other.impact_time:
                shot.impact_time = other.impact_time = time
                shot.impact = other.impact = _OTHER_SHOT
        if index < first + 64:
            bit = index - first
            mark_small(strips, SHOT_LAYER, shot.x, shot.y, shot.radius + _SHOT_MARGIN, bit)
            strips[SHOTS_BY_OWNER, shot.owner] |= 1 << bit


@inner
def _time_of_contact(a: Body, b: Body) -> float:
    """The share of this tick at which two moving circles first touch."""
    dx, dy = a.last_x - b.last_x, a.last_y - b.last_y
    step_x, step_y = a.x - b.x - dx, a.y - b.y - dy
    gap = dx * dx + dy * dy - (a.radius + b.radius) ** 2
    if gap <= 0:
        return 0.0
    closing = -(dx * step_x + dy * step_y)
    if 2 * closing <= gap:  # even at this rate of approach, the gap outlasts the tick
        return _NEVER
    step_squared = step_x * step_x + step_y * step_y
    discriminant = closing * closing - step_squared * gap
    if discriminant < 0:
        return _NEVER
    time = (closing - math.sqrt(discriminant)) / step_squared
    return time if time <= 1.0 else _NEVER


@inner
def _strike(arena: Arena, shot: Shot) -> None:
    size = arena.worlds[0].width
    shot.x = min(max(shot.last_x + (shot.x - shot.last_x) * shot.impact_time, 0.0), size)
    shot.y = min(max(shot.last_y + (shot.y - shot.last_y) * shot.impact_time, 0.0), size)
    landed = False
    victim = shot.impact if 0 <= shot.impact < MAX_SHIPS else NOBODY
    if victim != NOBODY:
        _push(shot, arena.ships[victim])
        landed = _wound(arena, shot, victim, _DAMAGE[shot.weapon])
    elif shot.impact >= MAX_SHIPS:
        _push(shot, arena.asteroids[shot.impact - MAX_SHIPS])
    if _BLAST[shot.weapon] > 0:
        landed |= _explode(arena, shot)
        announce(arena, BLAST, victim, shot.owner, shot.weapon, shot.x, shot.y)
    elif shot.life > 0:
        announce(arena, HIT, victim, shot.owner, shot.weapon, shot.x, shot.y)
    if landed and shot.weapon != MINE:
        arena.tallies[shot.tally_row, LANDED] += 1


@inner
def _push(shot: Shot, body: Body) -> None:
    dx, dy = body.x - shot.x, body.y - shot.y
    distance = max(math.sqrt(dx * dx + dy * dy), 1e-9)
    rebound(shot, body, dx / distance, dy / distance)


@inner
def _wound(arena: Arena, shot: Shot, seat: int, amount: float) -> bool:
    """Return whether an enemy was hurt."""
    ship = arena.ships[seat]
    own = seat == shot.owner
    if not ship.alive or ship.protection > 0 or (not own and allied(ship, arena.ships[shot.owner])):
        return False
    if not own:
        arena.tallies[shot.tally_row, DAMAGE] += 1
        arena.tallies[ship.tally_row, SHIELD_HIT] += ship.shield > 0
        arena.tallies[ship.tally_row, RIVAL_HIT] += ship.side != arena.ships[shot.owner].side
    hurt(arena, seat, amount, shot.owner, shot.tally_row, shot.weapon)
    return not own


@inner
def _explode(arena: Arena, shot: Shot) -> bool:
    landed = False
    for seat in range(arena.worlds[0].seats):
        if seat != shot.impact and arena.ships[seat].alive:
            amount = _blow_away(arena, shot, arena.ships[seat])
            if amount > 0:
                landed |= _wound(arena, shot, seat, amount)
    for index in range(len(arena.asteroids)):
        if MAX_SHIPS + index != shot.impact:
            _blow_away(arena, shot, arena.asteroids[index])
    return landed


@inner
def _blow_away(arena: Arena, shot: Shot, body: Body) -> float:
    """Throw a body outward. Return the blast's damage where it was."""
    dx, dy = body.x - shot.x, body.y - shot.y
    distance = max(math.sqrt(dx * dx + dy * dy), 1e-9)
    amount: float = _DAMAGE[shot.weapon] * max(1.0 - distance / _BLAST[shot.weapon], 0.0)
    if amount > 0 and is_hidden(arena, shot.x, shot.y, body.x, body.y):
        return 0.0
    body.vx += dx / distance * amount / 2
    body.vy += dy / distance * amount / 2
    return amount


@inner
def _sweep_up(arena: Arena) -> None:
    """Remove the shots that struck, and those of the dead."""
    world = arena.worlds[0]
    for index in range(world.shots - 1, -1, -1):
        shot = arena.shots[index]
        if shot.impact_time <= 1.0 or not arena.ships[shot.owner].alive:
            world.shots -= 1
            arena.shots[index] = arena.shots[world.shots]
