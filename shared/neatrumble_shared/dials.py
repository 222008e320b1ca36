"""Dials: the sliders that describe a style. A position asks for an amount of a behaviour."""

from typing import NamedTuple

from neatrumble_shared.rules import LASER, MINE, WEAPONS


class Dial(NamedTuple):
    name: str  # that of its reward term
    most: float  # what +1 asks for, in the term's unit. An amount is a share of this
    usual: float  # the amount assumed of a bot that has never flown with this dial at 0
    seconds: float  # a ship's running amount looks back about this far
    gain: float  # of its controller: the push gained in a second of missing by the whole range
    curve: float = 1.0  # a position above 0 is raised to this power


DIALS = (
    Dial("speed", 0.85, 0.55, 0.3, 0.6),
    Dial("approach", 0.9, 0.2, 0.3, 0.6, 1.8),
    Dial("fire", 1 / WEAPONS[LASER].delay, 0.7, 2.0, 0.6),
    Dial("mine", 1 / WEAPONS[MINE].delay, 0.0, 6.0, 0.6),
    # A crowd that is sent to the beacon fights on the way, and gets little over half of the most.
    Dial("beacon", 1.0, 0.3, 0.1, 0.6, 1.6),
)
DIAL_NAMES = tuple(dial.name for dial in DIALS)
_CURVES = {dial.name: dial.curve for dial in DIALS}
UNASKED = -1.0


def amount_asked(name: str, position: float, habit: float) -> float:
    """From the amount that a bot shows unasked, a dial goes to the least and the most."""
    if position == 0:
        return UNASKED
    return habit + (position ** _CURVES[name] * (1 - habit) if position > 0 else position * habit)


def position_for(name: str, way: float) -> float:
    """The position that asks for this share of the way from the usual amount to an end."""
    return float(way ** (1 / _CURVES[name])) if way > 0 else way
