"""A live network: sensors on the left, controls on the right, and the signals between."""

from collections.abc import Sequence
from itertools import groupby

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.sensors import sense_colour, sensor_meaning
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.messages import Network

_MOST_LINKS = 140
_IDLE = (24, 31, 52)


def draw_network(ui: Ui, box: FRect, network: Network, values: Sequence[float]) -> None:
    ui.box(box, theme.WELL)
    if len(values) != len(network.depths):  # another genome has just taken over
        values = [0.0] * len(network.depths)
    inputs, outputs = ("bias", *network.module.inputs), network.module.outputs
    plot = FRect(box.x + 70, box.y + 6, box.w - 160, box.h - 12)
    places = _lay_out(plot, len(inputs), len(outputs), network.depths)
    signals = [
        (weight * values[source], source, target) for source, target, weight in network.links
    ]
    signals.sort(key=lambda link: abs(link[0]))
    for signal, source, target in signals[-_MOST_LINKS:]:
        ui.lines([places[source], places[target]], _heat(signal), 1 + (abs(signal) > 1))
    _label_slots(ui, inputs, places)
    names = [*inputs, *outputs]
    spacing = plot.h / max(len(inputs), len(outputs))
    for node, (place, value) in enumerate(zip(places, values, strict=True)):
        radius = (
            min(spacing * 0.42, 4) if node < len(inputs) else min(plot.h / len(outputs) / 2.4, 6)
        )
        ui.circle(place, radius, _heat(value, theme.RAISED))
        name = names[node] if node < len(names) else "hidden node"
        if ui.hovering(spot := FRect(0, 0, 22, max(spacing, 2 * radius)).move_to(center=place)):
            ui.hovering(spot, f"{name}: {meaning}" if (meaning := sensor_meaning(name)) else name)
            ui.text(f"{value:+.2f}", (place[0] + 9, place[1] - 9), 11, theme.WHITE, bold=True)
        if len(inputs) <= node < len(names):
            label, ink = name.removeprefix("next."), theme.GOLD if "next." in name else theme.TEXT
            ui.text(label, (place[0] + 11, place[1]), 10 + (len(outputs) < 12), ink, room=76)


def _lay_out(plot: FRect, inputs: int, outputs: int, depths: Sequence[float]) -> list[Point]:
    def spread(count: int) -> list[float]:
        return [plot.y + plot.h * (index + 0.5) / count for index in range(count)]

    # Hidden nodes are scattered by the golden ratio, so that a chain of them never forms one line.
    hidden = range(len(depths) - inputs - outputs)
    heights = spread(inputs) + spread(outputs)
    heights += [plot.y + plot.h * (0.12 + 0.82 * ((0.5 + 0.618 * n) % 1)) for n in hidden]
    return [(plot.x + plot.w * depth, y) for depth, y in zip(depths, heights, strict=True)]


def _label_slots(ui: Ui, inputs: Sequence[str], places: Sequence[Point]) -> None:
    """Name each run of sensors that look at one object, where there is room."""
    free_from = 0.0
    for slot, run in groupby(enumerate(inputs), lambda pair: pair[1].partition(".")[0]):
        spots = [places[node] for node, _ in run]
        (x, top), (_, bottom) = spots[0], spots[-1]
        ui.fill(FRect(x - 9, top - 1, 1, bottom - top + 3), sense_colour(slot))
        if (middle := (top + bottom) / 2) >= free_from:
            ui.text(slot, (x - 13, middle), 10, sense_colour(slot), anchor="midright")
            free_from = middle + 9.5


def _heat(signal: float, idle: theme.Colour = _IDLE) -> theme.Colour:
    return theme.blend(
        idle, theme.ACCENT if signal > 0 else theme.GOLD, min(abs(signal), 1.0) ** 0.55
    )
