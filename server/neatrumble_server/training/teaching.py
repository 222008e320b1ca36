"""Teaching by showing. A ghost becomes a new bot's skills, or an old bot's tactics."""

from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.ghost import Ghost, fit_ghost
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.match import trial
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.skills import Skills
from neatrumble_server.bots.strength import rating_of
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.duels import duel
from neatrumble_server.training.imitation import imitation, likeness, with_genes
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import LEAST_SECONDS_IN_SIGHT

# A good bot takes on as much of each habit as leaves it this duel ratio against its former self.
_LEAST_RATIO, _DUEL_MINUTES = 0.7, 9
_SHARES = (1.0, 0.5, 0.25)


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
    bot = bot.copy() if bot else blank_bot("new", *PRESETS["default"], seed)
    if bot.archive:
        return _given_tactics(bot, ghost, np.random.default_rng(seed))
    layout, genomes, *_ = ghost.brain
    bot.set_skills(Skills(layout, genomes, habits=genomes), trial(ghost.brain, bot.recipe, seed))
    return Pupil(bot, ghost.likeness, ghost.reaction)


def _given_tactics(bot: Bot, ghost: Ghost, rng: np.random.Generator) -> Pupil:
    hand_over(bot)
    former, is_good = bot.champion, rating_of(bot.match_ups) > 1

    def is_harmless(genes: Genome) -> bool:
        taught = with_genes(bot.champion, genes)
        return duel([taught], [former], _DUEL_MINUTES, draw_seed(rng)).ratio >= _LEAST_RATIO

    for genes in imitation(former, ghost.brain, rng).values():
        parts = (weighted_sum([genes], [share]) for share in _SHARES)
        if part := next((part for part in parts if not is_good or is_harmless(part)), None):
            bot.instil(part)
    return Pupil(bot, likeness(bot.champion, ghost.brain, draw_seed(rng)), ghost.reaction)
