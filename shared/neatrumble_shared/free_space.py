"""Where on a map ships can fly and spawn, found on a grid, and whether that makes it playable."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatrumble_shared.geometry import capsules
from neatrumble_shared.maps import Map, Zone
from neatrumble_shared.rules import BASE_SHIPS, SHIELDED_RADIUS
from neatrumble_shared.util.mistakes import Mistake

ELBOW_ROOM = 40.0  # around whatever is put into the world
CELL = 16.0
# A ship can fly between two neighbouring cells that both have this much room.
_PASSABLE = SHIELDED_RADIUS + 2
_SPAWNABLE = SHIELDED_RADIUS + ELBOW_ROOM
_AMPLE = 160.0  # more room than the largest asteroid asks for
_FEWEST_SPOTS = BASE_SHIPS * (_SPAWNABLE / CELL) ** 2


class Cells(NamedTuple):
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    room: NDArray[np.float64]  # to the nearest wall or edge, up to _AMPLE

    def within(self, zone: Zone) -> NDArray[np.bool_]:
        return (self.x - zone.x) ** 2 + (self.y - zone.y) ** 2 <= zone.radius**2

    def where(self, chosen: NDArray[np.bool_]) -> "Cells":
        return Cells(self.x[chosen], self.y[chosen], self.room[chosen])

    def spawnable(self) -> "Cells":
        return self.where(self.room >= _SPAWNABLE)


@lru_cache(maxsize=8)
def reachable(map: Map) -> Cells:
    """The region in which the game is played: that with the most spawn zones, or the largest."""
    cells = grid(map)
    labels = _regions(cells.room >= _PASSABLE)
    roomy = cells.room >= _SPAWNABLE
    scores = np.bincount(labels[roomy], minlength=labels.max() + 2)
    for zone in map.spawns:
        scores[np.unique(labels[roomy & cells.within(zone)])] += labels.size
    return cells.where(labels == 1 + scores[1:].argmax())


def check_playable(map: Map) -> None:
    cells = reachable(map)
    spots = cells.spawnable()
    for index, zone in enumerate(map.spawns):
        if not spots.within(zone).any():
            roomy = grid(map).spawnable().within(zone).any()
            fault = "is sealed off from the others" if roomy else "has no room to spawn"
            advice = OPEN_UP if roomy else MAKE_ROOM
            raise Mistake(("spawns", index), f"the spawn zone at {_place(zone)} {fault}; {advice}")
    if len(spots.x) < _FEWEST_SPOTS:
        raise Mistake(("walls",), f"there is no room to spawn {BASE_SHIPS} ships; {MAKE_ROOM}")
    if map.hill and not cells.within(map.hill).any():
        raise Mistake(
            ("hill",), f"the hill at {_place(map.hill)} is sealed: no ship can reach it; {OPEN_UP}"
        )


OPEN_UP = f"leave a gap of {2 * _PASSABLE + 2 * CELL:g} or more"
MAKE_ROOM = f"a ship needs {_SPAWNABLE:g} clear of walls and edges on every side"


def _place(zone: Zone) -> str:
    return f"({zone.x:g}, {zone.y:g})"


def grid(map: Map) -> Cells:
    count = round(map.size / CELL)
    axis = (np.arange(count) + 0.5) * map.size / count
    to_edge = np.minimum(np.minimum(axis, map.size - axis), _AMPLE)
    x, y = np.meshgrid(axis, axis)
    room = np.minimum.outer(to_edge, to_edge)
    for wall, capsule in zip(map.walls, capsules(map.walls), strict=True):
        reach = capsule.radius + _AMPLE
        rows, columns = (
            slice(*axis.searchsorted([min(ends) - reach, max(ends) + reach]))
            for ends in ((wall.y1, wall.y2), (wall.x1, wall.x2))
        )
        dx, dy = axis[columns] - capsule.x, axis[rows, None] - capsule.y
        along = np.clip(dx * capsule.ux + dy * capsule.uy, 0, capsule.length)
        distance = np.sqrt((dx - along * capsule.ux) ** 2 + (dy - along * capsule.uy) ** 2)
        room[rows, columns] = np.minimum(room[rows, columns], distance - capsule.radius)
    return Cells(x, y, room)


def _regions(free: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Number the connected regions from 1, by joining each row's runs to those in the next."""
    starts = free & ~np.pad(free, ((0, 0), (1, 0)))[:, :-1]
    runs = np.cumsum(starts).reshape(free.shape) * free
    touching = free[:-1] & free[1:] & (starts[:-1] | starts[1:])
    parents = list(range(runs.max() + 1))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for above, below in zip(runs[:-1][touching].tolist(), runs[1:][touching].tolist(), strict=True):
        parents[root(below)] = root(above)
    labels: NDArray[np.int64] = np.array([root(run) for run in range(len(parents))])[runs]
    return labels
