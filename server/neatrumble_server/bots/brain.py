"""A brain: one genome for each module of a layout."""

from typing import NamedTuple

from neatrumble_server.neat.genes import LINEAR, SIGMOID
from neatrumble_server.neat.genome import Genome, NodeSpec
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import Layout, Module


class Brain(NamedTuple):
    layout: Layout
    genomes: tuple[Genome, ...]


# Whatever can fly a headless ship: a brain, or the name of a scripted pilot.
Pilot = Brain | str


def output_nodes(module: Module) -> list[NodeSpec]:
    """Stick axes are linear, so that a weight is a gain; choices among outputs are sigmoid."""
    chooses = module.decoder == "directions"
    return [NodeSpec(name, SIGMOID if chooses else LINEAR) for name in module.outputs]


def check_fit(genome: Genome, module: Module) -> None:
    if genome.inputs != module.inputs or genome.outputs != module.outputs:
        raise UserError(f"a genome's inputs or outputs are not those of its module, {module.name}")
