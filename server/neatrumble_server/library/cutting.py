"""Taking some of a module's controls alone, such as the shooting of a network that also moves."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from neatrumble_server.neat.genome import Genome
from neatrumble_shared.layouts import Control, Module


def cut_module(module: Module, controls: Collection[Control]) -> Module:
    kept = tuple(control for control in module.controls if control in controls)
    return module if kept == module.controls else replace(module, name=kept[0], controls=kept)


def cut_genome(genome: Genome, outputs: tuple[str, ...]) -> Genome:
    """Return a genome with only some of the outputs, which take the values that they did before.

    A dropped output that feeds a kept one lives on as a hidden node.
    """
    if outputs == genome.outputs:
        return genome
    links = genome.links
    sources, targets, enabled = links["source"], links["target"], links["enabled"]
    leading = [genome.first_output + genome.outputs.index(name) for name in outputs]
    leading = [*range(genome.first_output), *leading]
    needed = np.zeros(len(genome.nodes), np.bool_)
    needed[leading] = True
    while (feeding := enabled & needed[targets] & ~needed[sources]).any():
        needed[sources[feeding]] = True
    order = np.array(leading + [node for node in np.flatnonzero(needed) if node not in leading])
    place = np.zeros(len(genome.nodes), np.int64)
    place[order] = np.arange(len(order))
    kept = links[needed[sources] & needed[targets]]
    kept["source"][:], kept["target"][:] = place[kept["source"]], place[kept["target"]]
    return Genome(genome.inputs, outputs, genome.nodes[order], kept)
