"""Training: lesson after lesson, with the champion's strength measured on the way."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import NamedTuple

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.fitness import score
from neatrumble_server.training.lessons import NO_COMPANY, SHORTEST_LESSON, Company, give_lesson
from neatrumble_server.training.rating import measure_strength
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

# A lesson grows with the bot's experience: finer differences take longer title matches to tell.
_LESSON_HOURS = (1.0, 4.0)
_LESSON_SHARE = 1 / 8


class Progress(NamedTuple):
    arena_hours: float  # in this run
    births: int
    fitness: float  # the champion's, in its title match
    strength: float  # its rating against the panel
    species: int
    nodes: int  # hidden ones in the champion
    links: int
    worst_against: str  # the pilot of the panel
    worst_ratio: float


def train(
    bot: Bot, arena_hours: float, executor: Executor, company: Company = NO_COMPANY
) -> Iterator[Progress]:
    """Evolve a bot in place, spending no more than the effort given.

    Stop at any yield: the bot is then whole, and training it on gives what one run would have.
    """
    start = bot.practised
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
            score(champion.tally, bot.brain_points),
            strength.rating,
            sum(len(set(scored.population.species.tolist())) for scored in bot.populations),
            sum(len(genome.nodes) - genome.first_hidden for genome in champion.genomes),
            sum(int(genome.links["enabled"].sum()) for genome in champion.genomes),
            strength.worst_against,
            strength.worst_ratio,
        )
