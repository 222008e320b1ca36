"""A brain as an ONNX model that acts as its `Policy` does. docs/api.md gives its interface.

It works in float64, as the game does: a recurrent network or a threshold would magnify the
rounding of float32.
"""

import hashlib
import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.observing import ACTIONS, inputs_of
from neatrumble_server.bots.simulation import COMPASS, STATE_THRESHOLD
from neatrumble_server.bots.tactics import (
    DIAL_LINKS,
    MOVE_LIMIT,
    SENSE_LIMIT,
    SENSES,
    URGE_NAMES,
    URGES,
)
from neatrumble_server.bots.urges import (
    AT_REST,
    BUTTON_THRESHOLD,
    FIRE_ASKED,
    NEAR,
    TACTICS_SENSORS,
)
from neatrumble_server.neat.genes import CLAMPED, RELU, SIGMOID, STEP, TANH
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import CLIP, SLOPE
from neatrumble_shared.layouts import Module
from neatrumble_shared.rules import RULES_VERSION

# Those of 2020, which have all that is needed, and which old runtimes read too.
_OPSET, _IR_VERSION = 13, 7


class _Graph:
    """A tensor is known by its name, and has a row for each agent. Other operands are constants."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *operands: object, name: str = "", **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        name = name or f"{kind.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def columns(self, tensor: str, places: Sequence[int]) -> str:
        return self.op("Gather", tensor, np.array(places, np.int64), axis=1)

    def joined(self, *tensors: str, name: str = "") -> str:
        return self.op("Concat", *tensors, axis=1, name=name)

    def number(self, tensor: str) -> str:
        return self.op("Cast", tensor, to=TensorProto.DOUBLE)

    def above(self, tensor: str, threshold: float) -> str:
        return self.number(self.op("Greater", tensor, threshold))

    def blend(self, condition: str, then: str, otherwise: str) -> str:
        """The condition is 1 or 0."""
        unless = self.op("Sub", 1.0, condition)
        return self.op("Add", self.op("Mul", condition, then), self.op("Mul", unless, otherwise))

    def highest(self, tensor: str) -> str:
        return self.op("ArgMax", tensor, axis=1)

    def one_hot(self, index: str, count: int) -> str:
        whole = self.op("Cast", index, to=TensorProto.INT64)
        return self.number(self.op("Equal", whole, np.arange(count, dtype=np.int64)))

    def length(self, vector: str) -> str:
        return self.op("Sqrt", self.op("MatMul", self.op("Mul", vector, vector), np.ones((2, 1))))

    def cut(self, vector: str, least: float) -> str:
        """To length 1, if it is longer than `least`."""
        return self.op("Div", vector, self.op("Max", self.length(vector), least))

    def turned(self, vector: str, ahead: str) -> str:
        """Their product as complex numbers."""
        square = self.op("MatMul", vector, np.array([[0.0, 1.0], [-1.0, 0.0]]))
        x, y = self.columns(ahead, [0]), self.columns(ahead, [1])
        return self.op("Add", self.op("Mul", vector, x), self.op("Mul", square, y))

    def _constant(self, value: object) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


class _Memory:
    """Hands out the columns of the `memory` input, and collects what they become."""

    def __init__(self, graph: _Graph) -> None:
        self._graph, self.width = graph, 0
        self.next: list[str] = []

    def take(self, count: int) -> str:
        self.width += count
        return self._graph.columns("memory", range(self.width - count, self.width))


def _squashed(graph: _Graph, activation: int, total: str) -> str:
    """As `network._squash`, formula for formula, so that saturated outputs tie as they do there."""
    if activation == STEP:
        return graph.above(total, 0.0)
    if activation == CLAMPED:
        return graph.op("Min", graph.op("Max", total, -1.0), 1.0)
    if activation not in (SIGMOID, TANH):
        return graph.op("Min", graph.op("Max", total, 0.0 if activation == RELU else -CLIP), CLIP)
    slope, span = (SLOPE, 1.0) if activation == SIGMOID else (2.0, 2.0)
    power = graph.op("Exp", graph.op("Min", graph.op("Mul", total, -slope), 60.0))
    return graph.op("Sub", graph.op("Div", span, graph.op("Add", power, 1.0)), span - 1)


def _network(graph: _Graph, genome: Genome, inputs: str, memory: _Memory, alive: str) -> str:
    """Return the outputs. Nodes that need nothing of each other share a matrix product."""
    nodes, count, enabled = genome.nodes, len(genome.nodes), genome.links["enabled"]
    links, delayed = genome.links[enabled], genome.recurrent[enabled]
    # Rows are the nodes' values, then their previous values.
    weights = np.zeros((2 * count, count))
    weights[links["source"] + count * delayed, links["target"]] = links["weight"]
    levels = np.zeros(count, np.int64)
    for node in np.argsort(nodes["depth"]):
        levels[node] = levels[weights[:count, node] != 0].max(initial=0) + 1
    known, values = list(range(1, genome.first_output)), inputs
    if remembered := np.flatnonzero(weights[count:].any(axis=1)).tolist():
        before = memory.take(len(remembered))
        known, values = known + [count + node for node in remembered], graph.joined(values, before)

    def layer(node: int) -> tuple[int, int]:
        return levels[node], nodes[node].activation

    for (_, activation), members in groupby(
        sorted(range(genome.first_output, count), key=layer), layer
    ):
        targets = list(members)
        total = graph.op("MatMul", values, weights[np.ix_(known, targets)])
        squashed = _squashed(graph, activation, graph.op("Add", total, weights[0, targets]))
        known, values = known + targets, graph.joined(values, squashed)
    if remembered:
        after = graph.columns(values, [*map(known.index, remembered)])
        memory.next.append(graph.blend(alive, after, before))
    outputs = range(genome.first_output, genome.first_hidden)
    return graph.columns(values, [*map(known.index, outputs)])


def _controls(
    graph: _Graph,
    module: Module,
    genome: Genome,
    sensed: str,
    memory: _Memory,
    alive: str,
    move_limit: float,
) -> dict[str, str]:
    """As `simulation.decide`. The sticks are in the module's own frame."""
    if states := len(module.states):
        state, slot = memory.take(1), len(memory.next)
        sensed = graph.joined(sensed, graph.one_hot(state, states))
    outputs = _network(graph, genome, sensed, memory, alive)

    def job(name: str) -> str:
        jobs = [output.partition(".")[0] for output in module.outputs]
        return graph.columns(outputs, [place for place, its in enumerate(jobs) if its == name])

    if states:
        strongest = graph.op("ReduceMax", bids := job("next"), axes=[1])
        chosen = graph.number(graph.highest(bids))
        state = graph.blend(graph.above(strongest, STATE_THRESHOLD), chosen, state)
        memory.next.insert(slot, graph.op("Mul", state, alive))
    controls: dict[str, str] = {}
    for control in module.controls:
        value = job(control)
        if states:
            held = [{"move": s.move, "shoot": s.fire, "mine": [s.mine]} for s in module.states]
            settings = np.array([each[control] for each in held], float)
            value = graph.op(
                "Add", value, graph.op("MatMul", graph.one_hot(state, states), settings)
            )
        if control == "mine":
            value = graph.above(value, BUTTON_THRESHOLD)
        elif module.decoder == "directions":
            value = graph.op("MatMul", graph.one_hot(graph.highest(value), len(COMPASS)), COMPASS)
        else:
            limit = move_limit if control == "move" else 1.0
            value = graph.op("Mul", graph.cut(value, limit), limit)
        if control == "shoot" and module.safety:
            free = graph.op("Sub", 1.0, graph.above(job("hold"), BUTTON_THRESHOLD))
            value = graph.op("Mul", value, free)
        controls[control] = value
    return controls


def _follow_urges(
    graph: _Graph, genome: Genome, sensed: str, controls: list[str], memory: _Memory, alive: str
) -> list[str]:
    """As `urges.follow_urges`. `sensed` has a column for each of `TACTICS_SENSORS`."""

    def read(*names: str) -> str:
        return graph.columns(sensed, [*map(TACTICS_SENSORS.index, names)])

    def clipped(value: str, lowest: float, highest: float) -> str:
        return graph.op("Min", graph.op("Max", value, lowest), highest)

    usual, spread = np.array([(sense.usual, sense.spread) for sense in SENSES]).T
    unusual = graph.op("Div", graph.op("Sub", read(*genome.inputs), usual), spread)
    senses = clipped(unusual, -SENSE_LIMIT, SENSE_LIMIT)
    evolved = _network(graph, genome, senses, memory, alive)
    dials = np.zeros((len(DIAL_LINKS), len(URGES)))
    for row, (_, name, weight) in enumerate(DIAL_LINKS):
        dials[row, URGE_NAMES.index(name)] = weight
    pushed = graph.op("MatMul", read(*(sensor for sensor, _, _ in DIAL_LINKS)), dials)
    total = graph.op("Add", evolved, pushed)
    urges = {name: graph.columns(total, [place]) for place, name in enumerate(URGE_NAMES)}
    near = graph.op("Mul", read(FIRE_ASKED), graph.columns(senses, [NEAR]))
    urges["fire"] = graph.op("Add", urges["fire"], near)
    sticks = {"move": controls[0], "shoot": controls[1]}
    trigger = clipped(graph.op("Add", graph.length(sticks["shoot"]), urges["fire"]), 0.0, 1.0)
    for urge in URGES:
        for way, gain in urge.pulls:
            turn = np.array([[gain.real, gain.imag], [-gain.imag, gain.real]], float)
            pull = graph.op(
                "Mul", graph.op("MatMul", read(f"{way}x", f"{way}y"), turn), urges[urge.name]
            )
            sticks[urge.control] = graph.op("Add", sticks[urge.control], pull)
    aim = graph.op("Add", sticks["shoot"], graph.op("Mul", read("self.hx", "self.hy"), AT_REST))
    return [
        graph.cut(sticks["move"], 1.0),
        graph.op("Mul", graph.cut(aim, 1e-30), trigger),
        graph.above(graph.op("Add", controls[2], urges["mine"]), BUTTON_THRESHOLD),
    ]


def graph_digest(model: ModelProto) -> str:
    return hashlib.sha256(model.graph.SerializeToString()).hexdigest()


def onnx_model(name: str, brain: Brain, form: str | None = None) -> bytes:
    """With the bot's JSON form, it can be imported again."""
    inputs, graph = inputs_of(brain), _Graph()
    memory, seen = _Memory(graph), graph.number("observation")
    heading = graph.columns(seen, inputs.heading)
    alive = graph.above(graph.length(heading), 0.0)
    move_limit = MOVE_LIMIT if brain.has_urges else 1.0
    controls: dict[str, str] = {}
    for module, genome, taps, own in zip(
        brain.layout.modules, brain.genomes, inputs.taps, inputs.headings, strict=True
    ):
        sticks = _controls(
            graph, module, genome, graph.columns(seen, taps), memory, alive, move_limit
        )
        if own != inputs.heading:
            mirrored = graph.op("Mul", graph.columns(seen, own), np.array([1.0, -1.0]))
            ahead = graph.cut(graph.turned(heading, mirrored), 1e-30)
            sticks |= {key: graph.turned(sticks[key], ahead) for key in sticks if key != "mine"}
        controls |= sticks
    parts = [
        controls.get(control) or graph.op("Mul", alive, np.zeros(width))
        for control, width in (("move", 2), ("shoot", 2), ("mine", 1))
    ]
    if brain.has_urges:
        places = np.array(inputs.tactics)
        sensed = graph.op("Mul", graph.columns(seen, places.clip(0).tolist()), (places >= 0) * 1.0)
        parts = _follow_urges(graph, brain.tactics, sensed, parts, memory, alive)
    action = graph.joined(*parts)
    graph.op("Cast", graph.op("Mul", action, alive), to=TensorProto.FLOAT, name="action")
    # A bot that needs no memory has one idle column, so that a program can run every bot alike.
    graph.joined(*memory.next or [memory.take(1)], name="next_memory")
    observation, before, actions, after = (
        helper.make_tensor_value_info(tensor, kind, ["agents", width])
        for tensor, kind, width in (
            ("observation", TensorProto.FLOAT, len(inputs.sensors)),
            ("memory", TensorProto.DOUBLE, memory.width),
            ("action", TensorProto.FLOAT, len(ACTIONS)),
            ("next_memory", TensorProto.DOUBLE, memory.width),
        )
    )
    model = helper.make_model(
        helper.make_graph(
            graph.nodes, name, [observation, before], [actions, after], graph.constants
        ),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="neatrumble",
    )
    properties = {"sensors": json.dumps(inputs.sensors), "frame": inputs.frame}
    properties |= {"network": form, "graph": graph_digest(model)} if form else {}
    helper.set_model_props(model, properties | {"rules_version": str(RULES_VERSION)})
    data: bytes = model.SerializeToString()
    return data
