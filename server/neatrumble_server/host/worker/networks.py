"""A genome as a window draws it."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.bots.brain import Brain
from neatrumble_server.neat.genome import Genome
from neatrumble_shared.wire.messages import Network, Ranked

_MOST_LINKS = 300  # of thousands, which could neither be sent so often nor drawn


def describe_networks(
    brain: Brain, members: Sequence[int], rankings: Sequence[list[Ranked]], *, has_skills: bool
) -> list[Network]:
    """The members and rankings go by population. Tactics come first."""
    parts = [
        (module.name, genome)
        for module, genome in zip(brain.layout.modules, brain.genomes, strict=True)
    ]
    parts = [("tactics", brain.tactics), *parts] if has_skills else parts
    return [
        _describe(name, genome, member, ranking or [])
        for (name, genome), member, ranking in zip_longest(parts, members, rankings)
    ]


def _describe(name: str, genome: Genome, member: int | None, ranking: list[Ranked]) -> Network:
    links = np.asarray(genome.links)[genome.links["enabled"]]
    strongest = _strongest(links, genome.first_output)[["source", "target", "weight"]].tolist()
    depths = genome.nodes["depth"].tolist()
    return Network(
        name, genome.inputs, genome.outputs, member, ranking, depths, strongest, len(links)
    )


def _strongest(links: NDArray[Any], first_output: int) -> NDArray[Any]:
    """Links from the inputs far outnumber the rest, and must leave room for them."""
    order = np.argsort(-np.abs(links["weight"]), kind="stable")
    from_input = links["source"][order] < first_output
    inner = order[~from_input][: _MOST_LINKS // 3]
    return links.take(np.concatenate([order[from_input][: _MOST_LINKS - len(inner)], inner]))
