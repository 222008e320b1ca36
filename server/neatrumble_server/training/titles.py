"""Title matches: nobody is crowned on the episodes that made it a favourite."""

import numpy as np

from neatrumble_server.bots.archive import Specimen, best, filed, holder
from neatrumble_server.bots.bot import MAX_ELDERS, Bot
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.fitness import score, weights
from neatrumble_server.neat.crossover import cross
from neatrumble_server.neat.genome import Genome
from neatrumble_server.training.drill import Drill

CONTENDERS = 3


def _contenders(bot: Bot) -> list[tuple[Genome, ...]]:
    """The fittest members, the average of the fittest, and the champion that reigns."""
    fittest, averages = [], []
    for stable, points in zip(bot.stables, bot.points, strict=True):
        population = stable.population
        ranking = stable.ranking(points)
        leaders = ranking[: max(len(ranking) // 4, 2)]
        kin = [
            slot for slot in leaders if population.species[slot] == population.species[leaders[0]]
        ]
        first, *others = (population.genomes[slot] for slot in kin)
        fittest.append(first)
        # Each leader is good partly by luck, and their mutations cancel out in the average.
        averages.append(cross(first, others, True, 0))
    reigning = holder(bot.archive, bot.rewards) or best(
        bot.archive, weights(bot.rewards, bot.recipe)
    )
    return [tuple(fittest), tuple(averages), *([reigning.genomes] if reigning else [])]


def hold_title_match(bot: Bot, drill: Drill, arenas: int) -> Specimen:
    """Fly each contender in so many fresh arenas, in every learner's seat; crown the best."""
    learners = bot.recipe.schooling.learners
    contenders = _contenders(bot)
    crews = [[Brain(bot.recipe.layout, genomes)] * learners for genomes in contenders]
    sortie = drill.send(bot, crews, arenas)
    bot.practised += sortie.ship_seconds
    by_arena = np.array([outcome.tallies[:learners].sum(0) for outcome in sortie.outcomes()])
    tallies = by_arena.reshape(len(contenders), arenas, -1).sum(1)
    points = weights(bot.rewards, bot.recipe)
    winner = int(np.argmax([score(tally, points) for tally in tallies]))
    champion = Specimen(contenders[winner], tallies[winner], bot.rewards)
    bot.archive = filed(bot.archive, champion) if bot.recipe.archive else (champion,)
    if winner < CONTENDERS - 1:
        bot.elders = (*bot.elders, champion.genomes)[-MAX_ELDERS:]
    return champion
