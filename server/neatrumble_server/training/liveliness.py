"""Keeping the game a fight. Left alone, strong bots settle into a stand-off with their own kind.

So each lesson watches ten copies of a contender, and a feedback loop sets the bot's boldness: just
enough to keep them fighting, since boldness costs strength.
"""

import math

import numpy as np

from neatrumble_server.arena.tally import KILL, SECONDS
from neatrumble_server.bots.bot import LEAST_BOLDNESS, MOST_BOLDNESS, Boldness, Bot
from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.rollouts import Rollout, RolloutBatch
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

_COPIES, _SECONDS = 10, 60.0
ARENA_COST = _COPIES * _SECONDS
# Payments further than this from their defaults may well ask for a quiet game.
_USUAL = 0.1
# The gains, on the logarithm of the shortfall: at once, and for each arena-hour that it lasts.
_PROPORTIONAL, _INTEGRAL = 2.5, 0.12
_MOST_SHORTFALL = 0.7
_SMOOTHING_HOURS = 4.0
# A contender with less than this share of the kills that are wanted cannot take the title.
_DULL = 0.87


def is_watched(bot: Bot) -> bool:
    usual = all(
        abs(bot.payments[name] - value) <= _USUAL for name, value in DEFAULT_REWARDS.items()
    )
    return usual and bot.recipe.schooling.kills_a_minute > 0


def keep_lively(
    bot: Bot, evaluator: Evaluator, genomes: Genomes, arenas: int, lesson_effort: float
) -> bool:
    """Adjust the bot's boldness to how a brain fights its copies. Return whether it does enough."""
    pilots = [Brain(bot.recipe.layout, genomes)] * _COPIES
    rollouts = [
        Rollout(pilots, _SECONDS, draw_seed(bot.rng), powerups="early") for _ in range(arenas)
    ]
    batch = RolloutBatch(evaluator.executor, rollouts)
    bot.practised += batch.ship_seconds
    tally = np.sum([outcome.tallies for outcome in batch.outcomes()], axis=(0, 1))
    share = 60 * (tally[KILL] + 0.5) / tally[SECONDS] / bot.recipe.schooling.kills_a_minute
    shortfall = min(max(-math.log(share), -_MOST_SHORTFALL), _MOST_SHORTFALL)
    hours, (base, lately) = lesson_effort / SHIP_SECONDS_PER_ARENA_HOUR, bot.boldness
    lately += (_PROPORTIONAL * shortfall - lately) * hours / (hours + _SMOOTHING_HOURS)
    base = min(max(base + _INTEGRAL * shortfall * hours, LEAST_BOLDNESS), MOST_BOLDNESS)
    bot.boldness = Boldness(base, lately)
    bot.steer({})
    return bool(share >= _DULL)
