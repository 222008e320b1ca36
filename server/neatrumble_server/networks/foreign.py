"""Other programs' networks, whose five outputs are the actions of our environments."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import msgspec
from msgspec import Struct, field

from neatrumble_server.bots.observing import ACTIONS, frame_named
from neatrumble_server.neat.genes import MAX_LINKS, MAX_NODES
from neatrumble_server.neat.genome import BIAS
from neatrumble_server.neat.network import CLIP, SLOPE
from neatrumble_server.networks.form import VERSION, Form, Link, Network, Node
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import Module
from neatrumble_shared.sensors import sensor_range

Sum = dict[str, float]  # weights, by the name of what is summed

# neat-python's activations: ours of that shape, and how much steeper theirs is.
_ACTIVATIONS = {
    "sigmoid": ("sigmoid", 5 / SLOPE),
    "tanh": ("tanh", 2.5),
    "relu": ("relu", 1.0),
    "identity": ("linear", 1.0),
    "clamped": ("clamped", 1.0),
}


class Builder:
    """Adds nodes in running order."""

    def __init__(self, sensors: Sequence[str] | None, frame: str, inputs: int) -> None:
        if not sensors:
            raise UserError(f"name its {inputs} sensors, in the order of its inputs")
        if len(sensors) != inputs:
            raise UserError(f"it has {inputs} inputs, but {len(sensors)} sensors are named")
        names = tuple(sensor.strip().lower() for sensor in sensors)
        self.module = Module("pilot", ("move", "shoot", "mine"), names, frame=frame_named(frame))
        self._bounds = {BIAS: 1.0} | {name: max(map(abs, sensor_range(name))) for name in names}
        self._nodes: dict[str, tuple[str, Sum]] = {}
        self._links = 0

    def node(self, activation: str, total: Sum) -> Sum:
        """Return its value. One that could pass `CLIP` is scaled down, and its readers up."""
        total = {source: weight for source, weight in total.items() if weight}
        self._links += len(total)
        if len(self._bounds) >= MAX_NODES or self._links > MAX_LINKS:
            raise UserError(f"a network has at most {MAX_NODES} nodes and {MAX_LINKS:,} links")
        name, bound, scale = f"h{len(self._nodes) + 1}", 1.0, 1.0
        if activation in ("relu", "linear"):
            bound = sum(abs(weight) * self._bounds[source] for source, weight in total.items())
            scale = max(bound / CLIP, 1.0)
        self._bounds[name] = bound / scale
        self._nodes[name] = activation, {source: w / scale for source, w in total.items()}
        return {name: scale}

    def form(self, actions: Sequence[Sum]) -> Form:
        if len(actions) != len(ACTIONS):
            raise UserError(f"it has {len(actions)} outputs, and needs five: {', '.join(ACTIONS)}")
        nodes = dict(self._nodes)
        read = [source for total in (*actions, *(t for _, t in nodes.values())) for source in total]
        for output, total in zip(self.module.outputs, actions, strict=True):
            first = next(iter(total), "")
            if total == {first: 1.0} and first in nodes and read.count(first) == 1:
                nodes[output] = nodes.pop(first)
            else:
                nodes[output] = "linear", total
        links = [
            Link(source, to, w) for to, (_, total) in nodes.items() for source, w in total.items()
        ]
        network = Network(
            self.module, [Node(name, kind) for name, (kind, _) in nodes.items()], links
        )
        return Form("neatrumble network", VERSION, [network])


class _Function(Struct):
    name: str
    custom: bool = False


class _Node(Struct):
    id: int
    type: str
    activation: _Function
    aggregation: _Function
    bias: float
    response: float


class _Connection(Struct):
    source: int = field(name="from")
    to: int
    weight: float
    enabled: bool = True


class _Topology(Struct):
    input_keys: list[int]
    output_keys: list[int]


class _Export(Struct):
    topology: _Topology
    nodes: list[_Node]
    connections: list[_Connection]


def from_neat_python(table: Mapping[str, Any], sensors: Sequence[str] | None, frame: str) -> Form:
    """From what `neat.export.export_network_json` writes."""
    if (kind := table["network_type"]) != "feedforward":
        raise UserError(f"its network_type is {kind!r:.40}, and only feedforward can be imported")
    try:
        export = msgspec.convert(table, _Export)
    except msgspec.ValidationError as error:
        raise UserError(str(error)) from None
    inputs, nodes = export.topology.input_keys, {n.id: n for n in export.nodes if n.type != "input"}
    builder = Builder(sensors, frame, len(inputs))
    values = {key: {name: 1.0} for key, name in zip(inputs, builder.module.sensors, strict=True)}
    feeders: dict[int, dict[int, float]] = {id: {} for id in nodes}
    for link in export.connections:
        if link.enabled and link.to in nodes:
            feeders[link.to][link.source] = link.weight
    try:
        order = [nodes[id] for id in TopologicalSorter(feeders).static_order() if id in nodes]
    except CycleError as loop:
        raise UserError(f"node {loop.args[1][0]} is in a loop") from None
    for node in order:
        for what, function, supported in (
            ("activation", node.activation, _ACTIVATIONS),
            ("aggregation", node.aggregation, ("sum",)),
        ):
            if function.custom or function.name not in supported:
                raise UserError(
                    f"node {node.id} has the {what} {function.name!r:.40}; "
                    f"these can be imported: {', '.join(supported)}"
                )
        activation, gain = _ACTIVATIONS[node.activation.name]
        total = {BIAS: gain * node.bias}
        for source, weight in feeders[node.id].items():
            total |= {
                n: gain * node.response * weight * x for n, x in values.get(source, {}).items()
            }
        values[node.id] = builder.node(activation, total)
    return builder.form([values.get(key, {}) for key in export.topology.output_keys])
