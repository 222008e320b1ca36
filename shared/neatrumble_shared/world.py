"""The map that is being played, and what its walls hide."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatrumble_shared.geometry import capsules
from neatrumble_shared.maps import Map
from neatrumble_shared.rules import SHIELDED_RADIUS
from neatrumble_shared.wire.snapshot import Rows

# Lines of sight, by how far each end lies to the side: whoever could graze a ship sees it, and is
# seen by it.
_FLANK = SHIELDED_RADIUS + 4
_LINES = np.array([(0, 0), (_FLANK, 0), (-_FLANK, 0), (0, _FLANK), (0, -_FLANK)])


class World:
    """Points here are complex numbers, x + iy."""

    def __init__(self, map: Map) -> None:
        self.map, self.size, self.walls = map, map.size, capsules(map.walls)
        x, y, ux, uy, self._length, self._radius = np.array(self.walls).reshape(-1, 6).T
        self._start, self._unturn = x + 1j * y, ux - 1j * uy

    def blocks(self, starts: ArrayLike, ends: ArrayLike) -> NDArray[np.bool_]:
        """Whether each line passes through a wall. Many at once, as each frame has hundreds."""
        # In each wall's frame, where it runs from 0 along the real axis.
        a, b = ((np.asarray(at)[..., None] - self._start) * self._unturn for at in (starts, ends))
        step = b - a
        crosses = a.imag * b.imag < 0
        along = a.real - step.real * a.imag / np.where(crosses, step.imag, 1)
        crosses &= (along >= 0) & (along <= self._length)
        for tip in (0, self._length):
            share = ((tip - a) * step.conj()).real / np.maximum(abs(step) ** 2, 1e-9)
            crosses |= abs(a + share.clip(0, 1) * step - tip) < self._radius
        blocked: NDArray[np.bool_] = np.asarray(crosses.any(-1))
        return blocked

    def hides_ships(self, eye: complex, ships: ArrayLike) -> NDArray[np.bool_]:
        places = np.asarray(ships, complex)[:, None]
        aside = 1j * np.exp(1j * np.angle(places - eye))
        lines = self.blocks(eye + aside * _LINES[:, 0], places + aside * _LINES[:, 1])
        return np.asarray(lines.all(-1))


def places(rows: Rows) -> NDArray[np.complex128]:
    points: NDArray[np.complex128] = rows["x"] + 1j * rows["y"]
    return points


@lru_cache(maxsize=4)
def world_of(map: Map, room: int) -> World:
    return World(map.fitted(room))
