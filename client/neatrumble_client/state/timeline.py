"""Snapshots, played back a little late so that there is always a next one to move toward."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from neatrumble_shared.rules import DT, MINE, TICK_RATE, WEAPONS
from neatrumble_shared.wire.limits import TICKS_PER_SNAPSHOT
from neatrumble_shared.wire.snapshot import Rows, Scene, Snapshot, unpack
from neatrumble_shared.world import World, places

# In beats behind the newest snapshot. The least leaves this much to spare when the next is due.
_SPARE_BEATS, _MOST_DELAY = 2.0, 14.0
_LOST = 30.0  # this far out, the clock jumps
RESPAWN_JUMP = 200.0
_SHOT_SPEEDS = np.array([weapon.speed for weapon in WEAPONS[:MINE]] + [0.0])


class ShipView(NamedTuple):
    seat: int
    x: float
    y: float
    vx: float
    vy: float
    heading: float
    shield: float
    hull: float
    score: int
    weapon: int
    alive: bool
    protected: bool
    thrusting: bool


class GameEvent(NamedTuple):
    kind: int
    seat: int
    other: int
    weapon: int
    x: float
    y: float


class RenderState(NamedTuple):
    """The arena as it is to be drawn."""

    snapshot: Snapshot
    ships: dict[int, ShipView]
    asteroids: Rows
    shots: Rows
    eye: tuple[float, float] | None = None  # if walls hide things: from where
    hidden: frozenset[int] = frozenset()  # seats of living ships that are given as dead


class _Frame(NamedTuple):
    snapshot: Snapshot
    scene: Scene
    ships: dict[int, ShipView]


class Timeline:
    def __init__(self) -> None:
        self._frames: deque[_Frame] = deque(maxlen=2 * TICK_RATE)
        self._reached = -1  # the last beat whose events were handed out
        self._clock = -math.inf
        self._delay = 0.0
        # In a crowd, spectators get fewer snapshots.
        self._gaps = deque([TICKS_PER_SNAPSHOT], maxlen=8)

    def add(self, snapshot: Snapshot) -> None:
        if self._frames:
            self._gaps.append(snapshot.beat - self._frames[-1].snapshot.beat)
        scene = unpack(snapshot)
        ships = {row[0]: ShipView(*row) for row in scene.ships[list(ShipView._fields)].tolist()}
        self._frames.append(_Frame(snapshot, scene, ships))

    def advance(self, seconds: float) -> list[GameEvent]:
        """Move the clock on, and return the events that it passed."""
        if not self._frames:
            return []
        self._keep_pace(seconds, self._frames[-1].snapshot.beat)
        passed: list[GameEvent] = []
        for snapshot, scene, _ in self._frames:
            if self._reached < snapshot.beat <= self._clock:
                self._reached = snapshot.beat
                passed += map(GameEvent._make, scene.events.tolist())
        while len(self._frames) > 1 and self._frames[1].snapshot.beat <= self._clock:
            self._frames.popleft()
        return passed

    def render_state(self) -> RenderState | None:
        if not self._frames:
            return None
        before, after = self._frames[0], self._frames[min(1, len(self._frames) - 1)]
        beats = max(self._clock - before.snapshot.beat, 0.0)
        share = beats / max(after.snapshot.beat - before.snapshot.beat, 1)
        ships = {
            seat: _between(ship, after.ships.get(seat, ship), share)
            for seat, ship in before.ships.items()
        }
        asteroids = before.scene.asteroids.copy()
        shots = _flown(before.scene.shots, beats * before.snapshot.speed)
        mines = np.flatnonzero(shots["weapon"] == MINE)
        _, kept, later = np.intersect1d(
            shots["serial"][mines], after.scene.shots["serial"], return_indices=True
        )
        same_world = len(after.scene.asteroids) == len(asteroids)
        for axis in "xy":
            if same_world:
                asteroids[axis] += (after.scene.asteroids[axis] - asteroids[axis]) * share
            drift = after.scene.shots[axis][later] - shots[axis][mines[kept]]
            shots[axis][mines[kept]] += drift * share
        return RenderState(before.snapshot, ships, asteroids, shots)

    def with_own_shots(self, shots: Rows, seat: int, lead: float, world: World) -> Rows:
        """Move a predicted ship's shots to its time, `lead` ticks after the newest snapshot."""
        newest = self._frames[-1].scene.shots
        own = newest[(newest["owner"] == seat) & (newest["weapon"] != MINE)]
        others = shots[(shots["owner"] != seat) | (shots["weapon"] == MINE)]
        flown = _flown(own, lead)
        if world.walls:
            flown = flown[~world.blocks(places(own), places(flown))]
        return np.concatenate([others, flown])

    def _keep_pace(self, seconds: float, newest: int) -> None:
        """Run slightly fast or slow. Running dry lengthens the delay; calm shortens it again."""
        self._clock += seconds * TICK_RATE
        change = 0.5 if self._clock > newest else -0.2 * seconds
        least = min(self._gaps) / 2 + _SPARE_BEATS
        self._delay = min(max(self._delay + change, least), _MOST_DELAY)
        behind = newest - self._delay - self._clock
        if behind > _LOST:
            self._clock = newest - self._delay
        else:
            self._clock = min(self._clock + behind * min(1.5 * seconds, 1.0), newest)


def _between(ship: ShipView, later: ShipView, share: float) -> ShipView:
    dx, dy = later.x - ship.x, later.y - ship.y
    if not ship.alive or math.hypot(dx, dy) > RESPAWN_JUMP:
        return ship
    turn = math.remainder(later.heading - ship.heading, math.tau)
    x, y, heading = ship.x + dx * share, ship.y + dy * share, ship.heading + turn * share
    return ship._replace(x=x, y=y, heading=heading)


def _flown(shots: Rows, ticks: float) -> Rows:
    moved = shots.copy()
    distance = _SHOT_SPEEDS[shots["weapon"]] * ticks * DT
    moved["x"] += np.cos(shots["heading"]) * distance
    moved["y"] += np.sin(shots["heading"]) * distance
    return moved
