"""A genome as a window draws it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.neat.genome import Genome
from neatrumble_shared.layouts import Module
from neatrumble_shared.wire.messages import Network, Ranked

_MOST_LINKS = 300  # of thousands, which could neither be sent so often nor drawn


def describe_network(
    module: Module, member: int | None, genome: Genome, ranking: list[Ranked]
) -> Network:
    links = np.asarray(genome.links)[genome.links["enabled"]]
    strongest = _strongest(links, genome.first_output)[["source", "target", "weight"]]
    depths = genome.nodes["depth"].tolist()
    return Network(module, member, ranking, depths, strongest.tolist(), len(links))


def _strongest(links: NDArray[Any], first_output: int) -> NDArray[Any]:
    """Links from the inputs far outnumber the rest, and must leave room for them."""
    order = np.argsort(-np.abs(links["weight"]), kind="stable")
    from_input = links["source"][order] < first_output
    inner = order[~from_input][: _MOST_LINKS // 3]
    return links.take(np.concatenate([order[from_input][: _MOST_LINKS - len(inner)], inner]))
