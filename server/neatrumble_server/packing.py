"""Snapshots: the arena is packed once a tick, and each client gets the part that it can see."""

import math
from typing import Any

import numpy as np

from neatrumble_server.arena.hill import has_hill
from neatrumble_server.arena.state import ELIMINATION, EMPTY, GOALS, KILLS, Arena
from neatrumble_shared.events import KILLED, ROUND_WON
from neatrumble_shared.rules import FIRE_THRESHOLD, HULL, RESPAWN_DELAY, TICK_RATE
from neatrumble_shared.scenarios import FIGHT
from neatrumble_shared.wire import snapshot as wire
from neatrumble_shared.wire.codec import encode
from neatrumble_shared.wire.requests import Look
from neatrumble_shared.wire.snapshot import Own, RoundState, Rows, Snapshot

# Thirty a second of these leave room for the other messages within 100 kB/s.
SNAPSHOT_BYTES = 2900
_HEADER_BYTES = 270
_MAX_EVENTS = 32
# Beyond the view: a blast reaches in from there, and the view moves between snapshots.
_MARGIN = 160.0
_RESPAWN_TICKS = round(RESPAWN_DELAY * TICK_RATE)


def _placed(source: Any, row: np.dtype[Any]) -> Rows:
    rows = np.empty(len(source), row)
    for axis in ("x", "y"):
        rows[axis] = np.maximum(source[axis], 0) * wire.STEPS_PER_PIXEL + 0.5
    return rows


def _headings(x: Rows, y: Rows) -> Rows:
    steps: Rows = np.rint(np.arctan2(y, x) * (wire.STEPS_PER_TURN / math.tau)).astype(np.int64)
    return steps


def _pack_ships(all_ships: Any) -> bytes:
    seats = np.flatnonzero(all_ships["pilot"] != EMPTY)
    ships = all_ships[seats]
    rows = _placed(ships, wire.SHIP)
    rows["seat"] = seats
    rows["flags"] = (
        ships["alive"] * wire.ALIVE
        + (ships["protection"] > 0) * wire.PROTECTED
        + (np.hypot(ships["move_x"], ships["move_y"]) > 0.1) * wire.THRUSTING
        + (np.hypot(ships["fire_x"], ships["fire_y"]) > FIRE_THRESHOLD) * wire.FIRING
        + (ships["weapon"] << wire.WEAPON_SHIFT)
    )
    for axis in ("vx", "vy"):
        rows[axis] = np.minimum(np.maximum(np.rint(ships[axis] / wire.SPEED_STEP), -127), 127)
    rows["heading"] = _headings(ships["hx"], ships["hy"])
    rows["shield"] = np.ceil(np.minimum(ships["shield"] / ships["full_shield"], 1) * 255)
    rows["hull"] = np.ceil(ships["hull"] / HULL * 255)
    rows["score"] = np.minimum(np.maximum(ships["score"], -32768), 32767)
    return rows.tobytes()


def _pack_shots(shots: Any) -> Rows:
    rows = _placed(shots, wire.SHOT)
    rows["heading"] = _headings(shots["vx"], shots["vy"])
    for name in ("serial", "owner", "weapon"):
        rows[name] = shots[name]
    return rows


def pack_events(events: Any) -> Rows:
    rows = _placed(events, wire.EVENT)
    for name in ("kind", "seat", "other", "weapon"):
        rows[name] = events[name]
    return rows


def round_state(arena: Arena) -> RoundState:
    world, teams = arena.worlds[0], arena.teams[1:3]
    hill = round(world.hill_x), round(world.hill_y), round(world.hill_radius)
    return RoundState(
        GOALS[world.goal],
        int(world.phase),
        int(world.wave_wait if world.phase == FIGHT else world.phase_wait),
        tuple(teams["score"].tolist()),
        tuple(teams["rounds"].tolist()),
        int(world.winning_seat if world.goal == KILLS else world.winning_team),
        int(world.wave),
        hill if has_hill(world) else None,
        int(world.hill_holder),
    )


class _Scattered:
    """Packed rows that can be chosen by their place."""

    def __init__(self, rows: Rows, urgent: Rows | None = None) -> None:
        # As plain bytes, rows are picked several times faster than as records.
        self._rows = rows.view(np.uint8).reshape(len(rows), rows.itemsize)
        self._x, self._y = (rows[axis] / np.float32(wire.STEPS_PER_PIXEL) for axis in "xy")
        self._weight = None if urgent is None else ~urgent

    def every(self, first: int = 0) -> bytes:
        return self._rows[first:].tobytes()

    def choose(
        self, centre: tuple[float, float] | None, look: Look, limit: int, first: int = 0
    ) -> bytes:
        """Those in view, and if they are too many, the most central, or else the newest."""
        if centre is None:
            away = 1 - np.arange(len(self._rows)) / (2 * len(self._rows) + 1)
        else:
            across = np.abs(self._x - centre[0]) * (1 / (look.width / 2 + _MARGIN))
            away = np.maximum(
                across, np.abs(self._y - centre[1]) * (1 / (look.height / 2 + _MARGIN))
            )
        if self._weight is not None:
            away *= self._weight
        away[:first] = np.inf
        chosen = np.flatnonzero(away <= 1)
        if len(chosen) > limit:
            chosen = np.sort(chosen[np.argpartition(away[chosen], limit)[:limit]])
        return self._rows.take(chosen, axis=0).tobytes()


class Frame:
    """One tick's arena, packed."""

    def __init__(self, arena: Arena, beat: int, speed: int, events: Rows) -> None:
        world, self._ships = arena.worlds[0], np.asarray(arena.ships)
        asteroids = _placed(arena.asteroids, wire.ASTEROID)
        asteroids["radius"] = arena.asteroids["radius"]
        shots = _pack_shots(arena.shots[: world.shots])
        self._shots = _Scattered(shots)
        self._events = _Scattered(
            events, (events["kind"] == KILLED) | (events["kind"] == ROUND_WON)
        )
        timed = int(world.limit_ticks)
        powerup = round(world.powerup_x), round(world.powerup_y), int(world.powerup_weapon)
        self._head = (
            *(beat, int(world.tick), speed, int(world.round_number)),
            timed - int(world.round_ticks) if timed else None,
        )
        self._body = (
            powerup if world.powerup_weapon else None,
            (round(world.beacon_x), round(world.beacon_y)) if world.beacon else None,
            _pack_ships(self._ships),
            asteroids.tobytes(),
        )
        self._spare = SNAPSHOT_BYTES - _HEADER_BYTES - len(self._body[2]) - len(self._body[3])
        self._round = round_state(arena)
        self._respawns = bool(world.goal != ELIMINATION)
        self._motions = self._ships[["x", "y", "vx", "vy", "hx", "hy"]]
        self._timers = self._ships[["alive", "radius", "respawn_wait", "reload", "mine_reload"]]
        self._views: dict[object, tuple[bytes, bytes]] = {}  # a crowd of spectators shares a few

    def snapshot(
        self, seat: int | None, ack: int, look: Look, reserved: int = 0, told: int = 0
    ) -> bytes:
        """Encode one client's, `reserved` bytes smaller and without the first `told` events."""
        own = None if seat is None else self._own(seat, ack)
        followed = seat if look.follow is None or look.follow >= len(self._ships) else look.follow
        centre = None if look.whole or followed is None else self._motions[followed].item()[:2]
        view = (centre and (centre, look.width, look.height), reserved, told)
        if view not in self._views:
            events = self._events.choose(centre, look, _MAX_EVENTS, told)
            room = (self._spare - reserved - len(events)) // wire.SHOT.itemsize
            self._views[view] = self._shots.choose(centre, look, room), events
        shots, events = self._views[view]
        return encode(Snapshot(*self._head, own, *self._body, shots, events, self._round))

    def whole(self, told: int = 0) -> Snapshot:
        """All that anybody could see, for a replay."""
        shots, events = self._shots.every(), self._events.every(told)
        return Snapshot(*self._head, None, *self._body, shots, events, self._round)

    def _own(self, seat: int, ack: int) -> Own:
        alive, radius, wait, reload, mine_reload = self._timers[seat].item()
        wait = min(wait, _RESPAWN_TICKS) * self._respawns
        return Own(seat, ack, alive, self._motions[seat].item(), radius, wait, reload, mine_reload)
