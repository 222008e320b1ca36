"""Maps for tests, and a plain measure of them that owes nothing to `geometry`."""

import numpy as np

from neatrumble_shared.map_files import shipped_maps
from neatrumble_shared.maps import MAX_WALLS, Map, Wall

WALLED = [map for map in shipped_maps().values() if map.walls]
DIVIDED = """\
size = 1200
asteroids = 2
[[walls]]
points = [[600, 200], [600, 1000]]
"""


def tangle(seed, count=MAX_WALLS, size=1600.0):
    """Walls as thin as they may be, at all angles, which makes wedges and narrow gaps."""
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, size, (count, 2))
    ends = (starts + rng.normal(0, 110, (count, 2))).clip(0, size)
    rows = np.column_stack([starts, ends, rng.choice([20.0, 20.0, 70.0], count)])
    return Map("tangle", size=size, asteroids=6, walls=tuple(Wall(*row) for row in rows.tolist()))


def _ends(map):
    rows = np.array([(w.x1 + 1j * w.y1, w.x2 + 1j * w.y2, w.thickness / 2) for w in map.walls])
    return rows[:, 0], rows[:, 1], rows[:, 2].real


def gaps(map, points):
    """From each point, given as x + iy, to the nearest wall's surface."""
    (a, b, radius), points = _ends(map), np.asarray(points)[..., None]
    share = ((points - a) * (b - a).conj()).real / np.maximum(abs(b - a) ** 2, 1e-9)
    return (abs(a + share.clip(0, 1) * (b - a) - points) - radius).min(-1)


def least_gaps(map, starts, ends, samples=6):
    """Along each straight path."""
    starts, ends = np.asarray(starts)[..., None], np.asarray(ends)[..., None]
    return gaps(map, starts + (ends - starts) * np.linspace(0, 1, samples)).min(-1)
