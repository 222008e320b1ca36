"""A squad's step in a cup, a lesson at a time. All five of its ships fly one bot."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from neatrumble_server.bots.advice import Advice, added
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.training.courses.trainer import train_on_courses
from neatrumble_server.training.environments import Environment
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.opponents import Company
from neatrumble_server.training.rating import measure_strength
from neatrumble_server.training.trainer import train
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.courses import Course
from neatrumble_shared.cups import Plan


class Task(NamedTuple):
    environment: Environment
    against: Sequence[Pilot] = ()
    course: Course | None = None  # in place of those


def prepared(bot: Bot, plan: Plan, trainer: str, seed: int) -> Bot:
    """A copy with the plan's sliders and advice. Its luck depends on the seed alone."""
    bot, withdrawn = clone_bot(bot, bot.name, seed), [*map(parse_rule, plan.withdrawn)]
    bot.steer(plan.rewards)
    bot.teachers = {**bot.teachers, **dict.fromkeys(plan.rewards, trainer)}
    advice = tuple(one for one in bot.advice if one.rule not in withdrawn)
    for text in plan.advice:
        advice = added(advice, Advice(parse_rule(text), trainer))
    bot.set_advice(advice)
    return bot


def lessons_in(plan: Plan) -> list[float]:
    """Each is short, so that workers serve the entrants in turn."""
    count = math.ceil(plan.arena_hours)
    return [plan.arena_hours / count] * count


def taught(bot: Bot, hours: float, task: Task) -> tuple[Bot, bool]:
    """Return it after one lesson, and whether it has passed the course."""
    bot, executor = bot.copy(), InlineExecutor()
    if task.course is None:
        list(train(bot, hours, executor, Company(task.against, (), [task.environment])))
        return bot, False
    *_, (bot, progress) = train_on_courses(bot, [task.course], hours)
    measure_strength(bot, executor, 0.0)
    return bot, progress.passed
