"""Title matches: nobody is crowned on the episodes that made it a favourite."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.archive import ArchiveEntry, filed
from neatrumble_server.bots.bot import MAX_PAST_CHAMPIONS, Bot
from neatrumble_server.bots.fitness import score
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.crossover import cross
from neatrumble_server.training.evaluator import Evaluator, Genomes

CONTENDERS = 4
LEAST_ARENAS = 6
_MARGIN, _SETTLED_MARGIN = 1.0, 3.0  # in standard errors
_HEIR = 2  # its place among the contenders


def leaders(bot: Bot) -> tuple[Genomes, Genomes]:
    """The fittest members, and the average of the fittest.

    Each leader is good partly by luck, and their mutations cancel out in the average.
    """
    fittest, averages = [], []
    for scored, points in zip(bot.populations, bot.points, strict=True):
        ranking = scored.ranking(points)
        leading = ranking[: max(len(ranking) // 3, 1)]
        first, *others = (scored.population.genomes[slot] for slot in leading)
        fittest.append(first)
        averages.append(cross(first, others, True, 0))
    return tuple(fittest), tuple(averages)


def _average(*brains: Genomes) -> Genomes:
    """It has the first brain's structure."""
    return tuple(cross(first, others, True, 0) for first, *others in zip(*brains, strict=True))


def crown(bot: Bot, champion: ArchiveEntry) -> None:
    bot.archive = filed(bot.archive, champion) if bot.recipe.archive else (champion,)


def hold_title_match(
    bot: Bot, evaluator: Evaluator, arenas: int, trail: Sequence[Genomes], *, settled: bool
) -> ArchiveEntry:
    """The champion meets the fittest members, the average of the leaders along `trail`, and its
    heir: itself with its weights moved a third of the way to that average.

    Gains are soon too small for one match to prove, so the heir needs no margin. It takes little
    risk, and a line of heirs averages out the luck of many lessons. The others may differ in
    structure, and a lost link seldom comes back, so a `settled` bot asks real proof of them.
    """
    fittest, latest = leaders(bot)
    average = _average(latest, *trail)
    contenders = [fittest, average]
    if reigning := bot.best_entry():
        contenders += [_average(reigning.genomes, reigning.genomes, average), reigning.genomes]
    tallies = evaluator.test(bot, contenders, arenas)
    means, _ = _scores(bot, tallies)
    winner = int(means.argmax())
    if reigning:
        winner = clear_winner(bot, tallies, _SETTLED_MARGIN if settled else _MARGIN)
        if winner > _HEIR and means[_HEIR] > means[winner]:
            winner = _HEIR
    champion = ArchiveEntry(contenders[winner], tallies[winner].sum(0), bot.rewards)
    crown(bot, champion)
    if reigning is None or champion.genomes is not reigning.genomes:
        bot.past_champions = (*bot.past_champions, champion.genomes)[-MAX_PAST_CHAMPIONS:]
    return champion


def _scores(bot: Bot, tallies: Floats) -> tuple[Floats, Floats]:
    """Each brain's fitness over its arenas, and the standard error of that."""
    points = bot.brain_points
    scores = np.array([[score(tally, points) for tally in arenas] for arenas in tallies])
    return scores.mean(1), scores.std(1, ddof=1) / np.sqrt(scores.shape[1])


def clear_winner(bot: Bot, tallies: Floats, margin: float) -> int:
    """The last brain holds the title, and keeps it unless beaten by so many standard errors."""
    means, errors = _scores(bot, tallies)
    best = int(means.argmax())
    clear = means[best] - means[-1] > margin * np.hypot(errors[best], errors[-1])
    return best if clear else len(means) - 1
