"""Making bots: from random genomes, from given ones, or as copies of a saved bot."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import check_fit, output_nodes
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.neat.founders import random_genomes
from neatrumble_server.neat.genes import MAX_LINKS
from neatrumble_server.neat.genome import BIAS, Genome
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.sensors import SENSORS

_ROOM_FOR_LINKS = 48
_STARS = (
    *("Vega", "Rigel", "Altair", "Sirius", "Deneb", "Mizar", "Spica", "Castor"),
    *("Pollux", "Antares", "Capella", "Procyon", "Algol", "Mira", "Alcor", "Hadar"),
)


def in_line(source: str, output: str) -> bool:
    """Whether a first generation has this link. Mutation can add any other.

    The world looks the same in a mirror, so at first what lies to the side feeds only sideways
    outputs, and the rest feeds only the others. Weapons at first attend to the nearest ship alone.
    """
    if source == BIAS:
        return not output.endswith(("shoot.x", "shoot.y"))  # or it would fire at nothing
    if not output.endswith((".x", ".y", "mine")):
        return True
    if not output.startswith("move") and not source.startswith("ship1."):
        return False
    if source == "ship1.seen" or (source in SENSORS and SENSORS[source].feature.twin):
        return True
    return (source in SENSORS and SENSORS[source].feature.sideways) == output.endswith(".y")


def _first_link(source: str, output: str) -> bool:
    """A mine outlasts an episode, so random genomes would take to mines, and not see the cost."""
    return in_line(source, output) and not output.endswith("mine")


def blank_bot(name: str, recipe: Recipe, rewards: Mapping[str, float], seed: int) -> Bot:
    rng = np.random.default_rng([seed, 1])
    size, spread = recipe.breeding.size, recipe.first_weights
    linked = _first_link if recipe.first_links == "aligned" else lambda source, output: True
    founders = [
        random_genomes(module.inputs, output_nodes(module), size, spread, rng, linked)
        for module in recipe.layout.modules
    ]
    return found_bot(name, recipe, rewards, seed, founders)


def found_bot(
    name: str,
    recipe: Recipe,
    rewards: Mapping[str, float],
    seed: int,
    founders: Sequence[Sequence[Genome]],
) -> Bot:
    """Make a bot whose populations, one for each module, are the given untried genomes."""
    recipe, populations = _with_room(recipe, founders), []
    for module, genomes in zip(recipe.layout.modules, founders, strict=True):
        for genome in genomes:
            check_fit(genome, module)
        populations.append(ScoredPopulation.untried(genomes, recipe.breeding))
    bot = Bot(name, recipe, populations, DEFAULT_REWARDS, np.random.default_rng(seed))
    bot.steer(rewards)
    return bot


def _with_room(recipe: Recipe, founders: Sequence[Sequence[Genome]]) -> Recipe:
    """A layout that starts with many links can still grow new ones."""
    mutation = recipe.breeding.mutation
    needed = min(max(len(genomes[0].links) for genomes in founders) + _ROOM_FOR_LINKS, MAX_LINKS)
    mutation = replace(mutation, link_limit=max(mutation.link_limit, needed))
    return replace(recipe, breeding=replace(recipe.breeding, mutation=mutation))


def clone_bot(bot: Bot, name: str, seed: int) -> Bot:
    """A copy with its own luck, so that it goes its own way from here."""
    clone = bot.copy()
    clone.name, clone.rng = name, np.random.default_rng(seed)
    return clone


def unused_name(taken: Iterable[str]) -> str:
    used = {name.casefold() for name in taken}
    names = (star if lap == 1 else f"{star}-{lap}" for lap in count(1) for star in _STARS)
    return next(name for name in names if name.casefold() not in used)
