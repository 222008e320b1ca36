"""A tournament: every entrant duels every other, and all are ranked by the results."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.training.duels import Duel, duel_rollouts, judge
from neatrumble_server.training.ladder.points import NEWCOMER_SIGMA, Points, games_of, rate
from neatrumble_server.training.rollouts import RolloutBatch
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import SCRIPTED_PILOTS

MAX_ENTRANTS = 100
_DUELS_IN_FLIGHT = 4


class Pairing(NamedTuple):
    a: str
    b: str
    result: Duel


class Standing(NamedTuple):
    rank: int
    name: str
    rating: float  # ladder points above the mean of the field
    sigma: float
    won: int  # duels
    destroyed: int  # ships that its opponents lost
    lost: int


def check_field(count: int) -> None:
    if not 2 <= count <= MAX_ENTRANTS:
        raise UserError(f"a tournament needs 2 to {MAX_ENTRANTS} different entrants, not {count}")


def play(
    entrants: Mapping[str, Sequence[Pilot]], minutes: float, seed: int, executor: Executor
) -> Iterator[Pairing]:
    """The results do not depend on the workers, or on the order in which entrants are given."""
    flying: deque[tuple[str, str, RolloutBatch]] = deque()
    pairs = deque(combinations(sorted(entrants), 2))
    while pairs or flying:
        while pairs and len(flying) < _DUELS_IN_FLIGHT:
            a, b = pairs.popleft()
            rollouts = duel_rollouts(entrants[a], entrants[b], minutes, seed)
            flying.append((a, b, RolloutBatch(executor, rollouts)))
        a, b, batch = flying.popleft()
        yield Pairing(a, b, judge(batch))


def standings(pairings: Sequence[Pairing]) -> list[Standing]:
    sides: dict[str, list[tuple[int, int]]] = {}
    for a, b, result in pairings:
        sides.setdefault(a, []).append((result.b_lost, result.a_lost))
        sides.setdefault(b, []).append((result.a_lost, result.b_lost))
    games = [game for a, b, result in pairings for game in games_of(a, b, result, SCRIPTED_PILOTS)]
    points = rate(dict.fromkeys(sides, Points(0.0, NEWCOMER_SIGMA)), games)
    mean = fmean(mu for mu, _ in points.values())
    return [
        Standing(
            rank,
            name,
            points[name].mu - mean,
            points[name].sigma,
            sum(destroyed > lost for destroyed, lost in sides[name]),
            sum(destroyed for destroyed, _ in sides[name]),
            sum(lost for _, lost in sides[name]),
        )
        for rank, name in enumerate(sorted(sides, key=lambda name: -points[name].mu), 1)
    ]
