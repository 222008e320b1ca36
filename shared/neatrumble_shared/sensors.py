"""The catalogue of sensors. A sensor is one named number, such as `ship1.near`.

Directions are given in a module's frame: x is ahead and y is to the right (clockwise).
"""

from typing import Literal

MAX_RANK = 4

# Kind of object -> how many of the nearest can be sensed.
KINDS = {
    "ship": MAX_RANK,
    "ally": MAX_RANK,
    "asteroid": MAX_RANK,
    "shot": MAX_RANK,
    "mine": MAX_RANK,
    "wall": 2,
    "powerup": 1,
    "beacon": 1,
    "centre": 1,
}

# Feature -> (lowest, highest, meaning). An empty slot reads 1 for distance, x and y, else 0,
# so that it never looks like an object at distance 0.
FEATURES = {
    "seen": (0, 1, "1 if there is such an object"),
    "distance": (0, 1, "distance to its surface or centre, as a share of the sense radius"),
    "angle": (-1, 1, "bearing, as a share of a half turn"),
    "x": (-1, 1, "offset ahead, as a share of the sense radius"),
    "y": (-1, 1, "offset to the right"),
    "near": (0, 1, "1 minus distance"),
    "dx": (-1, 1, "unit bearing, ahead"),
    "dy": (-1, 1, "unit bearing, to the right"),
    "px": (-1, 1, "dx times near squared, which grows as the object closes in"),
    "py": (-1, 1, "dy times near squared"),
    "vx": (-3, 3, "its velocity ahead, as a share of a ship's top speed"),
    "vy": (-3, 3, "its velocity to the right"),
    "shield": (0, 1, "its shield as a share of full, for ships"),
}

OWN_FEATURES = {
    "vx": (-3, 3, "own velocity ahead, as a share of top speed"),
    "vy": (-3, 3, "own velocity to the right"),
    "speed": (0, 3, "own speed, as a share of top speed"),
    "hx": (-1, 1, "own heading, ahead"),
    "hy": (-1, 1, "own heading, to the right"),
    "shield": (0, 1, "own shield, as a share of full"),
    "hull": (0, 1, "own hull, as a share of full"),
    "rocket": (0, 1, "1 while armed with rockets"),
    "armed": (0, 1, "1 while carrying any power-up"),
    "protected": (0, 1, "1 while protected after spawning"),
    "rhythm": (-1, 1, "a wave with a period of 1.6 s"),
}

Encoding = Literal["polar", "cartesian", "rich"]
_ENCODED = {
    "polar": ("distance", "angle"),
    "cartesian": ("x", "y"),
    "rich": ("near", "dx", "dy", "px", "py"),
}
_MOVING = ("ship", "ally", "shot")


def slot_name(kind: str, rank: int) -> str:
    """Name the object of a kind that is `rank`-th nearest, counting from 0."""
    return kind if KINDS[kind] == 1 else f"{kind}{rank + 1}"


def nearest(kind: str, count: int, encoding: Encoding) -> tuple[str, ...]:
    """Name the sensors for the `count` nearest objects of a kind."""
    features: tuple[str, ...] = _ENCODED[encoding]
    if encoding == "rich" and kind in _MOVING:
        features += ("vx", "vy")
    return tuple(f"{slot_name(kind, rank)}.{name}" for rank in range(count) for name in features)


def _catalogue() -> dict[str, tuple[int, int, int]]:
    places = {
        f"{slot_name(kind, rank)}.{feature}": (kind_index, rank, feature_index)
        for kind_index, (kind, count) in enumerate(KINDS.items())
        for rank in range(count)
        for feature_index, feature in enumerate(FEATURES)
    }
    own = {f"self.{name}": (len(KINDS), 0, index) for index, name in enumerate(OWN_FEATURES)}
    return places | own


# Sensor name -> (kind, rank, feature) indices. `self` counts as the kind after the last.
SENSORS = _catalogue()


def sensor_range(name: str) -> tuple[float, float]:
    slot, feature = name.split(".")
    lowest, highest, _ = (OWN_FEATURES if slot == "self" else FEATURES)[feature]
    return lowest, highest
