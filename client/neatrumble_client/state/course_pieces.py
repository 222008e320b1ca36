"""A course as pieces that can be found under the pointer, added, changed and taken away.

An edit names its piece by value, so it still applies after a helper has changed another.
"""

import math
from typing import Literal, NamedTuple

from msgspec.structs import replace

from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.courses import MAX_OPPONENTS, Course, Opponent
from neatrumble_shared.errors import UserError
from neatrumble_shared.geometry import capsules, clearance
from neatrumble_shared.maps import MAX_SPAWNS, MAX_WALLS, Wall, Zone
from neatrumble_shared.rules import SHIELDED_RADIUS
from neatrumble_shared.wire.limits import UNTITLED

Spot = tuple[float, float]
Kind = Literal["walls", "starts", "beacon", "opponents"]

EMPTY = Course(UNTITLED, starts=(Zone(200.0, 700.0, 120.0),), beacon=Zone(1200.0, 700.0, 60.0))
_GRID = 20.0
_REACH = 18.0
_RADII = (40.0, 400.0)
_MOST = {"walls": MAX_WALLS, "starts": MAX_SPAWNS, "opponents": MAX_OPPONENTS}


class Piece(NamedTuple):
    kind: Kind
    part: Wall | Zone | Opponent


def pieces(course: Course) -> list[Piece]:
    """From the bottom of the picture to the top."""
    return [
        *(Piece("starts", zone) for zone in course.starts),
        *(Piece("walls", wall) for wall in course.walls),
        *([Piece("beacon", course.beacon)] if course.beacon else []),
        *(Piece("opponents", opponent) for opponent in course.opponents),
    ]


def piece_at(course: Course, spot: Spot) -> Piece | None:
    return next((p for p in reversed(pieces(course)) if _distance(p, spot) < _REACH), None)


def _distance(piece: Piece, spot: Spot) -> float:
    part = piece.part
    if isinstance(part, Wall):
        return clearance(capsules([part])[0], *spot)[0]
    radius = part.radius if isinstance(part, Zone) else SHIELDED_RADIUS
    return math.dist((part.x, part.y), spot) - radius


def snapped(spot: Spot, size: float) -> Spot:
    x, y = (min(max(round(value / _GRID) * _GRID, 0.0), size) for value in spot)
    return x, y


def resized(zone: Zone, rim: Spot) -> Zone:
    radius = round(math.dist((zone.x, zone.y), rim), -1)
    return replace(zone, radius=min(max(radius, _RADII[0]), _RADII[1]))


def dragged(piece: Piece, start: Spot, end: Spot, size: float) -> Piece:
    """Held by an end, a wall stretches. Held by its rim, a zone grows. All else moves whole."""
    part = piece.part
    dx, dy = (round((b - a) / _GRID) * _GRID for a, b in zip(start, end, strict=True))
    if dx == dy == 0:
        return piece
    if isinstance(part, Wall):
        return Piece("walls", _dragged_wall(part, start, (dx, dy), size))
    if isinstance(part, Zone) and math.dist((part.x, part.y), start) > part.radius - _REACH / 2:
        return Piece(piece.kind, resized(part, end))
    x, y = snapped((part.x + dx, part.y + dy), size)
    return Piece(piece.kind, replace(part, x=x, y=y))


def _dragged_wall(wall: Wall, start: Spot, by: Spot, size: float) -> Wall:
    ends = [(wall.x1, wall.y1), (wall.x2, wall.y2)]
    held = [math.dist(end, start) < wall.thickness / 2 + _REACH for end in ends]
    if held[0] != held[1]:
        x, y = ends[held[1]]
        ends[held[1]] = snapped((x + by[0], y + by[1]), size)
        return Wall(*ends[0], *ends[1], wall.thickness)
    axes = zip(by, zip(*ends, strict=True), strict=True)
    dx, dy = (min(max(step, -min(axis)), size - max(axis)) for step, axis in axes)
    return Wall(wall.x1 + dx, wall.y1 + dy, wall.x2 + dx, wall.y2 + dy, wall.thickness)


def without(course: Course, piece: Piece | None) -> Course:
    if piece is None or piece not in pieces(course):
        return course
    if piece.kind == "beacon":
        return replace(course, beacon=None)
    parts = list(getattr(course, piece.kind))
    parts.remove(piece.part)
    return replace(course, **{piece.kind: tuple(parts)})


def with_piece(course: Course, piece: Piece) -> Course:
    if piece.kind == "beacon":
        return replace(course, beacon=piece.part)
    if len(parts := getattr(course, piece.kind)) >= _MOST[piece.kind]:
        raise UserError(f"A course has at most {_MOST[piece.kind]} {piece.kind}")
    return replace(course, **{piece.kind: (*parts, piece.part)})


def as_own(course: Course) -> Course:
    """Once edited, a shipped course must not be passed under its name."""
    shipped = course.name in shipped_courses()
    return replace(course, name=UNTITLED, description="") if shipped else course
