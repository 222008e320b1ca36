"""A live network: sensors on the left, controls on the right, and the signals between."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.form import Form
from neatrumble_client.ui.sensors import sense_colour, sensor_meaning
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.messages import Network

_MOST_SIGNALS = 60
_IDLE = (24, 31, 52)
_LABELS, _CELLS = 78, 66  # the widths of a row of inputs
_TEXT_HEIGHT = 9.5


class _Node(NamedTuple):
    spot: FRect
    port: Point  # where its links end. The inputs of one row share it


def choose_module(form: Form, networks: Sequence[Network], chosen: int) -> int:
    names = dict(enumerate(network.name for network in networks))
    chosen = min(chosen, len(names) - 1)
    return form.row(22).choice("Module", names, chosen) if len(names) > 1 else chosen


def draw_network(ui: Ui, box: FRect, network: Network, values: Sequence[float]) -> None:
    ui.box(box, theme.WELL)
    if len(values) != len(network.depths):  # another genome has just taken over
        values = [0.0] * len(network.depths)
    inputs, outputs = ("bias", *network.inputs), network.outputs
    left = _LABELS + _CELLS + 4
    plot = FRect(box.x + left, box.y + 6, box.w - left - 84, box.h - 12)
    nodes = _input_rows(ui, plot, inputs) + _columns(plot, network.depths[len(inputs) :], outputs)
    pointed = next((n for n, node in enumerate(nodes) if ui.hovering(node.spot)), None)
    _draw_signals(ui, network, values, nodes, pointed)
    for number, (node, value) in enumerate(zip(nodes, values, strict=True)):
        if number < len(inputs):
            ui.fill(node.spot.inflate(-1.4, -min(node.spot.h / 4, 4)), _heat(value, theme.RAISED))
        else:
            ui.circle(node.port, node.spot.h * 0.42, _heat(value, theme.RAISED))
    for name, node in zip(outputs, nodes[len(inputs) :], strict=False):
        label, ink = name.removeprefix("next."), theme.GOLD if "next." in name else theme.TEXT
        ui.text(label, (plot.right + 11, node.port[1]), 10 + (len(outputs) < 12), ink, room=70)
    if pointed is not None:
        name = (*inputs, *outputs, "hidden node")[min(pointed, len(inputs) + len(outputs))]
        tip = f"{name} is {values[pointed]:+.2f}: {sensor_meaning(name)}"
        ui.hovering(nodes[pointed].spot, tip.removesuffix(": "))


def _input_rows(ui: Ui, plot: FRect, inputs: Sequence[str]) -> list[_Node]:
    """The inputs that describe one thing share a row, which is named where there is room."""
    rows: dict[str, list[int]] = defaultdict(list)
    for number, name in enumerate(inputs):
        rows[name.partition(".")[0]].append(number)
    nodes, step, free_from = {}, plot.h / len(rows), 0.0
    for row, (slot, numbers) in enumerate(rows.items()):
        y, height = plot.y + step * (row + 0.5), min(step, 14)
        width = min(_CELLS / len(numbers), 8)
        for column, number in enumerate(numbers):
            spot = FRect(plot.x - 4 - _CELLS + column * width, y - height / 2, width, height)
            nodes[number] = _Node(spot, (plot.x, y))
        if y >= free_from:
            at, free_from = (plot.x - 9 - _CELLS, y), y + _TEXT_HEIGHT
            ui.text(slot, at, 10, sense_colour(slot), anchor="midright", room=_LABELS - 5)
    return [nodes[number] for number in range(len(inputs))]


def _columns(plot: FRect, depths: Sequence[float], outputs: Sequence[str]) -> list[_Node]:
    """Place the outputs and the hidden nodes. Those of one depth are spread evenly."""
    columns: dict[float, list[int]] = defaultdict(list)
    for number, depth in enumerate(depths):
        columns[depth].append(number)
    nodes = {}
    for depth, numbers in columns.items():
        step = plot.h / len(numbers)
        for row, number in enumerate(numbers):
            # Lone nodes are scattered by the golden ratio, so that a chain never forms one line.
            lone = len(numbers) == 1 and number >= len(outputs)
            share = 0.1 + 0.8 * (0.618 * number % 1) if lone else 0.5
            port, size = (plot.x + plot.w * depth, plot.y + step * (row + share)), min(step, 14)
            nodes[number] = _Node(FRect(0, 0, size, size).move_to(center=port), port)
    return [nodes[number] for number in range(len(depths))]


def _draw_signals(
    ui: Ui, network: Network, values: Sequence[float], nodes: Sequence[_Node], only: int | None
) -> None:
    """The strongest signals, or those of one node. Those between the same two ports are summed."""
    signals: dict[tuple[Point, Point], float] = defaultdict(float)
    for source, target, weight in network.links:
        if only in (None, source, target):
            signals[nodes[source].port, nodes[target].port] += weight * values[source]
    strongest = sorted(signals.items(), key=lambda item: abs(item[1]))[-_MOST_SIGNALS:]
    full = max([1.0, *(abs(signal) for _, signal in strongest)])
    for ends, signal in strongest:
        ui.lines(ends, _heat(signal / full))


def _heat(signal: float, idle: theme.Colour = _IDLE) -> theme.Colour:
    return theme.blend(
        idle, theme.ACCENT if signal > 0 else theme.GOLD, min(abs(signal), 1.0) ** 0.55
    )
