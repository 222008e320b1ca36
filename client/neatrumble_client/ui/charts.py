"""Small line charts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import pygame
from pygame import FRect, Surface

from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import Ui

_MOST_COLUMNS = 60


def curve(
    ui: Ui,
    rect: FRect,
    points: Sequence[Point],
    span: tuple[float, float],
    colour: theme.Colour,
    marks: Iterable[tuple[float, str]] = (),
    level: float = 0.0,
) -> None:
    """Plot values over a span of time, with a rule at `level` and a line for each marked time."""
    ui.box(rect, theme.WELL)
    if not points:
        ui.text("Not measured yet", rect.center, 12, theme.FAINT, anchor="center")
        return
    plot = FRect(rect.x + 42, rect.y + 9, rect.w - 52, rect.h - 18)
    low = min(0.0, *(value for _, value in points))
    high = max(level, low + 1e-3, *(value for _, value in points))

    def place(time: float, value: float) -> Point:
        across = max(time - span[0], 0) / max(span[1] - span[0], 1e-9)
        return plot.x + plot.w * across, plot.bottom - plot.h * (value - low) / (high - low)

    for value in (low, high):
        at = (plot.x - 6, place(span[0], value)[1])
        ui.text(short_number(value), at, 10, theme.MUTED, anchor="midright")
    ui.lines([place(time, level) for time in span], theme.EDGE)
    for time, note in marks:
        if time >= span[0]:
            x = place(time, low)[0]
            ui.lines(
                [(x, rect.y + 3), (x, rect.bottom - 3)], theme.blend(theme.WELL, theme.GOLD, 0.7)
            )
            ui.hovering(FRect(x - 4, rect.y, 8, rect.h), note)
    ui.lines([place(*point) for point in points], colour, 1.4)
    ui.circle(place(*points[-1]), 3, colour)


def bands(
    ui: Ui,
    rect: FRect,
    points: Sequence[tuple[float, Mapping[str, float]]],
    span: tuple[float, float],
    colours: Mapping[str, theme.Colour],
) -> None:
    """Shares over a span of time, stacked in the order of their colours."""
    ui.box(rect, theme.WELL)
    plot, step = rect.inflate(-8, -8), len(points) // _MOST_COLUMNS + 1
    shown = points[::-1][::step][::-1]
    edges = [plot.x + plot.w * (time - span[0]) / max(span[1] - span[0], 1e-9) for time, _ in shown]
    for (_, shares), left, right in zip(shown, edges, [*edges[1:], plot.right], strict=False):
        bottom = plot.bottom
        for name, colour in colours.items():
            if height := plot.h * shares.get(name, 0.0):
                bottom -= height
                ui.fill(FRect(left, bottom, right - left + 1, height + 0.5), colour)


@lru_cache(maxsize=64)
def sparkline(
    size: tuple[int, int], values: tuple[float, ...], length: int, top: float = 1e-9
) -> Surface:
    """The newest of up to `length` values is at the right; the scale is 0 to `top`, or more."""
    picture = Surface((2 * size[0], 2 * size[1]))
    picture.fill(theme.PANEL)
    top, floor = max(*values, top), picture.height - 2
    step = picture.width / (length - 1)
    points = [
        (picture.width - step * age, floor - (floor - 1) * value / top)
        for age, value in enumerate(reversed((values[0], *values)))
    ]
    area = [*points, (points[-1][0], floor), (picture.width, floor)]
    pygame.draw.polygon(picture, theme.blend(theme.PANEL, theme.ACCENT, 0.22), area)
    pygame.draw.lines(picture, theme.ACCENT, False, points, max(picture.height // 32, 2))
    return pygame.transform.smoothscale(picture, size)


def short_number(value: float) -> str:
    decimals = 0 if abs(value) >= 100 or value == 0 else 1 if abs(value) >= 10 else 2
    return f"{value:,.{decimals}f}"
