"""The links with which a network first answers its dials and the hill. Practice goes on from them.

Each closes the gap that it senses, and carries nothing while its dial is at 0, or there is no hill.
Left to find these by trial, a fighter took far longer than anybody would wait, and grew weaker.
"""

import math

import numpy as np

from neatrumble_server.compiled import table
from neatrumble_server.neat.genes import MAX_LINKS, Link, Node
from neatrumble_server.neat.genome import Genome, with_genes
from neatrumble_shared.layouts import DIRECTIONS

_MOVE_GAINS = {"dial_speed.": 16.0, "dial_approach.": 16.0, "dial_beacon.": 22.0, "hill.way_": 1.5}
_TRIGGERS = {
    ("dial_mine.gap", "mine"): 10.0,
    ("dial_mine.asked", "mine"): 0.6,
    ("dial_fire.gap", "hold"): -4.0,
    ("dial_fire.goal", "hold"): -0.3,
    ("dial_fire.asked", "hold"): 0.5,
    # Asked to get close, it does so before it shoots, or nobody would live to arrive.
    ("dial_approach.gap", "hold"): 0.75,
    # Past the trigger even with nothing in sight. `hold` then says when.
    ("dial_fire.gap", "shoot.x"): 2.0,
    ("dial_fire.asked", "shoot.x"): 0.3,
    ("dial_fire.goal", "shoot.x"): 0.3,
    ("dial_fire.goal", "shoot.none"): -2.0,
}


def _first_weights() -> dict[tuple[str, str], float]:
    weights = dict(_TRIGGERS)
    for sensor, gain in _MOVE_GAINS.items():
        for axis, along in (("x", math.cos), ("y", math.sin)):
            weights[f"{sensor}{axis}", f"move.{axis}"] = gain
            for degrees in DIRECTIONS[:-1]:
                # Gentler, or several of these sigmoids would saturate and tie.
                weight = max(gain / 16, 0.5) * along(math.radians(int(degrees)))
                weights[f"{sensor}{axis}", f"move.{degrees}"] = weight
    return weights


_FIRST_WEIGHTS = _first_weights()


def with_first_links(genome: Genome) -> Genome:
    """Add those that the genome lacks, and has the sensor for."""
    linked = set(zip(genome.links["source"].tolist(), genome.links["target"].tolist(), strict=True))
    rows = []
    for (sensor, output), weight in _FIRST_WEIGHTS.items():
        if sensor in genome.inputs and output in genome.outputs:
            ends = (
                1 + genome.inputs.index(sensor),
                genome.first_output + genome.outputs.index(output),
            )
            rows += [(0, weight, *ends, True)] * (ends not in linked)
    links = table(Link, len(rows))
    links[:] = np.array(rows, Link.dtype)
    return with_genes(genome, table(Node, 0), links[: MAX_LINKS - len(linked)])
