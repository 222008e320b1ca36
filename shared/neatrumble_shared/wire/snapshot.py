"""The arena at one moment, as packed little-endian arrays. `unpack` gives pixels and radians."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from neatrumble_shared.scenarios import FIGHT, Goal

Rows = NDArray[Any]

STEPS_PER_PIXEL = 8
STEPS_PER_TURN = 256
SPEED_STEP = 8.0

# Bits of a ship's `flags`. Its weapon is in the two bits above them.
ALIVE, PROTECTED, THRUSTING, FIRING = 1, 2, 4, 8
WEAPON_SHIFT = 4

_PLACE = [("x", "<u2"), ("y", "<u2")]
SHIP = np.dtype(
    [
        ("seat", "u1"),
        ("flags", "u1"),
        *_PLACE,
        ("vx", "i1"),
        ("vy", "i1"),
        ("heading", "u1"),
        ("shield", "u1"),
        ("hull", "u1"),
        ("score", "<i2"),
    ]
)
ASTEROID = np.dtype([*_PLACE, ("radius", "u1")])
SHOT = np.dtype([("serial", "<u2"), *_PLACE, ("heading", "u1"), ("owner", "u1"), ("weapon", "u1")])
EVENT = np.dtype([("kind", "u1"), ("seat", "i1"), ("other", "i1"), ("weapon", "i1"), *_PLACE])


def require_whole(data: bytes, row: np.dtype[Any]) -> None:
    if len(data) % row.itemsize:
        raise ValueError("a packed array ends in the middle of a row")


class Own(Struct, frozen=True, array_like=True):
    """The receiver's ship at full precision, just after its input `ack` was flown."""

    seat: int
    ack: int
    alive: bool
    motion: tuple[float, float, float, float, float, float]  # as `flight.fly` takes and returns
    radius: float
    respawn_ticks: int  # 0 while dead means: when the next round starts
    reload_ticks: int
    mine_reload_ticks: int

    def __post_init__(self) -> None:
        if not math.isfinite(sum(self.motion) + self.radius):
            raise ValueError("a ship's motion must be finite")


class RoundState(Struct, frozen=True, array_like=True):
    """How the round stands. Pairs are of teams 1 and 2."""

    goal: Goal = "kills"
    phase: int = FIGHT
    wait: int = 0  # ticks until the countdown or the standings end, or the wave comes
    scores: tuple[int, int] = (0, 0)
    wins: tuple[int, int] = (0, 0)  # rounds
    winner: int = 0  # during the standings: a seat if the goal is kills, else a team or 0
    wave: int = 0
    hill: tuple[int, int, Annotated[int, Meta(ge=1, le=8192)]] | None = None  # x, y, radius
    holder: Annotated[int, Meta(ge=0, le=2)] = 0


class Snapshot(Struct, frozen=True, tag=True):
    beat: int  # the server's real time, in sixtieths of a second: interpolate by this
    tick: int  # the arena's, which stands still in a pause and races in fast-forward
    speed: int  # ticks in each beat. Predict only while it is 1, in a fight
    round: int
    round_ticks_left: int | None
    own: Own | None
    powerup: tuple[int, int, int] | None  # x, y, weapon
    beacon: tuple[int, int] | None
    ships: bytes
    asteroids: bytes
    shots: bytes  # those in view
    events: bytes  # since the last snapshot: those in view, and every kill and round
    state: RoundState = RoundState()

    def __post_init__(self) -> None:
        parts = (self.ships, self.asteroids, self.shots, self.events)
        for data, row in zip(parts, (SHIP, ASTEROID, SHOT, EVENT), strict=True):
            require_whole(data, row)


class Scene(NamedTuple):
    """Record arrays with the fields above. Shield and hull are shares of full, from 0 to 1."""

    ships: Rows  # also `alive`, `protected`, `thrusting`, `firing` and `weapon`
    asteroids: Rows  # always in the same order
    shots: Rows  # `serial` tells a shot from one snapshot to the next
    events: Rows


_UNITS = {
    "x": 1 / STEPS_PER_PIXEL,
    "y": 1 / STEPS_PER_PIXEL,
    "vx": SPEED_STEP,
    "vy": SPEED_STEP,
    "heading": math.tau / STEPS_PER_TURN,
    "shield": 1 / 255,
    "hull": 1 / 255,
    "radius": 1.0,
}
_FLAGS = {"alive": ALIVE, "protected": PROTECTED, "thrusting": THRUSTING, "firing": FIRING}


def widened(data: bytes, row: np.dtype[Any], extra: Sequence[tuple[str, Any]] = ()) -> Rows:
    packed, names = np.frombuffer(data, row), row.names or ()
    fields = [(name, float if name in _UNITS else int) for name in names]
    rows = np.zeros(len(packed), [*fields, *extra])
    for name in names:
        rows[name] = packed[name] * _UNITS.get(name, 1)
    return rows


def unpack(snapshot: Snapshot) -> Scene:
    ships = widened(snapshot.ships, SHIP, [*((name, bool) for name in _FLAGS), ("weapon", int)])
    for name, bit in _FLAGS.items():
        ships[name] = ships["flags"] & bit
    ships["weapon"] = ships["flags"] >> WEAPON_SHIFT & 3
    return Scene(
        ships,
        widened(snapshot.asteroids, ASTEROID),
        widened(snapshot.shots, SHOT),
        widened(snapshot.events, EVENT),
    )
