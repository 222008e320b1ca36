"""A sensor's colour and meaning, the same wherever it is shown."""

from neatrumble_client.ui import theme
from neatrumble_shared.sensors import SENSORS

_COLOURS = {
    "ship": theme.BAD,
    "enemy": theme.BAD,
    "threat": (255, 130, 200),
    "ally": theme.GOOD,
    "asteroid": (200, 180, 150),
    "shot": (255, 130, 200),
    "mine": (255, 130, 200),
    "wall": (90, 150, 255),
    "range": (90, 150, 255),
    "powerup": theme.GOLD,
    "beacon": theme.GOOD,
    "owner": theme.GOOD,
    "hill": theme.TEXT,
    "dial": theme.ACCENT,
}


def sense_colour(slot: str) -> theme.Colour:
    return _COLOURS.get(slot.partition("_")[0].rstrip("1234"), theme.MUTED)


def sensor_meaning(name: str) -> str:
    return SENSORS[name].feature.meaning if name in SENSORS else ""
