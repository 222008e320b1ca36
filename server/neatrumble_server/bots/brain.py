"""A brain: one genome for each module of a layout, its tactics, and what its dials ask."""

from typing import NamedTuple

from neatrumble_server.arena.state import SCRIPTS
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.neat.genes import LINEAR, SIGMOID
from neatrumble_server.neat.genome import Genome, NodeSpec
from neatrumble_shared.dials import DIALS, UNASKED
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import Layout, Module
from neatrumble_shared.sensors import DIAL_SENSORS

Genomes = tuple[Genome, ...]


class Brain(NamedTuple):
    layout: Layout
    genomes: Genomes
    goals: tuple[float, ...] = (UNASKED,) * len(DIALS)  # by dial
    tactics: Genome = NO_TACTICS

    @property
    def pushing(self) -> list[str]:
        """The dials that act through its urges. Networks of format 2 sense and obey their own."""
        asked = [dial.name for dial, goal in zip(DIALS, self.goals, strict=True) if goal >= 0]
        return [] if asked and senses_dials(self.layout) else asked

    @property
    def has_urges(self) -> bool:
        return bool(len(self.tactics.links) or self.pushing)

    @property
    def digests(self) -> list[str]:
        genomes = (*self.genomes, self.tactics) if len(self.tactics.links) else self.genomes
        return [genome.digest for genome in genomes]


# Whatever can fly a headless ship: a brain, or the name of a scripted pilot.
Pilot = Brain | str


def senses_dials(layout: Layout) -> bool:
    return not all(set(DIAL_SENSORS).isdisjoint(module.sensors) for module in layout.modules)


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
