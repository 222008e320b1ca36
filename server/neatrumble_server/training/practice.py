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

from neatrumble_server.arena.tally import COMPANY, PRAISE
from neatrumble_server.bots.archive import filed
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.ghost import Recording, fit_ghost
from neatrumble_server.bots.stable import Stable
from neatrumble_server.compiled import Floats
from neatrumble_server.dice import draw_seed
from neatrumble_server.training.course import measure_strength
from neatrumble_server.training.drill import Drill
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

LESSON_ARENA_HOURS = 1.0
_MAX_GHOSTS = 4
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
    chosen = pupil.rng.permutation(len(people))[:_MAX_GHOSTS].tolist()
    return Assignment(pupil, [people[index].samples() for index in chosen], arena_hours)


def practise(assignment: Assignment) -> Bot:
    """Return the copy as it is after the lesson."""
    pupil = assignment.bot.copy()
    ghosts = [ghost for ghost in map(fit_ghost, assignment.samples) if ghost is not None]
    drill = Drill(InlineExecutor(), ghosts=ghosts)
    give_lesson(pupil, drill, assignment.arena_hours * SHIP_SECONDS_PER_ARENA_HOUR)
    before, now = pupil.strength, measure_strength(pupil, drill, _STRENGTH_MINUTES)
    if before is not None and assignment.bot.schooled_for == pupil.rewards:
        pupil.strength = before + (now - before) * _STRENGTH_STEP
    return pupil


def absorb(bot: Bot, assignment: Assignment, report: Bot) -> Iterator[None]:
    """Bring a lesson home, pausing after each child. The bot is whole at every pause."""
    sent = assignment.bot
    bot.archive = filed(bot.archive, report.archive[-1]) if bot.recipe.archive else report.archive
    bot.elders, bot.schooled_for, bot.strength = report.elders, report.schooled_for, report.strength
    bot.lessons += 1
    bot.practised += report.practised - sent.practised
    bot.births += report.births - sent.births
    for module, stable in enumerate(bot.stables):
        yield from _absorb_stable(bot, module, stable, sent.stables[module], report.stables[module])


def _absorb_stable(
    bot: Bot, module: int, stable: Stable, sent: Stable, schooled: Stable
) -> Iterator[None]:
    points = bot.points[module]
    # Practice dropped these, but one that has done well against a person keeps its place.
    dropped = set(sent.population.ids) - set(schooled.population.ids)
    ranking = stable.ranking(points)
    proven = {
        stable.population.ids[slot]
        for slot in ranking[: len(ranking) // 4]
        if stable.live[slot, COMPANY] > 0 or stable.live[slot, PRAISE] > 0
    }
    leaving = [stable.population.ids[slot] for slot in ranking]
    leaving = [member for member in leaving if member in dropped - proven]
    for slot in schooled.ranking(points):
        member, tally = schooled.population.ids[slot], schooled.practice[slot]
        if member < sent.population.next_id:
            if (home := stable.slot_of(member)) is not None:
                stable.practice[home] = tally
            continue
        while leaving:
            leaver = leaving.pop()
            if leaver not in stable.engaged and (home := stable.slot_of(leaver)) is not None:
                stable.put(home, schooled.population.genomes[slot], tally)
                yield
                break
