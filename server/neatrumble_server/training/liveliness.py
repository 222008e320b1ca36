"""Keeping the game a fight. Left alone, strong skills settle into a stand-off with their own kind.

So PPO has a constraint: ten copies must make so many kills. Boldness is its Lagrange multiplier,
set by a PI controller (Stooke et al., 2020). It costs strength, so there is just enough.
"""

import math
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from neatrumble_server.arena.tally import KILL, SECONDS
from neatrumble_server.bots.archive import nearest
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.skills import LEAST_BOLDNESS, MOST_BOLDNESS, Boldness, Skills
from neatrumble_server.bots.tactics import NO_TACTICS, pruned
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.rollouts import Rollout, RolloutBatch
from neatrumble_shared.rewards import DEFAULT_REWARDS

_COPIES, _SECONDS = 10, 60.0
ARENA_COST = _COPIES * _SECONDS
_SHARE = 0.04  # of refinement
# The gains, on the logarithm of the shortfall: at once, and for each arena-hour that it lasts.
_PROPORTIONAL, _INTEGRAL = 2.5, 0.12
_MOST_SHORTFALL = 0.7
_SMOOTHING_HOURS = 4.0


def arenas_for(bot: Bot, ship_seconds: float) -> int:
    return int(ship_seconds * _SHARE / ARENA_COST) if bot.recipe.schooling.kills_a_minute else 0


def adjusted(bot: Bot, skills: Skills, executor: Executor, arenas: int, hours: float) -> Skills:
    """Watch the actors fight their copies, after so many hours of PPO, and set their boldness."""
    usual = nearest(bot.unadvised().archive, DEFAULT_REWARDS)  # other bots share these skills
    tactics = (
        pruned(usual.genomes[0], bot.taught)
        if usual and usual.rewards == DEFAULT_REWARDS
        else NO_TACTICS
    )
    pilots = [Brain(skills.layout, skills.actors, tactics=tactics)] * _COPIES
    seeds = [draw_seed(bot.rng) for _ in range(arenas)]
    batch = RolloutBatch(executor, [Rollout(pilots, _SECONDS, s, powerups="early") for s in seeds])
    bot.practised += batch.ship_seconds
    tally = np.sum([outcome.tallies for outcome in batch.outcomes()], axis=(0, 1))
    share = 60 * (tally[KILL] + 0.5) / tally[SECONDS] / bot.recipe.schooling.kills_a_minute
    shortfall = min(max(-math.log(share), -_MOST_SHORTFALL), _MOST_SHORTFALL)
    integral, proportional = skills.boldness
    proportional += (_PROPORTIONAL * shortfall - proportional) * hours / (hours + _SMOOTHING_HOURS)
    integral = min(max(integral + _INTEGRAL * shortfall * hours, LEAST_BOLDNESS), MOST_BOLDNESS)
    return replace(skills, boldness=Boldness(integral, proportional))
