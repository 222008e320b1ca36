"""The genome: an unchangeable pair of gene arrays, with its inputs and outputs named."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

import msgspec
import numpy as np

from neatrumble_server.compiled import Bools, Table, lean_kernel, table
from neatrumble_server.neat.genes import (
    ACTIVATIONS,
    LINEAR,
    MAX_LINKS,
    MAX_NODES,
    MAX_WEIGHT,
    Link,
    Node,
    innovation,
    named_id,
)
from neatrumble_shared.errors import UserError

_STORED_NODE = np.dtype([("id", "<i8"), ("depth", "<f8"), ("plasticity", "<f8"), ("act", "u1")])
STORED_LINK = np.dtype([("source", "<u2"), ("target", "<u2"), ("weight", "<f8"), ("on", "u1")])
_Stored = tuple[tuple[str, ...], tuple[str, ...], bytes, bytes]
_DECODER = msgspec.msgpack.Decoder(_Stored)


class Genome:
    """Nodes are the bias, the inputs, the outputs, then hidden ones. Links are by innovation."""

    def __init__(
        self,
        inputs: tuple[str, ...],
        outputs: tuple[str, ...],
        nodes: Table[Node],
        links: Table[Link],
    ) -> None:
        self.inputs, self.outputs, self.nodes, self.links = inputs, outputs, nodes, links

    @property
    def first_output(self) -> int:
        return 1 + len(self.inputs)

    @property
    def first_hidden(self) -> int:
        return 1 + len(self.inputs) + len(self.outputs)

    @property
    def recurrent(self) -> Bools:
        depth = self.nodes["depth"]
        return cast(Bools, depth[self.links["source"]] >= depth[self.links["target"]])

    def copy_links(self) -> Table[Link]:
        # NumPy copies padded records field by field, which is far slower than copying bytes.
        return np.asarray(self.links).view(np.uint8).copy().view(Link.dtype)  # type: ignore[return-value]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def to_bytes(self) -> bytes:
        """The stored form, which `digest` hashes. It holds nothing that can be worked out."""
        nodes = np.asarray(self.nodes[self.first_output :]).astype(_STORED_NODE)
        links = np.empty(len(self.links), STORED_LINK)
        for field in ("source", "target", "weight"):
            links[field] = self.links[field]
        links["on"] = self.links["enabled"]
        return msgspec.msgpack.encode((self.inputs, self.outputs, nodes.tobytes(), links.tobytes()))

    @staticmethod
    def from_bytes(data: bytes) -> "Genome":
        """Read the stored form, or raise UserError. The result is safe to hand to a kernel."""
        try:
            inputs, outputs, node_bytes, link_bytes = _DECODER.decode(data)
            nodes = np.frombuffer(node_bytes, _STORED_NODE)
            links = np.frombuffer(link_bytes, STORED_LINK)
        except (msgspec.DecodeError, ValueError) as error:
            raise UserError(f"a genome is damaged: {error}") from None
        return _assemble(inputs, outputs, nodes, links)

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain bytes cross to a worker several times faster than record arrays do.
        return _revive, (self.inputs, self.outputs, self.nodes.tobytes(), self.links.tobytes())


def _revive(
    inputs: tuple[str, ...], outputs: tuple[str, ...], nodes: bytes, links: bytes
) -> Genome:
    return Genome(
        inputs,
        outputs,
        cast(Table[Node], np.frombuffer(bytearray(nodes), Node.dtype)),
        cast(Table[Link], np.frombuffer(bytearray(links), Link.dtype)),
    )


@lean_kernel
def _number(nodes: Table[Node], links: Table[Link]) -> None:
    for index in range(len(links)):
        link = links[index]
        link.innovation = innovation(nodes[link.source].id, nodes[link.target].id)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise UserError(f"a genome is not valid: {fault}")


def _assemble(inputs: tuple[str, ...], outputs: tuple[str, ...], stored: Any, wires: Any) -> Genome:
    first_output = 1 + len(inputs)
    count = first_output + len(stored)
    _require(0 < len(outputs) <= len(stored), "outputs are missing")
    _require(count <= MAX_NODES, f"it has more than {MAX_NODES} nodes")
    _require(len(wires) <= MAX_LINKS, f"it has more than {MAX_LINKS} links")
    nodes = table(Node, count)
    nodes["id"][1:first_output] = [named_id(f"in:{name}") for name in inputs]
    nodes["activation"][:first_output] = LINEAR
    nodes[first_output:] = stored
    depth, plasticity = stored["depth"], stored["plasticity"]
    output_ids = [named_id(f"out:{name}") for name in outputs]
    _require(
        stored["id"][: len(outputs)].tolist() == output_ids, "outputs do not match their names"
    )
    _require(len(set(nodes["id"].tolist())) == count, "two nodes are the same")
    _require(((depth > 0) & (depth <= 1)).all(), "a node's depth is out of range")
    _require(((plasticity >= 0) & (plasticity <= 1)).all(), "a node's plasticity is out of range")
    _require((stored["act"] < len(ACTIVATIONS)).all(), "an activation is unknown")
    ends_exist = (wires["source"] < count) & (wires["target"] < count)
    _require((ends_exist & (wires["target"] >= first_output)).all(), "a link leads nowhere")
    _require((np.abs(wires["weight"]) <= MAX_WEIGHT).all(), "a weight is out of range")
    links = table(Link, len(wires))
    for field in ("source", "target", "weight"):
        links[field][:] = wires[field]
    links["enabled"][:] = wires["on"] != 0
    _number(nodes, links)
    links = links[np.argsort(links["innovation"])]
    _require((np.diff(links["innovation"]) > 0).all(), "two links are the same")
    return Genome(inputs, outputs, nodes, links)


class NodeSpec(msgspec.Struct, frozen=True):
    name: str
    activation: int
    depth: float = 1.0
    plasticity: float = 1.0
    id: int | None = None  # by default a hash of its name


BIAS = "bias"


def build_genome(
    inputs: Sequence[str],
    outputs: Sequence[NodeSpec],
    links: Iterable[tuple[str, str, float]],
    hidden: Sequence[NodeSpec] = (),
) -> Genome:
    """Make a genome from named nodes and (source, target, weight) links. `BIAS` is always 1."""
    names = [BIAS, *inputs, *(node.name for node in (*outputs, *hidden))]
    place = {name: index for index, name in enumerate(names)}
    _require(len(place) == len(names), "two nodes have the same name")
    nodes = [
        (node.id or named_id(f"{role}:{node.name}"), node.depth, node.plasticity, node.activation)
        for role, group in (("out", outputs), ("hidden", hidden))
        for node in group
    ]
    wires = [(place[source], place[target], weight, 1) for source, target, weight in links]
    return _assemble(
        tuple(inputs),
        tuple(node.name for node in outputs),
        np.array(nodes, _STORED_NODE),
        np.array(wires, STORED_LINK),
    )


def extended(genome: Genome, inputs: tuple[str, ...], outputs: Sequence[NodeSpec] = ()) -> Genome:
    """Return a genome over other inputs. It behaves the same while those that it loses are 0.

    Any of the outputs that it lacks are added after its own, unconnected.
    """
    added = [node for node in outputs if node.name not in genome.outputs]
    if inputs == genome.inputs and not added:
        return genome
    _, _, node_bytes, link_bytes = _DECODER.decode(genome.to_bytes())
    rows = [(named_id(f"out:{n.name}"), n.depth, n.plasticity, n.activation) for n in added]
    own = len(genome.outputs)
    nodes = np.insert(np.frombuffer(node_bytes, _STORED_NODE), own, np.array(rows, _STORED_NODE))
    later = np.arange(len(genome.nodes) - genome.first_output)
    later += 1 + len(inputs) + len(added) * (later >= own)
    places = (1 + inputs.index(name) if name in inputs else -1 for name in genome.inputs)
    moved, wires = np.array([0, *places, *later]), np.frombuffer(link_bytes, STORED_LINK)
    wires = wires[moved[wires["source"]] >= 0]
    wires["source"], wires["target"] = moved[wires["source"]], moved[wires["target"]]
    return _assemble(inputs, (*genome.outputs, *(node.name for node in added)), nodes, wires)


def with_genes(genome: Genome, nodes: Table[Node], links: Table[Link]) -> Genome:
    """Return a genome with more hidden nodes, and more links, whose numbers are worked out here."""
    all_nodes, all_links = (
        table(Node, len(genome.nodes) + len(nodes)),
        table(Link, len(genome.links) + len(links)),
    )
    all_nodes[: len(genome.nodes)], all_nodes[len(genome.nodes) :] = genome.nodes, nodes
    all_links[: len(genome.links)], all_links[len(genome.links) :] = genome.links, links
    _number(all_nodes, all_links)
    return Genome(
        genome.inputs, genome.outputs, all_nodes, all_links[np.argsort(all_links["innovation"])]
    )


def with_links(genome: Genome, links: Iterable[tuple[str, str, float]]) -> Genome:
    """Add those of some (input, output, weight) links that the genome lacks, and has room for."""
    linked = set(zip(genome.links["source"].tolist(), genome.links["target"].tolist(), strict=True))
    sources = (BIAS, *genome.inputs)
    rows: list[tuple[int, float, int, int, bool]] = []
    for source, output, weight in links:
        ends = sources.index(source), genome.first_output + genome.outputs.index(output)
        if ends not in linked and len(linked) + len(rows) < MAX_LINKS:
            rows.append((0, weight, *ends, True))
    return with_genes(genome, table(Node, 0), cast(Table[Link], np.array(rows, Link.dtype)))
