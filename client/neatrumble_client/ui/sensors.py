"""A sensor's colour and meaning, the same wherever it is shown."""

from neatrumble_client.ui import theme
from neatrumble_shared.sensors import FEATURES, OWN_FEATURES, SENSORS

_COLOURS = {
    "ship": theme.BAD,
    "ally": theme.GOOD,
    "asteroid": (200, 180, 150),
    "shot": (255, 130, 200),
    "mine": (255, 130, 200),
    "wall": (90, 150, 255),
    "powerup": theme.GOLD,
    "beacon": theme.GOOD,
}


def sense_colour(slot: str) -> theme.Colour:
    return _COLOURS.get(slot.rstrip("1234"), theme.MUTED)


def sensor_meaning(name: str) -> str:
    slot, _, feature = name.partition(".")
    return (OWN_FEATURES if slot == "self" else FEATURES)[feature][2] if name in SENSORS else ""
