"""First generations."""

from collections.abc import Callable, Sequence

import numpy as np

from neatrumble_server.neat.genes import MAX_LINKS
from neatrumble_server.neat.genome import BIAS, Genome, NodeSpec, build_genome


def random_genomes(
    inputs: Sequence[str],
    outputs: Sequence[NodeSpec],
    count: int,
    spread: float,
    rng: np.random.Generator,
    linked: Callable[[str, str], bool] = lambda source, output: True,
) -> list[Genome]:
    """Genomes with no hidden node and normal weights; by default, with every possible link."""
    pairs = [
        (source, output.name, 0.0)
        for source in (BIAS, *inputs)
        for output in outputs
        if linked(source, output.name)
    ]
    if len(pairs) > MAX_LINKS // 2:
        pairs = [pairs[index] for index in rng.permutation(len(pairs))[: MAX_LINKS // 2]]
    blank = build_genome(inputs, outputs, pairs)
    genomes = []
    for _ in range(count):
        links = blank.links.copy()
        links["weight"][:] = rng.normal(0, spread, len(links))
        genomes.append(Genome(blank.inputs, blank.outputs, blank.nodes, links))
    return genomes
