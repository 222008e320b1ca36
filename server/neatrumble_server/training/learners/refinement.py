"""Refinement: children made by policy gradients, whose learning is inherited.

Each round sends out a few copies of the bot's actor, which learn apart and in parallel. Their
average, which is NEAT's averaging crossover, is the parent of the next round.
"""

import math
from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.bot import ActorCritic, Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.fitness import decision_rewards
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.crossover import cross
from neatrumble_server.neat.widening import with_silent_genes_of
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.examples import Repertoire
from neatrumble_server.training.environments import draw_environment
from neatrumble_server.training.evaluator import Evaluator, wants_powerups
from neatrumble_server.training.exploration import UPDATE_SECONDS, Exploration, Explored, explore
from neatrumble_server.training.goals import GoalMix
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

_ARENAS = 8  # that one child flies in at once
_CHILD_SECONDS = 120.0  # of each of them, before the children are averaged
# The rate falls as the root of a bot's hours beyond these, down to this share.
_RATE_HOURS, _LEAST_RATE = 8.0, 0.1
_PRESENT_GOALS = 0.4


def refine(bot: Bot, evaluator: Evaluator, ship_seconds: float, *, age: float) -> list[Genomes]:
    """The older the bot, in arena-hours, the smaller its steps."""
    settings, seats = bot.recipe.refinement, bot.recipe.schooling.seats
    updates = int(ship_seconds / (settings.children * seats * UPDATE_SECONDS))
    arenas = min(_ARENAS, math.isqrt(updates))
    if arenas == 0:
        return []
    updates //= arenas
    rounds = max(round(updates * UPDATE_SECONDS / _CHILD_SECONDS), 1)
    slowing = max(math.sqrt(_RATE_HOURS / (_RATE_HOURS + age)), _LEAST_RATE)
    _inherit_structure(bot)
    children: list[Explored] = []
    for share in np.array_split(range(updates), rounds):
        children = _round(bot, evaluator, arenas, len(share), settings.learning_rate * slowing)
    bot.take_in([tuple(networks.actor for networks in child.networks) for child in children])
    return [bot.actors]


def _inherit_structure(bot: Bot) -> None:
    """The actor takes the nodes and links that mutation has given the fittest member."""
    bot.actor_critics = tuple(
        ActorCritic(with_silent_genes_of(actor, fittest), critic)
        for fittest, (actor, critic) in zip(bot.fittest(), bot.actor_critics, strict=True)
    )


def _round(
    bot: Bot, evaluator: Evaluator, arenas: int, updates: int, rate: float
) -> list[Explored]:
    settings, pool = bot.recipe.refinement, evaluator.opponents
    learners = bot.recipe.schooling.learners
    sides = [[pool.draw(bot.rng) for _ in range(arenas)] for _ in range(settings.children)]
    tasks = [
        Exploration(
            bot.recipe.layout,
            bot.actor_critics,
            _rewards(bot),
            settings,
            rate,
            learners,
            [side.pilots for side in drawn],
            _goals(bot),
            wants_powerups(bot),
            updates,
            draw_seed(bot.rng),
            bot.habits.genomes,
            bot.habits.hold(bot.practised),
            [draw_environment(bot, evaluator.environments, learners) for _ in drawn],
            Repertoire(bot.champion, bot.courses) if bot.courses else None,
        )
        for drawn in sides
    ]
    children = [job.result() for job in [evaluator.executor.submit(explore, t) for t in tasks]]
    for drawn, child in zip(sides, children, strict=True):
        for side, (lost, beaten) in zip(drawn, child.lost.tolist(), strict=True):
            pool.report(side, lost, beaten)
    bot.actor_critics = tuple(map(_average, zip(*(c.networks for c in children), strict=True)))
    effort = len(tasks) * arenas * updates * UPDATE_SECONDS * bot.recipe.schooling.seats
    bot.practised += effort
    bot.refined_hours += effort / SHIP_SECONDS_PER_ARENA_HOUR
    bot.births += len(children)
    return children


def _rewards(bot: Bot) -> list[Floats]:
    """By module, on a scale that keeps the critic's values near 1 wherever the sliders stand."""
    entry, scale = bot.best_entry(), 100 * max(0.1, *map(abs, bot.payments.values()))
    return [decision_rewards(p, entry.tally if entry else None) / scale for p in bot.points]


def _goals(bot: Bot) -> GoalMix:
    """A young bot learns to fight first, unless somebody turns its dials."""
    settings, goals = bot.recipe.refinement, bot.goals
    turned = bool((goals >= 0).any())
    ready = bot.has_dials and (
        turned or bot.practised >= settings.dials_from_hours * SHIP_SECONDS_PER_ARENA_HOUR
    )
    return GoalMix(goals, _PRESENT_GOALS * turned, settings.dial_share * ready)


def _average(children: Sequence[ActorCritic]) -> ActorCritic:
    return ActorCritic(
        *(cross(first, rest, True, 0) for first, *rest in zip(*children, strict=True))
    )
