"""Training: lesson after lesson, with the champion's strength measured on the way."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.description import sizes_of, species_of
from neatrumble_server.bots.fitness import score
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.training.environments import senses_for
from neatrumble_server.training.lessons import SHORTEST_LESSON, give_lesson
from neatrumble_server.training.opponents import NO_COMPANY, Company
from neatrumble_server.training.rating import measure_strength
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

# A lesson grows with the bot's experience, as it changes more slowly.
_LESSON_HOURS = (1.0, 4.0)
_LESSON_SHARE = 1 / 8


class Progress(NamedTuple):
    arena_hours: float  # in this run
    births: int
    fitness: float  # the champion's
    strength: float  # its rating against the panel
    species: int
    nodes: int  # hidden ones that evolution gave the champion: in its tactics, if it has skills
    links: int
    worst_against: str  # the pilot of the panel
    worst_ratio: float
    changed: bool  # whether the champion differs from that which the run began with
    mean_fitness: float  # of the members
    fitness_spread: float  # their standard deviation
    sizes: dict[str, int]  # of the species, by kind


def train(
    bot: Bot, arena_hours: float, executor: Executor, company: Company = NO_COMPANY
) -> Iterator[Progress]:
    """Evolve a bot in place, spending no more than the effort given.

    Stop at any yield: the bot is then whole, and training it on gives what one run would have.
    """
    make_ready(bot, senses_for(company.environments))  # which changes no flight
    start, first = bot.practised, bot.champion.digests
    end = start + arena_hours * SHIP_SECONDS_PER_ARENA_HOUR
    least, most = (hours * SHIP_SECONDS_PER_ARENA_HOUR for hours in _LESSON_HOURS)
    while end - bot.practised >= SHORTEST_LESSON * bot.recipe.schooling.arena_cost:
        effort = min(max(bot.practised * _LESSON_SHARE, least), most)
        effort = max(effort, 2 * SHORTEST_LESSON * bot.recipe.schooling.arena_cost)
        left = end - bot.practised
        effort = left if left < 1.5 * effort else effort
        give_lesson(bot, executor, effort, company)
        strength = measure_strength(bot, executor, effort)
        champion = bot.best_entry()
        assert champion is not None
        yield Progress(
            (bot.practised - start) / SHIP_SECONDS_PER_ARENA_HOUR,
            bot.births,
            score(champion.tally, bot.populations[0].scoring.points),
            strength.rating,
            sum(len(set(scored.population.species.tolist())) for scored in bot.populations),
            sum(len(genome.nodes) - genome.first_hidden for genome in champion.genomes),
            sum(int(genome.links["enabled"].sum()) for genome in champion.genomes),
            strength.worst_against,
            strength.worst_ratio,
            bot.champion.digests != first,
            float(np.nanmean(fitness := bot.populations[0].fitness())),
            float(np.nanstd(fitness)),
            sizes_of(species_of(bot).values()),
        )
