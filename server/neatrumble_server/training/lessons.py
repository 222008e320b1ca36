"""A lesson: each learner in turn proposes better brains, and a title match crowns one.

One coordinator hands out tasks of a fixed size, and takes the outcomes in order. So the result does
not depend on the workers, and between two lessons the bot is the whole state of a run.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, Protocol

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes, Pilot
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.training import liveliness
from neatrumble_server.training.courses.retention import prepare_first_fight, retain_courses
from neatrumble_server.training.environments import Environment, senses_for
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.leaps import find_leap
from neatrumble_server.training.learners import evolution, refinement
from neatrumble_server.training.opponents import League, LineUp, OpponentPool
from neatrumble_server.training.titles import TitleRules, hold_title_match
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

SHORTEST_LESSON = 30  # in arenas
_LEAST_TITLE_ARENAS = 12
# After this a bot can fly and aim, so its champion is worth guarding.
_YOUTH_HOURS = 16
# Of a lesson, under payments of people's own choosing or among their ghosts.
_LEAP_SHARE = 0.4
_STAKES_AMONG_PEOPLE = 3.0
# A refined bot's heir is the average of about this last share of its life.
_HEIR_SHARE, _HEIR_STEPS = 0.08, (0.025, 0.5)
_TITLE_SHARE, _WATCHING_SHARE = 0.05, 0.035


class Learner(Protocol):
    def __call__(self, bot: Bot, evaluator: Evaluator, ship_seconds: float) -> list[Genomes]:
        """Spend up to so much effort on a bot. Return contenders, the most promising first."""


class Company(NamedTuple):
    """Whom a bot meets, besides those that its recipe names, and where."""

    against: Sequence[Pilot] = ()  # in place of those
    peers: Sequence[Brain] = ()  # other bots' champions
    ghosts: Sequence[Brain] = ()
    environments: Sequence[Environment] = ()  # besides the open free-for-all


NO_COMPANY = Company()


class LessonPlan(NamedTuple):
    opponents: OpponentPool
    leaping: float  # the effort spent on finding a leap
    stages: Sequence[tuple[Learner, float]]  # each with its effort
    watched: int  # arenas in which the first proposal fights its own copies
    title: TitleRules


def plan_lesson(bot: Bot, ship_seconds: float, company: Company) -> LessonPlan:
    schooling, share = bot.recipe.schooling, bot.recipe.refinement.share
    opponents: OpponentPool
    if named := company.against or schooling.opponents:
        opponents = LineUp(bot, named, schooling.seats - schooling.learners, company.ghosts)
    else:
        opponents = League(bot, company.peers, company.ghosts)
    title_effort = max(ship_seconds * _TITLE_SHARE, _LEAST_TITLE_ARENAS * schooling.arena_cost)
    watched = int(ship_seconds * _WATCHING_SHARE / liveliness.ARENA_COST) * liveliness.is_watched(
        bot
    )
    effort = ship_seconds - title_effort - watched * liveliness.ARENA_COST
    unusual = bot.payments != DEFAULT_REWARDS or (
        company.ghosts and not bot.habits.hold(bot.practised)
    )
    leaping = effort * _LEAP_SHARE if unusual and bot.actor_critics and bot.archive else 0.0
    effort, age = effort - leaping, bot.refined_hours
    stages: list[tuple[Learner, float]] = [
        (partial(refinement.refine, age=age), effort * share),
        (evolution.evolve, effort * (1 - share)),
    ]
    settled = bot.has_champion and bot.practised >= _YOUTH_HOURS * SHIP_SECONDS_PER_ARENA_HOUR
    if share == 0:
        title = TitleRules(title_effort, 1 / 3, 0.0, 3.0 if settled else 1.0, settled)
    else:
        step = ship_seconds / (_HEIR_SHARE * max(age, 1.0) * SHIP_SECONDS_PER_ARENA_HOUR)
        step = min(max(step, _HEIR_STEPS[0]), _HEIR_STEPS[1])
        young = not bot.has_champion or age < _YOUTH_HOURS
        title = TitleRules(title_effort, 1.0 if young else step, -1.5, 3.0, not young, not young)
    return LessonPlan(
        opponents, leaping, [stage for stage in stages if stage[1] > 0], watched, title
    )


def give_lesson(
    bot: Bot, executor: Executor, ship_seconds: float, company: Company = NO_COMPANY
) -> None:
    """Spend up to so much effort on a bot, and what it then takes to keep its courses."""
    make_ready(bot, senses_for(bot, company.environments))
    if bot.schooled_for and bot.schooled_for != bot.payments:
        bot.set_out_from_champion()
        if bot.refined_hours == 0:  # that champion is not yet fit to be an actor
            bot.actor_critics = ()
            make_ready(bot)
    bot.schooled_for = bot.payments
    if bot.courses:
        prepare_first_fight(bot)
    plan = plan_lesson(bot, ship_seconds, company)
    evaluator = Evaluator(executor, plan.opponents, company.environments)
    leap = find_leap(bot, evaluator, plan.leaping, _STAKES_AMONG_PEOPLE if company.ghosts else 1.0)
    bot.refine_from(leap.applied_to(bot.actors))
    former = bot.best_entry()
    proposals = [g for learner, effort in plan.stages for g in learner(bot, evaluator, effort)]
    lively = not (plan.watched and proposals) or liveliness.keep_lively(
        bot, evaluator, proposals[0], plan.watched, ship_seconds
    )
    champion = hold_title_match(bot, evaluator, proposals, plan.title, lively=lively, leap=leap)
    if former and champion.genomes is former.genomes:
        # Or the next lesson would find the same leap, and add it again.
        bot.refine_from(leap.reversed().applied_to(bot.actors))
    if bot.courses:
        champion = retain_courses(bot, champion, former)
    if bot.recipe.archive:
        # Members from before a leap would hold on to their places by luck, and fly the old way.
        bot.adopt(champion, wholly=bool(leap.steps))
    bot.lessons += 1
