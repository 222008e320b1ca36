"""Practice beside the live game: a worker gives a copy of a bot one lesson, and the live bot
then takes in the survivors one at a time.

    assignment = assign(bot, recordings)       # quick, on the game's thread
    report = practise(assignment)              # slow, in a worker
    for _ in absorb(bot, assignment, report):  # a few steps in each tick
        ...
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.ghost import Recording, fit_ghost
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.compiled import Floats
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson
from neatrumble_server.training.titles import crown
from neatrumble_server.training.trainer import measure_strength
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

LESSON_ARENA_HOURS = 1.0
_MAX_GHOSTS = 4
# Under the usual rewards it pays to trade lives with a ghost, which punishes no habit.
STAKES_AMONG_PEOPLE = 6.0
_STRENGTH_MINUTES = 4.0
# How far one short duel moves the strength on show.
_STRENGTH_STEP = 0.4


class Assignment(NamedTuple):
    bot: Bot  # a copy
    samples: list[Floats]  # of people's play, for ghosts
    arena_hours: float


def assign(
    bot: Bot, recordings: Iterable[Recording] = (), arena_hours: float = LESSON_ARENA_HOURS
) -> Assignment:
    pupil = bot.copy()
    pupil.rng = np.random.default_rng(draw_seed(bot.rng))
    people = list(recordings)
    pupil.stakes = STAKES_AMONG_PEOPLE if people else 1.0
    chosen = pupil.rng.permutation(len(people))[:_MAX_GHOSTS].tolist()
    return Assignment(pupil, [people[index].samples() for index in chosen], arena_hours)


def practise(assignment: Assignment) -> Bot:
    """Return the copy as it is after the lesson."""
    pupil = assignment.bot.copy()
    ghosts = [ghost for ghost in map(fit_ghost, assignment.samples) if ghost is not None]
    evaluator = Evaluator(InlineExecutor(), ghosts=ghosts)
    give_lesson(pupil, evaluator, assignment.arena_hours * SHIP_SECONDS_PER_ARENA_HOUR)
    before, now = pupil.strength, measure_strength(pupil, evaluator, _STRENGTH_MINUTES)
    if before is not None and assignment.bot.schooled_for == pupil.rewards:
        pupil.strength = before + (now - before) * _STRENGTH_STEP
    return pupil


def absorb(bot: Bot, assignment: Assignment, report: Bot) -> Iterator[None]:
    """Bring a lesson home, pausing after each child. The bot is whole at every pause."""
    sent, champion = assignment.bot, report.archive[-1]
    crown(bot, champion)
    bot.past_champions, bot.schooled_for, bot.strength = (
        report.past_champions,
        report.schooled_for,
        report.strength,
    )
    bot.lessons += 1
    bot.practised += report.practised - sent.practised
    bot.births += report.births - sent.births
    # The children were bred for the sliders as they stood, and would displace those that obey.
    if champion.rewards != bot.rewards:
        return
    for module, schooled in enumerate(report.populations):
        yield from _take_children(bot, module, sent.populations[module], schooled)


def _take_children(
    bot: Bot, module: int, sent: ScoredPopulation, schooled: ScoredPopulation
) -> Iterator[None]:
    """The best come first, each in the place of a member that the lesson dropped."""
    scored, rewards, points = bot.populations[module], bot.rewards, bot.points[module]
    dropped = set(sent.population.ids) - set(schooled.population.ids)
    for slot in schooled.ranking(points):
        member, tally = schooled.population.ids[slot], schooled.practice[slot]
        if bot.rewards != rewards:
            return
        if member >= sent.population.next_id:
            spared = scored.spared(scored.fitness(points))
            for home in reversed(scored.ranking(points)):
                if scored.population.ids[home] in dropped and home not in spared:
                    scored.put(home, schooled.population.genomes[slot], tally)
                    yield
                    break
        elif (kept := scored.slot_of(member)) is not None:
            scored.practice[kept] = tally
