"""Title matches: nobody is crowned on the episodes that made it a favourite."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.fitness import score
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.crossover import with_weights_of
from neatrumble_server.training.evaluator import Evaluator, copies_in_crew
from neatrumble_server.training.leaps import NO_LEAP, Leap

# In standard errors: whoever does so much worse against any one opponent has forgotten it.
_FORGOTTEN = 3.0
# A champion is kept to spar against whenever a bot's practice has grown by this factor.
_PAST_SPACING = 1.5


class TitleRules(NamedTuple):
    ship_seconds: float
    heir_step: float  # how far the heir lies from the champion toward the first proposal
    heir_margin: float  # by how many standard errors the heir must beat the champion
    margin: float  # the same for the proposals
    must_fight: bool  # the title stays where it is, unless the proposals are lively
    rematch: bool = False  # a proposal must win twice


def hold_title_match(
    bot: Bot,
    evaluator: Evaluator,
    proposals: Sequence[Genomes],
    rules: TitleRules,
    *,
    lively: bool = True,
    leap: Leap = NO_LEAP,
) -> ArchiveEntry:
    """The proposals meet the champion and its heir, against each opponent in turn.

    Gains are soon too small for one match to prove, so the heir gets the benefit of the doubt. It
    takes little risk, and a line of heirs averages out the luck of many lessons. It also takes
    the whole of a leap that the actor has made.
    """
    reigning, contenders = bot.best_entry(), list(proposals) or [bot.champion.genomes]
    margins = [rules.margin] * len(contenders)
    if reigning and rules.heir_step == 1:
        margins[0] = rules.heir_margin
    elif reigning:
        pairs = zip(contenders[0], leap.applied_to(reigning.genomes), strict=True)
        contenders.append(
            tuple(with_weights_of(new, old, 1 - rules.heir_step) for new, old in pairs)
        )
        margins.append(rules.heir_margin)
    contenders += [reigning.genomes] if reigning else []
    everyone, schooling = evaluator.opponents.sides(), bot.recipe.schooling
    ships = len(contenders) * copies_in_crew(bot, len(contenders)) + len(everyone[0].pilots)
    arenas = max(int(rules.ship_seconds / (ships * schooling.episode_seconds)), 2)
    sides = [everyone[(bot.lessons * arenas + arena) % len(everyone)] for arena in range(arenas)]
    tallies = evaluator.compare(bot, contenders, sides)
    scores = _scores(bot, tallies)
    winner = int(scores.mean(1).argmax())
    if reigning and rules.must_fight and not lively:
        winner = len(contenders) - 1
    elif reigning:
        winner = _challenge(scores, margins, [side.name for side in sides])
        # Some mutant is bound to be lucky once, and would undo hundreds of lessons' fine tuning.
        if rules.rematch and winner < len(proposals):
            again = _scores(
                bot, evaluator.compare(bot, [contenders[winner], contenders[-1]], sides)
            )
            if _challenge(again, [rules.margin], [side.name for side in sides]) != 0:
                winner = len(contenders) - 1
    champion = ArchiveEntry(
        contenders[winner], tallies[winner].sum(0), bot.payments, bot.refined_hours
    )
    bot.crown(champion)
    if winner < len(proposals) and winner > 0:
        bot.refine_from(champion.genomes)
    if not bot.past_champions or _era(bot.lessons + 1) > _era(bot.lessons):
        bot.retire(champion.genomes)
    return champion


def _scores(bot: Bot, tallies: Floats) -> Floats:
    return np.array([[score(tally, bot.brain_points) for tally in row] for row in tallies])


def _era(lessons: int) -> int:
    return math.floor(math.log(lessons + 1, _PAST_SPACING))


def _challenge(scores: Floats, margins: Sequence[float], opponents: Sequence[str]) -> int:
    """The last row holds the title. Return the best that beats it by its margin, or else it."""
    leads = scores[:-1] - scores[-1]
    spread = math.sqrt(leads.var(1, ddof=1).mean()) + 1e-9
    passes = leads.mean(1) * math.sqrt(len(opponents)) / spread > margins
    for name in set(opponents):
        against = leads[:, np.array(opponents) == name]
        passes &= against.mean(1) * math.sqrt(against.shape[1]) / spread > -_FORGOTTEN
    return int(np.where(passes, leads.mean(1), -np.inf).argmax()) if passes.any() else len(leads)
