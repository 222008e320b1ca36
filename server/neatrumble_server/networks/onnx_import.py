"""A feed-forward ONNX model as a network. Its graph is traced, and never run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import numpy_helper
from onnx.checker import ValidationError

from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genes import MAX_NODES
from neatrumble_server.neat.genome import BIAS
from neatrumble_server.neat.network import SLOPE
from neatrumble_server.networks.foreign import Builder, Sum
from neatrumble_server.networks.form import Form
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_bytes
from neatrumble_shared.wire.limits import MAX_FILE_BYTES

# For one observation these leave the numbers as they are.
_RESHAPING = ("Identity", "Cast", "Flatten", "Reshape", "Expand", "Squeeze", "Unsqueeze")
_ACTIVATIONS = {"Tanh": ("tanh", 1.0), "Relu": ("relu", 1.0), "Sigmoid": ("sigmoid", 1 / SLOPE)}


class _Sums(NamedTuple):
    """A tensor that depends on the observation."""

    weights: Floats  # a row for the bias, each input and each node, and a column for each element


class _Tracer:
    def __init__(self, graph: onnx.GraphProto, builder: Builder, observation: str) -> None:
        self._builder, self._names = builder, [BIAS, *builder.module.sensors]
        self._makers = {output: node for node in graph.node for output in node.output}
        self._constants = {tensor.name: tensor for tensor in graph.initializer}
        first = _Sums(np.eye(MAX_NODES + 1, len(self._names) - 1, -1))
        self._values: dict[str, Floats | _Sums] = {observation: first}

    def value(self, name: str) -> Floats | _Sums:
        if name in self._constants:
            return np.asarray(numpy_helper.to_array(self._constants[name]), float)
        if name not in self._values:
            if (node := self._makers.pop(name, None)) is None:
                raise UserError(f"its action depends on {name!r:.60}, which is not its observation")
            try:
                self._values[name] = self._apply(node)
            except UserError:
                raise
            except (ValueError, IndexError, KeyError, TypeError):
                raise UserError(
                    f"its {node.op_type[:40]} node {name!r:.60} is no part of a plain "
                    "feed-forward network"
                ) from None
        return self._values[name]

    def _apply(self, node: onnx.NodeProto) -> Floats | _Sums:
        kind = node.op_type
        given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        if kind == "Constant":
            return np.asarray(numpy_helper.to_array(given["value"]), float)
        if kind in _RESHAPING and given.get("to", 1) in (
            onnx.TensorProto.FLOAT,
            onnx.TensorProto.DOUBLE,
        ):
            return self.value(node.input[0])
        if kind not in (*_ACTIVATIONS, "Clip", "Gemm", "MatMul", "Add", "Sub", "Mul", "Div"):
            raise ValueError(kind)
        operands: list[Any] = [kind, *map(self.value, node.input)]
        match operands:
            case "Gemm" | "MatMul", _Sums(x), np.ndarray() as w, *bias if not given.get("transA"):
                product = x @ (w.T if given.get("transB") else w) * given.get("alpha", 1.0)
                return _Sums(product + _weights(*bias or [np.zeros(1)]) * given.get("beta", 1.0))
            case "Add" | "Sub", a, b:
                return _Sums(_weights(a) + _weights(b) * (1 if kind == "Add" else -1))
            case ("Mul", _Sums(x), np.ndarray() as by) | ("Mul", np.ndarray() as by, _Sums(x)):
                return _Sums(x * by.ravel())
            case "Div", _Sums(x), np.ndarray() as by:
                return _Sums(x / by.ravel())
            case "Clip", _Sums(x), np.ndarray() as low, np.ndarray() as high:
                middle, half = _weights((low + high) / 2), (high - low).item() / 2
                return _Sums(self.layer("clamped", (x - middle) / half) * half + middle)
            case _, _Sums(x):
                activation, gain = _ACTIVATIONS[kind]
                return _Sums(self.layer(activation, x * gain))
        raise ValueError(kind)

    def sums(self, weights: Floats) -> list[Sum]:
        if weights.shape[1] > MAX_NODES or not np.isfinite(weights).all():
            raise UserError(
                f"a layer has more than {MAX_NODES} nodes, or a weight that is no number"
            )
        return [
            {name: x for name, x in zip(self._names, column, strict=False) if x}
            for column in weights.T.tolist()
        ]

    def layer(self, activation: str, totals: Floats) -> Floats:
        values = np.zeros_like(totals)
        for column, total in enumerate(self.sums(totals)):
            [(name, scale)] = self._builder.node(activation, total).items()
            values[len(self._names), column] = scale
            self._names.append(name)
        return values


def _weights(value: Floats | _Sums) -> Floats:
    """A constant is so much of the bias."""
    return value.weights if isinstance(value, _Sums) else np.eye(MAX_NODES + 1, 1) * value.ravel()


def load_model(path: Path) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(read_bytes(path, MAX_FILE_BYTES))
        onnx.load_external_data_for_model(model, str(path.parent))
    except (DecodeError, ValidationError, OSError) as error:
        raise UserError(f"it is not a whole ONNX model: {error}") from None
    return model


def from_onnx(model: onnx.ModelProto, sensors: Sequence[str] | None, frame: str) -> Form:
    """The first input is the observation, and the first output the action."""
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    inputs = [each for each in graph.input if each.name not in constants]
    if not (inputs and graph.output and (shape := inputs[0].type.tensor_type.shape.dim)):
        raise UserError("it has no input of a known shape, or no output")
    builder = Builder(sensors, frame, shape[-1].dim_value or len(sensors or ()))
    tracer = _Tracer(graph, builder, inputs[0].name)
    try:
        actions = _weights(tracer.value(graph.output[0].name))
    except RecursionError:
        raise UserError("its graph is too deep") from None
    # Stable-Baselines3 clips each action in training and in `predict`, but not in its networks.
    if any(name.endswith("action_net.weight") for name in constants):
        actions = tracer.layer("clamped", actions)
    return builder.form(tracer.sums(actions))
