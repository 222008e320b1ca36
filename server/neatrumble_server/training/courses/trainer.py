"""Training on courses in turn, each until it is passed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.learner import CourseLearner
from neatrumble_shared.courses import Course

_REPORT_HOURS = 0.5


class CourseProgress(NamedTuple):
    course: str
    arena_hours: float  # in this run
    births: int
    success: float  # the champion's, in its trial
    passed: bool
    fitness: float  # the members' mean
    species: int
    nodes: int  # hidden ones in the champion
    links: int
    fitness_spread: float
    sizes: dict[str, int]  # of the species, which here go by genes, from the largest


def train_on_courses(
    bot: Bot, courses: Sequence[Course], arena_hours: float
) -> Iterator[tuple[Bot, CourseProgress]]:
    """Yield the bot as it now is. Stop when all are passed, or about when the effort is spent."""
    spent = 0.0
    for course in courses:
        learner, done = CourseLearner(bot, course, draw_seed(bot.rng)), False
        while not done:
            due = min(learner.arena_hours + _REPORT_HOURS, arena_hours - spent)
            learner.rush()
            while not learner.passed and learner.arena_hours < due:
                learner.rush()
            bot, hours = learner.result(), spent + learner.arena_hours
            done = learner.passed or hours >= arena_hours
            yield bot, _progress(bot, learner, hours)
        spent += learner.arena_hours
        if not learner.passed:
            return


def _progress(bot: Bot, learner: CourseLearner, hours: float) -> CourseProgress:
    ranking, genomes = learner.ranking(), bot.champion_genomes
    return CourseProgress(
        learner.course.name,
        hours,
        bot.births,
        learner.success,
        learner.passed,
        float(np.nanmean(ranking.fitness)),
        len(set(ranking.species.tolist())),
        sum(len(genome.nodes) - genome.first_hidden for genome in genomes),
        sum(int(genome.links["enabled"].sum()) for genome in genomes),
        float(np.nanstd(ranking.fitness)),
        {
            str(n): size
            for n, size in enumerate(sorted(Counter(ranking.species.tolist()).values())[::-1], 1)
        },
    )
