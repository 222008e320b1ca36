"""The catalogue of sensors. A sensor is one named number, such as `ship1.near`.

Directions are given in a module's frame: x is ahead and y is to the right (clockwise).
"""

from typing import Literal, NamedTuple

from neatrumble_shared.dials import DIAL_NAMES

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
    "enemy": 1,
    "owner": 1,
    "hill": 1,
}
# These are sensed at any distance: their radius is so many widths of the world.
FAR_KINDS, FAR_WIDTHS = ("beacon", "centre", "enemy", "owner", "hill"), 1.5


class Feature(NamedTuple):
    lowest: float
    highest: float
    meaning: str
    sideways: bool = False  # it changes sign in a mirror
    twin: str = ""  # the feature that it changes places with in a mirror


# An empty slot reads 1 for distance, x and y, else 0, so that it never looks like an object at
# distance 0.
FEATURES = {
    "seen": Feature(0, 1, "1 if there is such an object"),
    "distance": Feature(0, 1, "distance to its surface or centre, as a share of the sense radius"),
    "angle": Feature(-1, 1, "bearing, as a share of a half turn", True),
    "x": Feature(-1, 1, "offset ahead, as a share of the sense radius"),
    "y": Feature(-1, 1, "offset to the right", True),
    "near": Feature(0, 1, "1 minus distance"),
    "dx": Feature(-1, 1, "unit bearing, ahead"),
    "dy": Feature(-1, 1, "unit bearing, to the right", True),
    "px": Feature(-1, 1, "dx times near squared, which grows as the object closes in"),
    "py": Feature(-1, 1, "dy times near squared", True),
    "vx": Feature(-3, 3, "its velocity ahead, as a share of a ship's top speed"),
    "vy": Feature(-3, 3, "its velocity to the right", True),
    "shield": Feature(0, 1, "its shield as a share of full, for ships"),
    "hx": Feature(-1, 1, "its heading, ahead, for ships"),
    "hy": Feature(-1, 1, "its heading, to the right", True),
}

# What the hill has besides. Outside its mode there is no hill, and these read 0.
HILL_FEATURES = {
    "on": Feature(0, 1, "1 while on the hill"),
    "held": Feature(-1, 1, "1 while the own team holds it, -1 while the other does"),
    "way_x": Feature(-1, 1, "the way to its middle round any walls, ahead; shorter once on it"),
    "way_y": Feature(-1, 1, "the same, to the right", True),
}

OWN_FEATURES = {
    "vx": Feature(-3, 3, "own velocity ahead, as a share of top speed"),
    "vy": Feature(-3, 3, "own velocity to the right", True),
    "speed": Feature(0, 3, "own speed, as a share of top speed"),
    "hx": Feature(-1, 1, "own heading, ahead"),
    "hy": Feature(-1, 1, "own heading, to the right", True),
    "shield": Feature(0, 1, "own shield, as a share of full"),
    "hull": Feature(0, 1, "own hull, as a share of full"),
    "rocket": Feature(0, 1, "1 while armed with rockets"),
    "armed": Feature(0, 1, "1 while carrying any power-up"),
    "protected": Feature(0, 1, "1 while protected after spawning"),
    "rhythm": Feature(-1, 1, "a wave with a period of 1.6 s", True),
}

# Enemy shots that will pass within so many pixels, summed in spans of so many seconds from now.
THREAT_SPANS, THREAT_SECONDS, THREAT_RADIUS, HIT_RADIUS = 3, 0.3, 110.0, 40.0
THREAT_FEATURES = {
    "level": Feature(0, 3, "the shots that will pass in this span, the closer the more"),
    "x": Feature(-3, 3, "how much of that passes ahead"),
    "y": Feature(-3, 3, "how much of that passes to the right", True),
    "hit": Feature(0, 3, "those of them that will hit, or graze"),
    "hit_x": Feature(-3, 3, "how much of that is ahead of the middle"),
    "hit_y": Feature(-3, 3, "how much of that is to the right of it", True),
}

# Range-finders: rays from the ship's centre, clockwise from ahead, that find walls and edges.
RANGE_REACH = 300.0
_RAYS = (
    *("ahead", "ahead_right", "right", "behind_right"),
    *("behind", "behind_left", "left", "ahead_left"),
)
RANGE_FEATURES = {
    name: Feature(
        0,
        1,
        f"nearness of a wall, looking {name.replace('_', ' and ')}: 0 from {RANGE_REACH:g} px on",
        twin="" if _RAYS[-index] == name else _RAYS[-index],
    )
    for index, name in enumerate(_RAYS)
}

DIAL_FEATURES = {
    "asked": Feature(0, 1, "1 while this dial is off 0"),
    "goal": Feature(-1, 1, "the amount asked, from the least to the most"),
    "gap": Feature(-1, 1, "the amount asked less that shown lately, doubled"),
    "x": Feature(
        -1, 1, "the gap times the bearing, ahead, of its own course, the enemy or the beacon"
    ),
    "y": Feature(-1, 1, "the same, to the right", True),
    "push": Feature(-1, 1, "the gap summed over time: how hard a bot pushes to close it"),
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


class Sensor(NamedTuple):
    slot: str  # such as "ship1" or "self"
    group: str  # a kind of object, "self", "threat", "range" or "dial"
    rank: int  # of the slot in its group
    place: int  # of the feature among the slot's
    feature: Feature


# Group -> its slots, and the features of each.
GROUPS = {
    **{
        kind: ([slot_name(kind, rank) for rank in range(count)], FEATURES)
        for kind, count in KINDS.items()
    },
    "hill": (["hill"], FEATURES | HILL_FEATURES),
    "self": (["self"], OWN_FEATURES),
    "threat": ([f"threat{span + 1}" for span in range(THREAT_SPANS)], THREAT_FEATURES),
    "range": (["range"], RANGE_FEATURES),
    "dial": ([f"dial_{name}" for name in DIAL_NAMES], DIAL_FEATURES),
}
_POINTLESS = {f"dial_{name}.{axis}" for name in ("fire", "mine") for axis in "xy"}

SENSORS = {
    f"{slot}.{name}": Sensor(slot, group, rank, place, feature)
    for group, (slots, features) in GROUPS.items()
    for rank, slot in enumerate(slots)
    for place, (name, feature) in enumerate(features.items())
    if f"{slot}.{name}" not in _POINTLESS
}
THREAT_SENSORS = tuple(name for name, sensor in SENSORS.items() if sensor.group == "threat")
RANGE_SENSORS = tuple(name for name, sensor in SENSORS.items() if sensor.group == "range")
HILL_SENSORS = tuple(f"hill.{name}" for name in HILL_FEATURES)
DIAL_SENSORS = tuple(name for name, sensor in SENSORS.items() if sensor.group == "dial")


def mirrored(name: str) -> tuple[str, int]:
    """In a mirror a sensor reads what this one read, times this sign."""
    slot, feature = SENSORS[name].slot, SENSORS[name].feature
    return f"{slot}.{feature.twin}" if feature.twin else name, -1 if feature.sideways else 1


def sensor_range(name: str) -> tuple[float, float]:
    return SENSORS[name].feature[:2]
