"""Bouts: many short rounds between two sides, so that luck can be told from strength."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.match import Loadout
from neatrumble_server.compiled import Ints
from neatrumble_server.training.duels import duel_rollouts
from neatrumble_server.training.environments import Environment
from neatrumble_server.training.rollouts import fly

ROUND_MINUTES = 1.0
# Standard errors. Equal sides lie further apart than this about one time in fifty.
_CLEAR = 2.4


class Bout(NamedTuple):
    scores: Ints  # by round and side: the other's ships lost, or on the hill 1 for the winner

    @property
    def leads(self) -> Ints:
        return self.scores[:, 0] - self.scores[:, 1]

    @property
    def in_ten(self) -> int:
        """The rounds that the first side wins, with a draw as half."""
        return round(5 + 5 * float(np.sign(self.leads).mean()))

    @property
    def verdict(self) -> int:
        """1 if the first side is clearly the better, −1 if the other is, and else 0."""
        return _clear_sign(self.leads)

    def against(self, other: "Bout") -> int:
        """Likewise, whether the first side did better here than that of another bout did."""
        return _clear_sign(self.leads - other.leads)


def _clear_sign(leads: Ints) -> int:
    error = leads.std(ddof=1) / math.sqrt(len(leads))
    return int(np.sign(leads.mean())) if abs(leads.mean()) > _CLEAR * error else 0


def fight(
    a: Sequence[Pilot], b: Sequence[Pilot], rounds: int, seed: int, environment: Environment
) -> Bout:
    scenario, (own, other) = environment
    if own.get("team") and not other.get("team"):  # a squad's rival is a team too
        other = Loadout(team=2)
    rollouts = duel_rollouts(
        a, b, rounds * ROUND_MINUTES, seed, scenario.endless(), (own, other), ROUND_MINUTES
    )
    outcomes = [fly(rollout) for rollout in rollouts]
    scores = [one.rounds or one.lost.reshape(-1, 2).sum(0)[::-1].tolist() for one in outcomes]
    return Bout(np.array(scores))
