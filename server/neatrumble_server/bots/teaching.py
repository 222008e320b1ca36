"""Teaching by showing: a new bot that flies like a ghost, or an old one pulled toward it."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.bots.factory import found_bot
from neatrumble_server.bots.from_machine import trial
from neatrumble_server.bots.ghost import Ghost, fit_ghost
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.habits import Habits
from neatrumble_server.bots.pulling import pulled
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.rng import draw_seed
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import LEAST_SECONDS_IN_SIGHT

# An old bot takes small steps. With new habits to make the most of, it learns as one of this age.
_AGE_WHEN_TAUGHT = 32.0


class Pupil(NamedTuple):
    bot: Bot
    likeness: float
    reaction: float


def teach(recording: bytes, bot: Bot | None, seed: int) -> Pupil:
    """Teach a copy of a bot, or with None a new one. `recording` is from `Recording.packed`."""
    ghost = fit_ghost(recording)
    if ghost is None:
        raise UserError(
            f"fly first: it takes at least {LEAST_SECONDS_IN_SIGHT} seconds with an enemy near, "
            "and two minutes are best"
        )
    return _newcomer(ghost, seed) if bot is None else _retaught(bot.copy(), ghost, seed)


def _newcomer(ghost: Ghost, seed: int) -> Pupil:
    recipe, rewards = PRESETS["default"]
    founders = [[genome] * recipe.breeding.size for genome in ghost.brain.genomes]
    bot = found_bot("new", replace(recipe, layout=ghost.brain.layout), rewards, seed, founders)
    make_ready(bot)
    _begin_from(bot, bot.fittest())
    return Pupil(bot, ghost.likeness, ghost.reaction)


def _retaught(bot: Bot, ghost: Ghost, seed: int) -> Pupil:
    refined = bool(bot.actor_critics)
    make_ready(bot)
    if refined:
        bot.refine_from(bot.champion.genomes)
    # One that has only now been given an actor learns from that, as its first lesson would.
    genomes = tuple(actor for actor, _ in bot.actor_critics) or bot.champion.genomes
    brain = Brain(bot.recipe.layout, genomes)
    brain, likeness = pulled(brain, ghost.brain, np.random.default_rng(seed))
    bot.refined_hours, bot.match_ups = min(bot.refined_hours, _AGE_WHEN_TAUGHT), {}
    _begin_from(bot, brain.genomes)
    return Pupil(bot, likeness, ghost.reaction)


def _begin_from(bot: Bot, genomes: Genomes) -> None:
    """No champion or member is left that could bring the old ways back."""
    tally = trial(Brain(bot.recipe.layout, genomes), bot.recipe, draw_seed(bot.rng))
    bot.archive = (ArchiveEntry(genomes, tally, bot.payments, bot.refined_hours),)
    bot.rated_champions = ()
    for scored in bot.populations:
        scored.live[:] = 0  # or those that people have tested would be spared
    bot.adopt(bot.archive[0], wholly=True)
    bot.refine_from(genomes)
    bot.schooled_for, bot.habits = bot.payments, Habits(genomes, bot.practised)
