"""Whom a bot practises against, and where: a league, or a fixed line-up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Pilot
from neatrumble_server.bots.recipes import PAST_SELF
from neatrumble_server.bots.strength import rating_of
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.training.environments import Environment
from neatrumble_shared.rules import SCRIPTED_PILOTS

# An opponent that is always beaten is still met now and then, so that it is not forgotten.
_LEAST_WEIGHT = 0.04
_HARDEST = 0.55  # a greater share counts as this, or the hardest opponent would crowd out the rest
_GHOST_SHARE = 0.5


class Company(NamedTuple):
    """Whom a bot meets, besides those that its recipe names, and where."""

    against: Sequence[Pilot] = ()  # in place of those
    ghosts: Sequence[Brain] = ()
    environments: Sequence[Environment] = ()  # besides the open free-for-all


NO_COMPANY = Company()


class Opponents:
    """The league is the scripted pilots, the bot itself and its hall of fame.

    Each is drawn by the square of the bot's share of the losses against it, as in prioritised
    fictitious self-play. In a line-up, the named opponents take the seats in turn.

    `own_share` of the seats go to the bot with its tactics, as it is met in a game. Against
    its bare skills, tactics would rely on what those do, such as driving it off the hill. Those
    seats follow no advice, or tactics would evolve to prey on a bad rule, which is then dropped.
    """

    def __init__(self, bot: Bot, company: Company, own_share: float = 0.0) -> None:
        schooling, own = bot.recipe.schooling, rating_of(bot.match_ups)
        seats = schooling.seats - schooling.learners
        selves: list[tuple[Pilot, float]] = [
            (brain, rating / (rating + own)) for brain, rating in bot.hall_of_fame
        ]
        if bot.skills or bot.archive:
            tactics = bot.unadvised().champion.tactics if own_share else NO_TACTICS
            selves.append((Brain(bot.recipe.layout, bot.champion.genomes, tactics=tactics), 0.5))
        self.sides: list[list[Pilot]] = []
        if named := company.against or schooling.opponents:
            past = [pilot for pilot, _ in selves] or ["hunter"]
            for turn in range(max(len(named), len(past))):
                seated = [named[(turn * seats + seat) % len(named)] for seat in range(seats)]
                self.sides.append([past[turn % len(past)] if p == PAST_SELF else p for p in seated])
            odds = np.ones(len(self.sides))
        else:
            scripts = [(name, _loss_share(bot, name)) for name in SCRIPTED_PILOTS]
            self.sides = [[pilot] * seats for pilot, _ in (*scripts, *selves)]
            shares = np.array([share for _, share in (*scripts, *selves)])
            odds = np.minimum(shares, _HARDEST) ** 2 + _LEAST_WEIGHT
            odds[len(scripts) :] /= max(len(selves), 1)  # together they count as one opponent
            odds *= (1 - own_share) / odds.sum()
            odds[-1] += own_share
        self._odds = odds / odds.sum()
        if ghosts := company.ghosts:
            self.sides += ([ghost] * seats for ghost in ghosts)
            haunted = np.full(len(ghosts), _GHOST_SHARE / len(ghosts))
            self._odds = np.append(self._odds * (1 - _GHOST_SHARE), haunted)

    def side(self, rng: np.random.Generator) -> list[Pilot]:
        return self.sides[rng.choice(len(self.sides), p=self._odds)]

    def mixed_side(self, rng: np.random.Generator) -> list[Pilot]:
        """Each seat is drawn alone, so that one arena is much as hard as the next."""
        drawn = rng.choice(len(self.sides), len(self.sides[0]), p=self._odds)
        return [self.sides[side][seat] for seat, side in enumerate(drawn.tolist())]


def _loss_share(bot: Bot, pilot: str) -> float:
    return 1 / (1 + bot.match_ups[pilot].ratio) if pilot in bot.match_ups else 0.5
