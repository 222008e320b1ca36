"""Refinement: improving a bot's skills by PPO, under the default rewards.

Each round sends a few copies of the actors to the workers to learn apart, and averages them.
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.fitness import weights
from neatrumble_server.bots.growth import with_actors
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.bots.skills import Skills
from neatrumble_server.neat.crossover import mean_of, with_weights_of
from neatrumble_server.neat.genome import Genome
from neatrumble_server.rng import draw_seed
from neatrumble_server.training import liveliness
from neatrumble_server.training.anchor import anchors_of
from neatrumble_server.training.courses.course_task import CourseTask
from neatrumble_server.training.distillation import examples_of
from neatrumble_server.training.environments import draw_environment
from neatrumble_server.training.fights import ROLLOUT_SECONDS, Fights
from neatrumble_server.training.opponents import Company, Opponents
from neatrumble_server.training.ppo import PPO
from neatrumble_server.training.rollouts import Rollout
from neatrumble_shared.courses import Course
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

_ARENAS = 8  # that one copy flies in at once
_ROUND_SECONDS = 120.0  # of each of them, before the copies are averaged
# The rate falls as the root of the skills' hours beyond these, down to this share.
_RATE_HOURS, _LEAST_RATE = 8.0, 0.1
_MOST_AVERAGED_HOURS = 160.0
_POINTS = 10.0  # so many make a reward of 1, which keeps the critic's values near 1
_IDLE_BEACON = 0.25  # the share of arenas with one, so that the skills learn to ignore it


class _Job(NamedTuple):
    skills: Skills
    recipe: Recipe
    arenas: Sequence[Rollout]
    iterations: int
    courses: Sequence[Course]
    tactics: Genome  # with which it flies those
    seed: int


def refine(bot: Bot, executor: Executor, ship_seconds: float, company: Company) -> None:
    """Spend up to so much effort on the bot's skills."""
    settings, seats = bot.recipe.refinement, bot.recipe.schooling.seats
    watched = liveliness.arenas_for(bot, ship_seconds)
    ship_seconds -= watched * liveliness.ARENA_COST
    iterations = int(ship_seconds / (settings.children * seats * ROLLOUT_SECONDS))
    if (arenas := min(_ARENAS, math.isqrt(iterations))) == 0:
        return
    iterations //= arenas
    skills, opponents = with_actors(bot), Opponents(bot, company)
    before = skills.hours
    rounds = max(round(iterations * ROLLOUT_SECONDS / _ROUND_SECONDS), 1)
    for share in map(len, np.array_split(range(iterations), rounds)):
        jobs = [
            _Job(
                skills,
                bot.recipe,
                [_arena(bot, opponents, company) for _ in range(arenas)],
                share,
                bot.courses,
                bot.champion.tactics,
                draw_seed(bot.rng),
            )
            for _ in range(settings.children)
        ]
        copies = [future.result() for future in [executor.submit(_learn, job) for job in jobs]]
        effort = len(jobs) * arenas * share * ROLLOUT_SECONDS * seats
        skills = _averaged(skills, copies, effort / SHIP_SECONDS_PER_ARENA_HOUR, settings.averaging)
        bot.practised += effort
    if watched:
        skills = liveliness.adjusted(bot, skills, executor, watched, skills.hours - before)
    bot.set_skills(skills)


def _arena(bot: Bot, opponents: Opponents, company: Company) -> Rollout:
    scenario, sides = draw_environment(bot, company.environments, tactics=False)
    beacon = bot.rng.random() < _IDLE_BEACON
    seed = draw_seed(bot.rng)
    return Rollout(opponents.side(bot.rng), 0.0, seed, None, beacon, "early", scenario, sides)


def _learn(job: _Job) -> tuple[Genomes, Genomes]:
    """A worker's share. It returns the actors and the critics."""
    skills, recipe, rng = job.skills, job.recipe, np.random.default_rng(job.seed)
    boldness = sum(skills.boldness) if recipe.schooling.kills_a_minute else 0.0
    points = [
        weights(DEFAULT_REWARDS, recipe, m, boldness) / _POINTS for m in skills.layout.modules
    ]
    brain = skills.brain._replace(genomes=skills.actors)
    fights = Fights(brain, recipe.schooling.learners, job.arenas, points, rng)
    kept = []
    if job.courses:
        teacher = skills.course_genomes or skills.genomes
        courses = CourseTask(brain._replace(tactics=job.tactics), job.courses, rng)
        kept = examples_of(teacher, courses, len(job.courses))
    ppo = PPO(skills, recipe.refinement, fights, rng, kept, anchors_of(skills))
    slowing = max(math.sqrt(_RATE_HOURS / (_RATE_HOURS + skills.hours)), _LEAST_RATE)
    for _ in range(job.iterations):
        ppo.iterate(recipe.refinement.learning_rate * slowing)
    return ppo.actors, ppo.critics


def _averaged(
    skills: Skills, copies: Sequence[tuple[Genomes, Genomes]], hours: float, averaging: float
) -> Skills:
    actors, critics = (
        tuple(map(mean_of, zip(*networks, strict=True))) for networks in zip(*copies, strict=True)
    )
    step = hours / (hours + min(averaging * skills.hours, _MOST_AVERAGED_HOURS))
    pairs = zip(actors, skills.genomes, strict=True)
    genomes = tuple(with_weights_of(actor, before, 1 - step) for actor, before in pairs)
    return replace(
        skills, genomes=genomes, actors=actors, critics=critics, hours=skills.hours + hours
    )
