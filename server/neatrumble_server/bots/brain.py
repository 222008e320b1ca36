"""A brain: one genome for each module of a layout, and what its dials ask."""

from typing import NamedTuple

from neatrumble_server.arena.state import SCRIPTS
from neatrumble_server.neat.genes import LINEAR, SIGMOID
from neatrumble_server.neat.genome import Genome, NodeSpec
from neatrumble_shared.dials import DIALS, UNASKED
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import Layout, Module

Genomes = tuple[Genome, ...]


class Brain(NamedTuple):
    layout: Layout
    genomes: Genomes
    goals: tuple[float, ...] = (UNASKED,) * len(DIALS)  # by dial


# Whatever can fly a headless ship: a brain, or the name of a scripted pilot.
Pilot = Brain | str


def script_number(name: str) -> int:
    if name not in SCRIPTS:
        raise unknown("scripted pilot", name, SCRIPTS)
    return SCRIPTS[name]


def output_nodes(module: Module) -> list[NodeSpec]:
    """Stick axes are linear, so that a weight is a gain; choices among outputs are sigmoid."""
    usual = SIGMOID if module.decoder == "directions" else LINEAR
    return [NodeSpec(name, LINEAR if name == "hold" else usual) for name in module.outputs]


def check_fit(genome: Genome, module: Module) -> None:
    if genome.inputs != module.inputs or genome.outputs != module.outputs:
        raise UserError(f"a genome's inputs or outputs are not those of its module, {module.name}")
