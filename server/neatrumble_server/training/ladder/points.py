"""From duels to ratings, by openskill's Bradley-Terry model.

Each lost ship is one game, so that a rating follows the duel ratio and does not stop rising once
a save wins every duel: 400 points are a ratio of 10, and 120 a ratio of 2.
"""

import math
import random
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from openskill.models import BradleyTerryFull

from neatrumble_server.training.duels import LOSSES_A_MINUTE, Duel

# At most: losses in one arena are not independent, and a bloody pairing must not outvote the rest.
_GAMES_A_MINUTE = 7
NEWCOMER_SIGMA = 300.0

_MODEL = BradleyTerryFull(
    beta=400 / math.log(10) / math.sqrt(2),
    tau=0.0,  # a save never changes
    gamma=lambda *_: 1.0,  # undamped, sigma is the estimate's standard error
)


class Points(NamedTuple):
    mu: float
    sigma: float


class Game(NamedTuple):
    winner: str
    loser: str


def games_of(a: str, b: str, result: Duel, scripted: Collection[str]) -> list[Game]:
    """Hiding is no win: a save loses a game for each ship short of two a minute that it beat."""
    quota = LOSSES_A_MINUTE * result.minutes
    a_won = result.b_lost + (0 if b in scripted else max(quota - result.a_lost, 0))
    b_won = result.a_lost + (0 if a in scripted else max(quota - result.b_lost, 0))
    most = _GAMES_A_MINUTE * result.minutes
    share = most / max(a_won + b_won, most)
    return [Game(a, b)] * round(a_won * share) + [Game(b, a)] * round(b_won * share)


def rate(
    before: Mapping[str, Points], games: Iterable[Game], fixed: Collection[str] = ()
) -> dict[str, Points]:
    """Each player's points after the games. Those of the `fixed` do not move."""
    points, order = dict(before), list(games)
    random.Random(0).shuffle(order)
    for game in order:
        teams = _MODEL.rate([[_MODEL.rating(*points[player])] for player in game])
        for player, [rating] in zip(game, teams, strict=True):
            if player not in fixed:
                points[player] = Points(rating.mu, rating.sigma)
    return points
