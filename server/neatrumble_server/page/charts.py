"""Where everything in a chart goes, in percent of its width and height. Templates draw it."""

import math
from collections.abc import Sequence
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from neatrumble_server.library.history import Mark, Point
from neatrumble_server.library.thinning import DAY, HOUR, MINUTE
from neatrumble_server.page.words import ago

_SHORTEST = 5 * MINUTE
_TIME_STEPS = (
    *(n * MINUTE for n in (2, 5, 10, 20, 30)),
    *(n * HOUR for n in (1, 2, 3, 6, 12)),
    *(n * DAY for n in (1, 2, 5, 10, 20, 30, 60, 120)),
)
_MOST_STEPS, _MOST_LEVELS = 4.5, 5
_FLAG_WIDTH = 12.0  # any closer would crowd a phone
_LABEL_MARGIN = 9.0
_LEAST_TREND = 0.3


class Tick(NamedTuple):
    place: float
    label: str


class Flag(NamedTuple):
    """Marks that are too close to be told apart."""

    number: int
    x: float
    y: float
    marks: list[Mark]


class Chart(NamedTuple):
    points: list[tuple[float, float]]
    times: list[Tick]
    levels: list[Tick]
    even: float  # the height of strength 1
    flags: list[Flag]


def chart(points: Sequence[Point], marks: Sequence[Mark], now: float) -> Chart:
    """Points and marks come oldest first. There is at least one point."""
    start = min(points[0].time, now - _SHORTEST, *(mark.time for mark in marks[:1]))
    times, strengths = np.array(points).T
    step = _round_step(highest := max(strengths.max(), 1.0) * 1.05)
    top = math.ceil(highest / step) * step

    def x(time: float) -> float:
        return round(100 * min((time - start) / (now - start), 1), 2)

    def y(strength: float) -> float:
        return round(100 * (1 - float(strength) / top), 2)

    flags: list[Flag] = []
    for mark in marks:
        if not flags or x(mark.time) - flags[-1].x >= _FLAG_WIDTH:
            height = y(np.interp(mark.time, times, strengths))
            flags.append(Flag(len(flags) + 1, x(mark.time), height, []))
        flags[-1].marks.append(mark)
    pace = _time_step(now - start)
    ages = takewhile(lambda age: x(now - age) >= _LABEL_MARGIN, count(pace, pace))
    return Chart(
        [(x(time), y(strength)) for time, strength in points],
        [Tick(x(now - age), ago(age, short=True)) for age in ages],
        [Tick(y(n * step), f"{n * step:g}") for n in range(round(top / step) + 1)],
        y(1),
        flags,
    )


def _round_step(extent: float) -> float:
    power = 10.0 ** math.floor(math.log10(extent / _MOST_LEVELS))
    return next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_LEVELS >= extent)


def _time_step(extent: float) -> float:
    years = 365 * DAY * math.ceil(extent / (_MOST_STEPS * 365 * DAY))
    return next((step for step in _TIME_STEPS if step * _MOST_STEPS >= extent), years)


def sparkline(points: Sequence[Point], start: float, now: float) -> list[tuple[int, int]]:
    """It fills its height, unless that would make a wobble look like a trend."""
    strengths = [point.strength for point in points] or [1.0]
    low, high, extent = min(strengths), max(strengths), max(now - start, 1.0)
    middle, height = (low + high) / 2, max(high - low, _LEAST_TREND * high)
    return [
        (
            round(100 * min(max(time - start, 0) / extent, 1)),
            round(50 - 100 * (strength - middle) / height),
        )
        for time, strength in points
    ]
