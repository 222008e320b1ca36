"""Title matches: nobody is crowned on the episodes that made it a favourite."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.archive import Specimen, filed
from neatrumble_server.bots.bot import MAX_ELDERS, Bot
from neatrumble_server.bots.fitness import score, weights
from neatrumble_server.neat.crossover import cross
from neatrumble_server.training.drill import Drill, Genomes

CONTENDERS = 3


def leaders(bot: Bot) -> tuple[Genomes, Genomes]:
    """The fittest members, and the average of the fittest.

    Each leader is good partly by luck, and their mutations cancel out in the average.
    """
    fittest, averages = [], []
    for stable, points in zip(bot.stables, bot.points, strict=True):
        ranking = stable.ranking(points)
        leading = ranking[: max(len(ranking) // 3, 1)]
        first, *others = (stable.population.genomes[slot] for slot in leading)
        fittest.append(first)
        averages.append(cross(first, others, True, 0))
    return tuple(fittest), tuple(averages)


def crown(bot: Bot, champion: Specimen) -> None:
    bot.archive = filed(bot.archive, champion) if bot.recipe.archive else (champion,)


def hold_title_match(bot: Bot, drill: Drill, arenas: int, trail: Sequence[Genomes]) -> Specimen:
    """The champion meets the fittest members, and the average of the leaders along `trail`."""
    fittest, average = leaders(bot)
    averages = zip(average, *trail, strict=True)
    contenders = [fittest, tuple(cross(last, earlier, True, 0) for last, *earlier in averages)]
    reigning = bot.answer()
    contenders += [reigning.genomes] if reigning else []
    tallies = drill.test(bot, contenders, arenas).sum(1)
    points = weights(bot.rewards, bot.recipe)
    winner = int(np.argmax([score(tally, points) for tally in tallies]))
    champion = Specimen(contenders[winner], tallies[winner], bot.rewards)
    crown(bot, champion)
    if reigning is None or champion.genomes is not reigning.genomes:
        bot.elders = (*bot.elders, champion.genomes)[-MAX_ELDERS:]
    return champion
