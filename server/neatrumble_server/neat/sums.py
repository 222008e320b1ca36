"""Weighted sums of small genomes, whose structures differ."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from math import copysign
from typing import cast

import numpy as np

from neatrumble_server.compiled import Table
from neatrumble_server.neat.genes import Link, Node
from neatrumble_server.neat.genome import Genome, with_genes

Genes = dict[tuple[int, int], float]  # the ids of a link's two nodes, and its weight


@lru_cache(maxsize=512)
def genes_of(genome: Genome) -> Genes:
    ids, links = genome.nodes["id"], genome.links[genome.links["enabled"]]
    ends = zip(ids[links["source"]].tolist(), ids[links["target"]].tolist(), strict=True)
    return dict(zip(ends, links["weight"].tolist(), strict=True))


def weighted_sum(
    genomes: Sequence[Genome], factors: Sequence[float], decay: float = 0.0, least: float = 1e-6
) -> Genome:
    """A link that a genome lacks counts as 0. Each weight then moves toward 0 by `decay`,
    and those that were weaker than `least` are left out.

    What feeds a hidden node says what it detects, so that is averaged among those that have it.
    """
    first = genomes[0]
    hidden = {node[0]: node for g in genomes for node in g.nodes[g.first_hidden :].tolist()}
    sums: Genes = defaultdict(float)
    holders: dict[int, float] = defaultdict(float)
    for genome, factor in zip(genomes, factors, strict=True):
        for node in genome.nodes["id"][genome.first_hidden :].tolist():
            holders[node] += abs(factor)
        for (source, target), weight in genes_of(genome).items():
            sums[source, target] += weight * (abs(factor) if target in hidden else factor)
    genes = {ends: total / (holders.get(ends[1]) or 1.0) for ends, total in sums.items()}
    genes = {
        ends: weight
        if ends[1] in hidden
        else weight - copysign(decay * max(1 - abs(weight), 0.15), weight)
        for ends, weight in genes.items()
        if abs(weight) > max(decay, least)
    }
    # A node that nothing feeds, or that feeds nothing, does nothing.
    while idle := hidden.keys() - ({s for s, _ in genes} & {t for _, t in genes}):
        hidden = {id: node for id, node in hidden.items() if id not in idle}
        genes = {ends: weight for ends, weight in genes.items() if idle.isdisjoint(ends)}
    bare = Genome(first.inputs, first.outputs, first.nodes[: first.first_hidden], first.links[:0])
    places = {id: place for place, id in enumerate([*bare.nodes["id"].tolist(), *hidden])}
    links = [(0, weight, places[s], places[t], True) for (s, t), weight in genes.items()]
    return with_genes(
        bare,
        cast(Table[Node], np.array(list(hidden.values()), Node.dtype)),
        cast(Table[Link], np.array(links, Link.dtype)),
    )
