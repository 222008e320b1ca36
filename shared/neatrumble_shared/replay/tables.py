"""Ships, asteroids, shots and events, as columns of whole numbers that compress well.

A table's rows run by body and then by frame, and a column holds each row's difference from the one
before, which for a moving body is small and steady.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatrumble_shared.replay.contents import EVENTS, MAX_PIXELS, MAX_SEATS, WEAPONS

Rows = NDArray[Any]


class Column(NamedTuple):
    low: float
    high: float
    step: float | None = None  # the stored unit; None for a whole number


class Table(NamedTuple):
    body: str | None  # the column that tells a body from one frame to the next
    most_rows: int  # in one frame
    columns: dict[str, Column]


_SEAT, _ANY_SEAT = Column(0, MAX_SEATS - 1), Column(-1, MAX_SEATS - 1)
_FLAG, _SHARE, _SERIAL = Column(0, 1), Column(0, 2, 1 / 255), Column(0, 2**31 - 1)
_WEAPON, _HEADING = Column(0, len(WEAPONS) - 1), Column(0, math.tau, math.tau / 256)
_PLACE = dict.fromkeys(("x", "y"), Column(0, MAX_PIXELS, 1 / 8))

TABLES = {
    "ships": Table(
        "seat",
        MAX_SEATS,
        {"seat": _SEAT, **_PLACE, "heading": _HEADING, "weapon": _WEAPON}
        | dict.fromkeys(("vx", "vy"), Column(-10_000, 10_000, 8.0))
        | {"shield": _SHARE, "hull": _SHARE, "score": Column(-(2**20), 2**20)}
        | dict.fromkeys(("alive", "protected", "thrusting"), _FLAG),
    ),
    "asteroids": Table("serial", 500, {"serial": _SERIAL, **_PLACE, "radius": Column(0, 500, 1.0)}),
    "shots": Table(
        "serial",
        8000,
        {"serial": _SERIAL, **_PLACE, "heading": _HEADING, "owner": _SEAT, "weapon": _WEAPON},
    ),
    "events": Table(
        None,
        4000,
        {"kind": Column(0, len(EVENTS) - 1), "seat": _ANY_SEAT, "other": _ANY_SEAT}
        | {"weapon": Column(-1, len(WEAPONS) - 1), **_PLACE},
    ),
}


def _packed(numbers: Rows) -> bytes:
    """All the lowest bytes come first, since the higher ones are nearly all alike."""
    return np.diff(numbers, prepend=0).astype("<i4").view(np.uint8).reshape(-1, 4).T.tobytes()


def _unpacked(data: bytes) -> Rows:
    planes = np.frombuffer(data, np.uint8).reshape(4, len(data) // 4)
    return np.cumsum(np.ascontiguousarray(planes.T).view("<i4"), dtype=np.int64)


def pack_table(table: Table, frames: Rows, values: Mapping[str, Rows]) -> dict[str, bytes]:
    """`frames` gives each row's frame, and never falls."""
    order = np.argsort(values[table.body] if table.body else frames, kind="stable")
    packed = {"frame": _packed(frames[order])}
    for name, column in table.columns.items():
        steps = np.clip(values[name][order], column.low, column.high) / (column.step or 1)
        packed[name] = _packed(np.rint(steps).astype(np.int64))
    return packed


def unpack_table(table: Table, packed: Mapping[str, bytes], frames: int) -> Rows:
    """Records with `frame` and the table's columns, or ValueError.

    A column that is newer than the file is zero.
    """
    columns = {"frame": Column(0, frames - 1)} | table.columns
    count = len(packed.get("frame", b"")) // 4
    if count > frames * table.most_rows or any(len(d) != 4 * count for d in packed.values()):
        raise ValueError("a table has the wrong length")
    rows = np.zeros(count, [(name, float if c.step else int) for name, c in columns.items()])
    for name, column in columns.items():
        if count and name in packed:
            rows[name] = values = _unpacked(packed[name]) * (column.step or 1)
            if values.min() < column.low or values.max() > column.high:
                raise ValueError(f"{name} is out of range")
    if np.bincount(rows["frame"], minlength=1).max() > table.most_rows:
        raise ValueError("a frame holds too much")
    return rows
