"""Training: lesson after lesson, with the champion's strength measured on the way."""

from collections.abc import Iterator
from typing import NamedTuple

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.fitness import score
from neatrumble_server.training.duels import duel
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.lessons import SHORTEST_LESSON, give_lesson
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

# A lesson grows with the bot's experience: finer differences take longer title matches to tell.
_LESSON_HOURS = (1.0, 4.0)
_LESSON_SHARE = 1 / 8
# The duels that report strength add this share to the work. Nothing is learned from them.
_MEASURING_SHARE = 0.03


class Progress(NamedTuple):
    arena_hours: float  # in this run
    births: int
    fitness: float  # the champion's, in its title match
    strength: float  # its duel ratio against ace
    species: int
    nodes: int  # hidden ones in the champion
    links: int


def measure_strength(bot: Bot, evaluator: Evaluator, minutes: float) -> float:
    bot.strength = duel([bot.champion], ["ace"], minutes, bot.lessons, evaluator.executor).ratio
    return bot.strength


def train(bot: Bot, arena_hours: float, evaluator: Evaluator) -> Iterator[Progress]:
    """Evolve a bot in place, spending no more than the effort given.

    Stop at any yield: the bot is then whole, and training it on gives what one run would have.
    """
    start = bot.practised
    end = start + arena_hours * SHIP_SECONDS_PER_ARENA_HOUR
    least, most = (hours * SHIP_SECONDS_PER_ARENA_HOUR for hours in _LESSON_HOURS)
    while end - bot.practised >= SHORTEST_LESSON * evaluator.arena_cost(bot):
        effort = min(max(bot.practised * _LESSON_SHARE, least), most)
        effort = max(effort, 2 * SHORTEST_LESSON * evaluator.arena_cost(bot))
        left = end - bot.practised
        effort = left if left < 1.5 * effort else effort
        give_lesson(bot, evaluator, effort)
        champion = bot.best_entry()
        assert champion is not None
        yield Progress(
            (bot.practised - start) / SHIP_SECONDS_PER_ARENA_HOUR,
            bot.births,
            score(champion.tally, bot.brain_points),
            measure_strength(bot, evaluator, max(effort * _MEASURING_SHARE / 600, 2)),
            sum(len(set(scored.population.species.tolist())) for scored in bot.populations),
            sum(len(genome.nodes) - genome.first_hidden for genome in champion.genomes),
            sum(int(genome.links["enabled"].sum()) for genome in champion.genomes),
        )
