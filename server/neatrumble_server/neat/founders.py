"""First generations."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.neat.genes import MAX_LINKS
from neatrumble_server.neat.genome import BIAS, Genome, NodeSpec, build_genome


def random_genomes(
    inputs: Sequence[str],
    outputs: Sequence[NodeSpec],
    count: int,
    spread: float,
    rng: np.random.Generator,
) -> list[Genome]:
    """Genomes with no hidden node, every input linked to every output, and normal weights."""
    pairs = [(source, output.name, 0.0) for source in (BIAS, *inputs) for output in outputs]
    if len(pairs) > MAX_LINKS // 2:
        pairs = [pairs[index] for index in rng.permutation(len(pairs))[: MAX_LINKS // 2]]
    blank = build_genome(inputs, outputs, pairs)
    genomes = []
    for _ in range(count):
        links = blank.links.copy()
        links["weight"][:] = rng.normal(0, spread, len(links))
        genomes.append(Genome(blank.inputs, blank.outputs, blank.nodes, links))
    return genomes
