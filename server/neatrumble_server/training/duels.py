"""Duels: five frozen ships a side, the yardstick of strength."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import ALIVE, COLUMNS, STUCK
from neatrumble_server.bots.match import NO_TEAMS, Sides
from neatrumble_server.compiled import Ints
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.rollouts import AnyPilot, Rollout, RolloutBatch
from neatrumble_shared.errors import UserError
from neatrumble_shared.scenarios import ENDLESS, Scenario

SHIPS_A_SIDE = 5
MAX_MINUTES = 10_000
LOSSES_A_MINUTE = 2  # hiding is no win: the other side must lose at least so many ships
_ARENA_MINUTES = 3.0
_RESAMPLES = 2000


class Duel(NamedTuple):
    a_lost: int
    b_lost: int
    ratio: float  # B's losses over A's (at least 1): above 1, A is the stronger
    low: float  # the ratio's 95% interval, by resampling the arenas
    high: float
    minutes: float
    a_stuck: float = 0.0  # the share of its time alive that a side was stuck against walls
    b_stuck: float = 0.0
    a_rounds: int | None = None  # won, in a mode with teams
    b_rounds: int | None = None

    @property
    def engaged(self) -> bool:
        return self.b_lost >= LOSSES_A_MINUTE * self.minutes


def duel_rollouts(
    a: Sequence[AnyPilot],
    b: Sequence[AnyPilot],
    minutes: float,
    seed: int,
    scenario: Scenario = ENDLESS,
    sides: Sides = NO_TEAMS,
    arena_minutes: float = _ARENA_MINUTES,
) -> list[Rollout]:
    """Each side shares its ships among its pilots, going on from one arena to the next.

    The sides change teams each time, since a map may favour one.
    """
    if not 0 < minutes <= MAX_MINUTES:
        raise UserError(f"a duel lasts more than 0 and at most {MAX_MINUTES} minutes")
    arenas = max(math.ceil(minutes / arena_minutes), 2)
    rng, pairs = np.random.default_rng(seed), zip(cycle(a), cycle(b))
    return [
        Rollout(
            [pilot for pair in islice(pairs, SHIPS_A_SIDE) for pilot in pair],
            60 * minutes / arenas,
            draw_seed(rng),
            scenario=scenario,
            sides=(sides[arena % 2], sides[1 - arena % 2]),
        )
        for arena in range(arenas)
    ]


def judge(batch: RolloutBatch) -> Duel:
    """Wait for the rollouts of `duel_rollouts`, and count."""
    minutes = batch.ship_seconds / (2 * SHIPS_A_SIDE * 60)
    outcomes = batch.outcomes()
    sides = np.concatenate([outcome.tallies for outcome in outcomes]).reshape(-1, 2, len(COLUMNS))
    a_stuck, b_stuck = (sides[..., STUCK].sum(0) / sides[..., ALIVE].sum(0).clip(1e-9)).tolist()
    result = count_losses([outcome.lost for outcome in outcomes], minutes)
    if rounds := [outcome.rounds for outcome in outcomes if outcome.rounds]:
        a_rounds, b_rounds = np.sum(rounds, axis=0).tolist()
        result = result._replace(a_rounds=a_rounds, b_rounds=b_rounds)
    return result._replace(a_stuck=a_stuck, b_stuck=b_stuck)


def count_losses(arenas: Sequence[Ints], minutes: float) -> Duel:
    """Each arena gives the ships lost from each seat. Side A has the even seats."""
    losses = np.array([lost.reshape(-1, 2).sum(0) for lost in arenas])
    a_lost, b_lost = losses.sum(0).tolist()
    rng = np.random.default_rng(0)
    draws = rng.multinomial(len(losses), np.full(len(losses), 1 / len(losses)), _RESAMPLES) @ losses
    low, high = np.quantile(draws[:, 1] / np.maximum(draws[:, 0], 1), [0.025, 0.975]).tolist()
    return Duel(a_lost, b_lost, b_lost / max(a_lost, 1), low, high, minutes)


def duel(
    a: Sequence[AnyPilot],
    b: Sequence[AnyPilot],
    minutes: float = 30,
    seed: int = 0,
    executor: Executor | None = None,
    scenario: Scenario = ENDLESS,
    sides: Sides = NO_TEAMS,
) -> Duel:
    rollouts = duel_rollouts(a, b, minutes, seed, scenario, sides)
    return judge(RolloutBatch(executor or InlineExecutor(), rollouts))
