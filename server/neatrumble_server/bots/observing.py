"""What the columns of an observation are.

A column is a sensor's name, and may have options: `ship1.near[frame=ship,radius=300]`, or
`dial_speed.gap[goal=0.4]`. So a list of names and one frame describe all that any brain senses,
though its modules look in different ways and its dials are turned.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple, cast, get_args

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.urges import TACTICS_SENSORS, sensors_used
from neatrumble_shared.dials import DIALS, UNASKED
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import MAX_INPUTS, Frame
from neatrumble_shared.rules import SIGHT
from neatrumble_shared.sensors import SENSORS
from neatrumble_shared.util.spelling import known

ACTIONS = ("move x", "move y", "fire x", "fire y", "mine")
# A unit vector for a living ship, so it tells the living from the dead, and one frame from another.
_HEADING = ("self.hx", "self.hy")
_WITH_OPTIONS = re.compile(r"([^[]*)\[(.*)\]\s*")
_LIMITS = {"radius": (50, 1000), "goal": (0, 1)}


class Column(NamedTuple):
    sensor: str
    frame: Frame
    radius: float = SIGHT
    goal: float = UNASKED  # of the dial that it reads

    def name(self, usual: Frame) -> str:
        plain = Column(self.sensor, usual)._asdict()
        options = [f"{key}={value}" for key, value in self._asdict().items() if value != plain[key]]
        return f"{self.sensor}[{','.join(options)}]" if options else self.sensor


def frame_named(name: str) -> Frame:
    return cast(Frame, known("frame", name, get_args(Frame)))


def _dial_of(sensor: str) -> int | None:
    return SENSORS[sensor].rank if SENSORS[sensor].group == "dial" else None


def _parse(name: str, frame: Frame) -> Column:
    found = _WITH_OPTIONS.fullmatch(name)
    sensor, options = (found[1], found[2].split(",")) if found else (name, [])
    if sensor not in SENSORS:
        raise unknown("sensor", sensor, SENSORS)
    numbers = {}
    for option in options:
        typed, _, text = option.partition("=")
        key = known("sensor option", typed, Column._fields[1:])
        if key == "frame":
            frame = frame_named(text)
            continue
        try:
            numbers[key] = float(text)
        except ValueError:
            numbers[key] = math.nan
        least, most = _LIMITS[key]
        if not least <= numbers[key] <= most:
            raise UserError(f"{name}: {key} must be a number from {least} to {most}")
    if "goal" in numbers and _dial_of(sensor) is None:
        raise UserError(f"{name}: only a dial has a goal")
    return Column(sensor, frame, **numbers)


def parse_columns(names: Sequence[str], frame: Frame) -> list[Column]:
    columns = [_parse(name, frame) for name in names]
    if not columns or len(set(columns)) < len(columns):
        raise UserError("name at least one sensor, and none twice")
    return columns


def views_of(
    columns: Sequence[Column], frame: Frame
) -> list[tuple[tuple[Frame, float], list[int]]]:
    """The places of the columns that are read together. The first has the frame of the actions."""
    grouped: dict[tuple[Frame, float], list[int]] = {(frame, SIGHT): []}
    for place, column in enumerate(columns):
        grouped.setdefault((column.frame, column.radius), []).append(place)
    return [
        (look, group[first : first + MAX_INPUTS])
        for look, group in grouped.items()
        for first in range(0, len(group) or 1, MAX_INPUTS)
    ]


def goals_of(columns: Sequence[Column]) -> list[float]:
    """By dial: what the columns ask of it."""
    goals = []
    for index, dial in enumerate(DIALS):
        asked = {column.goal for column in columns if _dial_of(column.sensor) == index} - {UNASKED}
        if len(asked) > 1:
            raise UserError(f"the sensors give the dial {dial.name} more than one goal")
        goals.append(asked.pop() if asked else UNASKED)
    return goals


class Inputs(NamedTuple):
    """The observation that a brain needs, and the places of things in it."""

    sensors: tuple[str, ...]
    frame: Frame
    heading: list[int]  # in the frame of the actions
    taps: list[list[int]]  # by module: its sensors
    headings: list[list[int]]  # by module: the heading in its own frame
    tactics: list[int]  # by `TACTICS_SENSORS`, or -1 for one that is not used; empty without urges


def inputs_of(brain: Brain) -> Inputs:
    modules = brain.layout.modules
    frame, places = modules[0].frame, dict[Column, int]()

    def place(sensors: Sequence[str], frame: Frame, radius: float) -> list[int]:
        goals = (UNASKED if dial is None else brain.goals[dial] for dial in map(_dial_of, sensors))
        return [
            places.setdefault(Column(sensor, frame, radius, goal), len(places))
            for sensor, goal in zip(sensors, goals, strict=True)
        ]

    taps = [place(module.sensors, module.frame, module.radius) for module in modules]
    headings = [place(_HEADING, module.frame, module.radius) for module in modules]
    heading = place(_HEADING, frame, SIGHT)
    used = sensors_used(brain.tactics, brain.pushing) if brain.has_urges else ()
    found = dict(zip(used, place(used, frame, SIGHT), strict=True))
    tactics = [found.get(name, -1) for name in TACTICS_SENSORS] if used else []
    sensors = tuple(column.name(frame) for column in places)
    return Inputs(sensors, frame, heading, taps, headings, tactics)
