"""Giving a genome room to learn by gradients, without changing what it does."""

import math
from collections.abc import Collection

import numpy as np

from neatrumble_server.compiled import table
from neatrumble_server.neat.genes import MAX_LINKS, MAX_NODES, RELU, Link, Node, named_id
from neatrumble_server.neat.genome import Genome, with_genes

_DEPTH = 0.5
_SPREAD = 0.35


def widened(
    genome: Genome,
    hidden: int,
    seed: int,
    quiet: Collection[str] = (),
    spared: Collection[str] = (),
) -> Genome:
    """Link every input to every output, directly and through a layer of so many ReLU nodes.

    New links into outputs have weight 0, and so do those from the `quiet` inputs. Outputs that
    are `spared`, or not fully plastic, get none. A large genome gets as much as fits.
    """
    nodes, first = genome.nodes, genome.first_output
    named = enumerate(genome.outputs, start=first)
    outputs = [n for n, name in named if nodes[n].plasticity == 1 and name not in spared]
    places = {node_id: place for place, node_id in enumerate(nodes["id"].tolist())}
    linked = set(zip(genome.links["source"].tolist(), genome.links["target"].tolist(), strict=True))
    room, rng = MAX_LINKS - len(linked), np.random.default_rng(seed)
    silent = [name in quiet for name in ("", *genome.inputs)]
    new_nodes: list[int] = []
    new_links = [(s, t, 0.0) for t in outputs for s in range(first) if (s, t) not in linked]
    new_links = new_links[: max(room, 0)]
    for node_id in (named_id(f"hidden:layer{index}") for index in range(hidden)):
        known = node_id in places
        node = places[node_id] if known else len(nodes) + len(new_nodes)
        spread = 0.0 if known else _SPREAD * math.sqrt(min(64 / first, 1))
        weights = np.where(silent, 0.0, rng.normal(0, 1, first) * spread).tolist()
        wanted = [(s, node, weights[s]) for s in range(first)] + [(node, t, 0.0) for t in outputs]
        wanted = [link for link in wanted if link[:2] not in linked]
        if len(new_links) + len(wanted) <= room and node < MAX_NODES:
            new_links += wanted
            new_nodes += [] if known else [node_id]
    added_nodes, added_links = table(Node, len(new_nodes)), table(Link, len(new_links))
    added_nodes[:] = [(node_id, _DEPTH, 1.0, RELU) for node_id in new_nodes] or 0
    added_links[:] = [(0, weight, s, t, True) for s, t, weight in new_links] or 0
    return with_genes(genome, added_nodes, added_links)
