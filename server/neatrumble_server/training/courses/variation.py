"""What a course needs a bot to sense, and which of its weights it may change."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.growth import gain_senses
from neatrumble_server.compiled import Bools, table
from neatrumble_server.neat.crossover import cross
from neatrumble_server.neat.genes import MAX_LINKS, Link, Node
from neatrumble_server.neat.genome import Genome, with_genes
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.rng import draw_seed
from neatrumble_shared.courses import Course
from neatrumble_shared.layouts import Module
from neatrumble_shared.sensors import DIAL_SENSORS, RANGE_SENSORS

_BEACON_SENSORS = ("beacon.dx", "beacon.dy", "beacon.seen", "beacon.near")
_NEVER_ON_A_COURSE = (*DIAL_SENSORS, "hill", "ally1", "owner")
_FOUNDERS_NUDGE = 0.35
_NUDGES = np.log([0.03, 0.4])
_WEIGHT_LIMIT = 8.0


def senses_of(course: Course) -> tuple[str, ...]:
    return (*_BEACON_SENSORS * bool(course.beacon), *RANGE_SENSORS * bool(course.walls))


def uses_weapons(course: Course) -> bool:
    return bool(course.opponents or course.asteroids or course.rewards.fire)


def has_fought(bot: Bot) -> bool:
    """Whether it has a way of fighting to lose."""
    has_machine = any(module.states for module in bot.recipe.layout.modules)
    return bool(bot.lessons or bot.refined_hours or bot.habits.genomes or has_machine)


def give_senses(bot: Bot, course: Course) -> None:
    """Even to a designed layout, which could not otherwise find the beacon."""

    def wanted(module: Module) -> tuple[str, ...]:
        return senses_of(course) * ("move" in module.controls)

    gain_senses(bot, wanted)


def ancestor_of(bot: Bot) -> Genomes:
    """Of a blank bot, the average of its members, whose weapons lean no way."""
    populations = [scored.population for scored in bot.populations]
    if bot.archive or bot.births >= len(populations[0]):
        return bot.champion.genomes
    return tuple(cross(each.genomes[0], each.genomes[1:], True, 0) for each in populations)


def without_steering(genome: Genome) -> Genome:
    """Links from what is never sensed on a course stay, since none would bring them back."""
    links = genome.copy_links()
    idle = _marked(genome.inputs, _NEVER_ON_A_COURSE, 1, len(genome.nodes))
    links["weight"][_outputs(genome, ("move",))[links["target"]] & ~idle[links["source"]]] = 0.0
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)


class Variation:
    """A small network varies all over, and grows. In one that fights, or is too large for
    mutation to improve, only the direct links from the course's senses to the stick vary.
    """

    def __init__(self, bot: Bot, course: Course) -> None:
        self._senses, self._weapons = senses_of(course), uses_weapons(course)
        self._guarded = has_fought(bot) or bool(bot.actor_critics)
        mutation = bot.breeding.mutation
        self._structure = replace(mutation, weights=0.0, link_limit=MAX_LINKS)
        # With no beacon a course is a fight, in which any weight may matter.
        self._usual = mutation if self._guarded and not course.beacon else None

    def founder(self, ancestor: Genome, rng: np.random.Generator) -> Genome:
        return self._varied(self._linked(ancestor), _FOUNDERS_NUDGE, rng)

    def child(self, parents: Sequence[Genome], rng: np.random.Generator) -> Genome:
        genome = cross(parents[0], parents[1:], True, draw_seed(rng))
        if not self._guarded:
            genome = mutate(genome, self._structure, draw_seed(rng))
        return self._varied(genome, np.exp(rng.uniform(*_NUDGES)), rng)

    def _linked(self, genome: Genome) -> Genome:
        """Mutation adds links too seldom to be waited for."""
        links = genome.links
        present = set(zip(links["source"].tolist(), links["target"].tolist(), strict=True))
        rows = [
            (0, 0.0, source, target, True)
            for source in np.flatnonzero(self._sensing(genome)).tolist()
            for target in np.flatnonzero(_outputs(genome, ("move",))).tolist()
            if (source, target) not in present
        ][: MAX_LINKS - len(links)]
        added = table(Link, len(rows))
        added[:] = np.array(rows, Link.dtype)
        return with_genes(genome, table(Node, 0), added)

    def _varied(self, genome: Genome, nudge: float, rng: np.random.Generator) -> Genome:
        if self._usual:
            return mutate(genome, self._usual, draw_seed(rng))
        links = genome.copy_links()
        sources, targets = links["source"], links["target"]
        if self._guarded:
            varies = self._sensing(genome)[sources] & _outputs(genome, ("move",))[targets]
        else:
            varies = ~_outputs(genome, () if self._weapons else ("shoot", "mine"))[targets]
        chosen = np.flatnonzero(varies)
        weights = links["weight"][chosen]
        steps = rng.normal(0, nudge, len(chosen)) * genome.nodes["plasticity"][targets[chosen]]
        limits = np.maximum(abs(weights), _WEIGHT_LIMIT)
        links["weight"][chosen] = np.clip(weights + steps, -limits, limits)
        return Genome(genome.inputs, genome.outputs, genome.nodes, links)

    def _sensing(self, genome: Genome) -> Bools:
        return _marked(genome.inputs, self._senses, 1, len(genome.nodes))


def _outputs(genome: Genome, controls: tuple[str, ...]) -> Bools:
    return _marked(genome.outputs, controls, genome.first_output, len(genome.nodes))


@lru_cache(maxsize=256)
def _marked(names: tuple[str, ...], wanted: tuple[str, ...], first: int, nodes: int) -> Bools:
    """By node: whether its name, or the part of that before a dot, is wanted."""
    marks = np.zeros(nodes, np.bool_)
    marks[first : first + len(names)] = [
        name in wanted or name.partition(".")[0] in wanted for name in names
    ]
    return marks
