"""From raw tallies and the present rewards to fitness, in points for every 8 seconds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import numpy as np

from neatrumble_server.arena.tally import (
    ACCURATE,
    ALIVE,
    ALONE,
    BLIND_FIRE,
    CATALOGUE,
    COLUMNS,
    COMPANY,
    FORGOT,
    KILL,
    LANDED,
    LOST,
    MISSED,
    OWN_KILL,
    PRAISE,
    RIVAL_HIT,
    SECONDS,
    SHOTS,
    STUCK,
)
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.compiled import Floats, Ints, kernel
from neatrumble_shared.dials import DIAL_NAMES, DIALS
from neatrumble_shared.layouts import Control, Module
from neatrumble_shared.rewards import DEFAULT_REWARDS, TERMS

PERIOD = 8.0
# A second of fighting a person counts as so many of any other kind.
_COMPANY_WEIGHT = 4.0
FORGETTING_COST = 50.0  # for failing every flight of the courses that a bot keeps

# Accuracy counts as if these few shots were fired too, so that holding fire is neither good nor
# bad, and one lucky shot is no perfect record.
_ASSUMED_SHOTS_A_SECOND, _USUAL_ACCURACY = 0.25, 0.1

_NEAR_ENOUGH = 0.04
_PEACEFUL = ("shield_hit", "shield_down", "death", "fire")
_COLUMN_OF = {term.name: COLUMNS.index(term.column or term.name) for term in TERMS}
_SPANS = np.array([COLUMNS.index(column.per) for column in CATALOGUE])
_DIAL_COLUMNS = np.array([_COLUMN_OF[dial.name] for dial in DIALS])
_DIAL_MOSTS = np.array([dial.most for dial in DIALS])


class Scoring(NamedTuple):
    """How the members of a population are judged."""

    points: Floats  # for one unit of each tally column
    # One episode is mostly luck: a record of so many seconds counts half, and its species' half.
    doubt: float = 0.0
    spans: Ints = _SPANS  # by column: the column of the time over which it is a rate


def weights(
    rewards: Mapping[str, float],
    recipe: Recipe,
    module: Module | None = None,
    boldness: float = 0.0,
) -> Floats:
    """Points for one unit of each tally column: for a whole brain, or for one of its modules.

    Above 0, boldness pays more for killing the bot's own kind. Below, rivals' hits cost more.
    """
    controls = set(module.controls if module and recipe.credit == "own" else get_args(Control))
    points, costs = np.zeros(len(COLUMNS)), recipe.costs
    for term in TERMS:
        if controls.intersection(term.controls) and not (recipe.dials and term.name in DIAL_NAMES):
            points[_COLUMN_OF[term.name]] = rewards[term.name] * term.scale
    if recipe.all_or_nothing_accuracy:
        points[ACCURATE], points[LANDED] = points[LANDED] / PERIOD, 0.0
    if "move" in controls:
        # People who punish harm, or want little fire, have asked for a bot that keeps away.
        timidity = max(0.0, *(DEFAULT_REWARDS[name] - rewards[name] for name in _PEACEFUL))
        caution = 1 + max(-boldness, 0.0)
        points[ALONE], points[STUCK] = -costs.alone * (1 - timidity), -costs.stuck
        points[RIVAL_HIT], points[LOST] = -costs.hit * caution, -costs.loss * caution
    if "shoot" in controls:
        points[BLIND_FIRE] = -costs.blind_fire
    points[OWN_KILL] = 2 * max(points[KILL], 0.0) * max(boldness, 0.0)
    points[MISSED], points[FORGOT] = -costs.dial, -FORGETTING_COST / PERIOD
    return points


def close_episode(tally: Floats) -> Floats:
    """Enter the paper's verdict on accuracy, once every shot has landed or missed."""
    tally[ACCURATE] = tally[SECONDS] * (1 if tally[LANDED] > tally[SHOTS] / 2 else -1)
    return tally


def score(tally: Floats, points: Floats) -> float:
    return _score(tally, points, _SPANS)


@kernel
def _score(tally: Floats, points: Floats, spans: Ints) -> float:
    total = 0.0
    for column in range(len(tally)):
        span = tally[spans[column]]
        if span > 0 and column != LANDED:
            total += tally[column] * points[column] * PERIOD / span
    return total + float(points[LANDED]) * accuracy_edge(tally)


@kernel
def accuracy_edge(tally: Floats) -> float:
    """How far the share of shots that landed lies above the usual one."""
    assumed = max(tally[SECONDS] * _ASSUMED_SHOTS_A_SECOND, 1e-9)
    share = (tally[LANDED] + assumed * _USUAL_ACCURACY) / (tally[SHOTS] + assumed)
    return float(share - _USUAL_ACCURACY)


@kernel
def estimate(
    practice: Floats, live: Floats, species: Ints, points: Floats, doubt: float, spans: Ints
) -> Floats:
    """Each member's fitness, or NaN if it has never flown."""
    size = len(practice)
    practised, played = practice[:, SECONDS], live[:, SECONDS] + _COMPANY_WEIGHT * live[:, COMPANY]
    in_practice, in_play = np.zeros(size), np.zeros(size)
    for member in range(size):
        if practised[member] > 0:
            in_practice[member] = _score(practice[member], points, spans)
        if played[member] > 0:
            in_play[member] = _score(live[member], points, spans)
    # The live game is easier or harder than practice for everyone, which must not count.
    both = np.minimum(practised, played)
    if both.any():
        in_play -= (both * (in_play - in_practice)).sum() / both.sum()
    elif practised.any() and played.any():
        in_play -= np.average(in_play, weights=played) - np.average(in_practice, weights=practised)
    seconds = practised + played
    totals = practised * in_practice + played * in_play
    mean = totals.sum() / max(seconds.sum(), 1e-9)
    fitness = np.full(size, np.nan)
    for member in range(size):
        if seconds[member] > 0:
            kin_totals, kin_seconds = mean * doubt, doubt
            for other in range(size):
                if species[other] == species[member]:
                    kin_totals, kin_seconds = (
                        kin_totals + totals[other],
                        kin_seconds + seconds[other],
                    )
            expected = kin_totals / kin_seconds
            fitness[member] = (totals[member] + expected * doubt) / (seconds[member] + doubt)
    if seconds.any():
        # A word of praise or blame is worth half the field, whatever the sliders' scale.
        fitness += live[:, PRAISE] * max((np.nanmax(fitness) - np.nanmin(fitness)) / 2, 1.0)
    return fitness


def amounts(tallies: Floats) -> Floats:
    """By dial, in the last axis: the amount shown, as a share of the most."""
    spans = np.maximum(tallies[..., _SPANS[_DIAL_COLUMNS]], 1e-9)
    return np.asarray(tallies[..., _DIAL_COLUMNS] / spans / _DIAL_MOSTS).clip(max=1.0)


def with_amounts(tally: Floats, wanted: Mapping[str, float]) -> Floats:
    """A copy that shows these amounts, by dial."""
    tally = tally.copy()
    for dial, amount in wanted.items():
        column = _COLUMN_OF[dial]
        span = tally[_SPANS[column]] = tally[_SPANS[column]] or tally[SECONDS]
        tally[column] = amount * DIALS[DIAL_NAMES.index(dial)].most * span
    return tally


def missed(tally: Floats, goals: Sequence[float]) -> float:
    """For the column `MISSED`. A dial holds its amount only in the long run, and tactics must not
    gain by working against it meanwhile."""
    misses = np.maximum(abs(amounts(tally) - goals) - _NEAR_ENOUGH, 0.0)
    return float(misses[np.array(goals) >= 0].sum() * tally[ALIVE])


def behaviour(tally: Floats) -> dict[str, float]:
    """Each term's rate for a second alive; for accuracy, the share of shots that landed."""
    alive = max(float(tally[ALIVE]), 1e-9)
    rates = {name: float(tally[column]) / alive for name, column in _COLUMN_OF.items()}
    rates["accuracy"] = min(float(tally[LANDED]) / max(float(tally[SHOTS]), 1.0), 1.0)
    return rates
