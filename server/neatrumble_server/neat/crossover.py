"""Lining genomes up by innovation number: to cross them, and to measure how they differ."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.compiled import Ints, Table, lean_kernel
from neatrumble_server.neat.genes import Link
from neatrumble_server.neat.genome import Genome
from neatrumble_server.rng import uniform

_STAYS_DISABLED = 0.75


def cross(fittest: Genome, mates: Sequence[Genome], average: bool, seed: int) -> Genome:
    """The child has the fittest parent's structure. All parents count alike in matching genes."""
    links = fittest.copy_links()
    rng = np.array([seed])
    for count, mate in enumerate(mates, start=2):
        _take_from(links, mate.links, 1 / count, average, len(mates) == 1, rng)
    return Genome(fittest.inputs, fittest.outputs, fittest.nodes, links)


def mean_of(genomes: Sequence[Genome]) -> Genome:
    """The first one's structure, with the mean weights. Unlike `cross`, it enables no link."""
    links = genomes[0].copy_links()
    for count, other in enumerate(genomes[1:], start=2):
        _take_from(links, other.links, 1 / count, True, False, np.array([0]))
    return Genome(genomes[0].inputs, genomes[0].outputs, genomes[0].nodes, links)


def with_weights_of(structure: Genome, source: Genome, share: float = 1.0) -> Genome:
    """Move the weights of one genome this share of the way to another's, where both have a link."""
    links = structure.copy_links()
    _take_from(links, source.links, share, True, False, np.array([0]))
    return Genome(structure.inputs, structure.outputs, structure.nodes, links)


@lean_kernel
def _take_from(
    links: Table[Link], mate: Table[Link], share: float, average: bool, only_mate: bool, rng: Ints
) -> None:
    other = 0
    for index in range(len(links)):
        link = links[index]
        while other < len(mate) and mate[other].innovation < link.innovation:
            other += 1
        if other == len(mate) or mate[other].innovation != link.innovation:
            continue
        if average:
            # The weight of a disabled link drifts unjudged, and would only add noise.
            link.weight += (mate[other].weight - link.weight) * share * mate[other].enabled
        elif uniform(rng) < share:
            link.weight = mate[other].weight
        # Among many mates nearly every link is disabled in one, so then the fittest decides.
        if only_mate and not (link.enabled and mate[other].enabled):
            link.enabled = uniform(rng) >= _STAYS_DISABLED


@lean_kernel
def distance(a: Table[Link], b: Table[Link], disjoint_cost: float, weight_cost: float) -> float:
    """NEAT's compatibility distance, with excess and disjoint genes costing the same."""
    matches, difference, other = 0, 0.0, 0
    for index in range(len(a)):
        while other < len(b) and b[other].innovation < a[index].innovation:
            other += 1
        if other < len(b) and b[other].innovation == a[index].innovation:
            matches += 1
            difference += abs(a[index].weight - b[other].weight)
    unmatched = len(a) + len(b) - 2 * matches
    return disjoint_cost * unmatched + weight_cost * difference / max(matches, 1)
