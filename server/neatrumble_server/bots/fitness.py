"""From raw tallies and the present rewards to fitness, in points for every 8 seconds."""

import math
from collections.abc import Mapping
from typing import get_args

import numpy as np

from neatrumble_server.arena.tally import (
    ACCURATE,
    ALIVE,
    ALONE,
    BLIND_FIRE,
    CATALOGUE,
    COLUMNS,
    COMPANY,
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
from neatrumble_server.compiled import Floats, kernel
from neatrumble_shared.layouts import Control, Module
from neatrumble_shared.rewards import DEFAULT_REWARDS, TERMS

PERIOD = 8.0
# One episode is mostly luck: a practice record this long counts half, the population's mean half.
_DOUBT_SECONDS = 200.0
# This much live time with a person counts as much as all of a genome's practice, however long.
_COMPANY_SECONDS = 8.0
# Live time among bots alone says no more than practice does.
_BOTS_ONLY_SHARE = 0.1

# Accuracy counts as if these few shots were fired too, so that holding fire is neither good nor
# bad, and one lucky shot is no perfect record.
_ASSUMED_SHOTS_A_SECOND, _USUAL_ACCURACY = 0.25, 0.1

_HARMS = ("shield_hit", "shield_down", "death")
_COLUMN_OF = {term.name: COLUMNS.index(term.column or term.name) for term in TERMS}
_SPANS = np.array([COLUMNS.index(column.per) for column in CATALOGUE])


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
    points = np.zeros(len(COLUMNS))
    for term in TERMS:
        if controls.intersection(term.controls):
            points[_COLUMN_OF[term.name]] = rewards[term.name] * term.scale
    if recipe.all_or_nothing_accuracy:
        points[ACCURATE], points[LANDED] = points[LANDED] / PERIOD, 0.0
    # People who punish harm hard have asked for a bot that keeps away.
    timidity = max(0.0, *(DEFAULT_REWARDS[name] - rewards[name] for name in _HARMS))
    points[ALONE] = -recipe.costs.alone * (1 - timidity) * ("move" in controls)
    points[STUCK] = -recipe.costs.stuck * ("move" in controls)
    points[BLIND_FIRE] = -recipe.costs.blind_fire * ("shoot" in controls)
    caution = (1 + max(-boldness, 0.0)) * ("move" in controls)
    points[RIVAL_HIT], points[LOST] = -recipe.costs.hit * caution, -recipe.costs.loss * caution
    points[OWN_KILL] = 2 * max(points[KILL], 0.0) * max(boldness, 0.0)
    points[MISSED] = -recipe.costs.dial
    return points


def decision_rewards(points: Floats, tally: Floats | None) -> Floats:
    """Points for each thing as it is counted, for a brain that has flown as this tally says.

    Accuracy is a share, so it is paid as what one more shot, and one more that lands, change it by.
    """
    rewards, paid = points.copy(), points[LANDED] + points[ACCURATE] * PERIOD
    tally = np.eye(len(COLUMNS))[SECONDS] if tally is None else tally
    shots = (tally[SHOTS] / tally[SECONDS] + _ASSUMED_SHOTS_A_SECOND) * PERIOD
    rewards[LANDED], rewards[ACCURATE] = paid / shots, 0.0
    rewards[SHOTS] = -paid / shots * (accuracy_edge(tally) + _USUAL_ACCURACY)
    return rewards


def close_episode(tally: Floats) -> Floats:
    """Enter the paper's verdict on accuracy, once every shot has landed or missed."""
    tally[ACCURATE] = tally[SECONDS] * (1 if tally[LANDED] > tally[SHOTS] / 2 else -1)
    return tally


@kernel
def score(tally: Floats, points: Floats) -> float:
    total = 0.0
    for column in range(len(tally)):
        span = tally[_SPANS[column]]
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
def _expectation(scores: Floats, practice: Floats) -> float:
    """What a member is worth before its own record is heard.

    Members are the survivors of a noisy contest, so their mean flatters them. Where re-tested
    ones show what is really possible, the rest are expected to do somewhat worse than those.
    """
    count, total, squares, proven = 0, 0.0, 0.0, -math.inf
    for member in range(len(scores)):
        if not math.isnan(scores[member]):
            count, total, squares = count + 1, total + scores[member], squares + scores[member] ** 2
            if practice[member, SECONDS] >= _DOUBT_SECONDS:
                proven = max(proven, scores[member])
    mean = total / max(count, 1)
    if proven == -math.inf:
        return mean
    return min(mean, proven) - math.sqrt(max(squares / count - mean**2, 0.0)) / 2


@kernel
def estimate(practice: Floats, live: Floats, points: Floats) -> Floats:
    """Each member's fitness, or NaN if it has never flown."""
    size = len(practice)
    fitness = np.full(size, np.nan)
    practised = False
    for member in range(size):
        if practice[member, SECONDS] > 0:
            fitness[member] = score(practice[member], points)
            practised = True
    mean = _expectation(fitness, practice)
    # The live game is easier or harder than practice for everyone, which must not count.
    handicap, evidence = 0.0, _COMPANY_SECONDS
    for member in range(size):
        seconds = practice[member, SECONDS]
        if seconds > 0:
            fitness[member] = mean + (fitness[member] - mean) * seconds / (seconds + _DOUBT_SECONDS)
            weight = _live_weight(live[member])
            handicap += weight * (score(live[member], points) - fitness[member])
            evidence += weight
    lowest, highest = math.inf, -math.inf
    for member in range(size):
        if live[member, SECONDS] > 0:
            weight = _live_weight(live[member])
            seen = score(live[member], points) - handicap / evidence
            expected = mean if math.isnan(fitness[member]) else fitness[member]
            trust = weight / (weight + _COMPANY_SECONDS) if practised else 1.0
            fitness[member] = expected + (seen - expected) * trust
        if not math.isnan(fitness[member]):
            lowest, highest = min(lowest, fitness[member]), max(highest, fitness[member])
    # A word of praise or blame is worth half the field, whatever the sliders' scale.
    for member in range(size):
        fitness[member] += live[member, PRAISE] * max((highest - lowest) / 2, 1.0)
    return fitness


@kernel
def _live_weight(tally: Floats) -> float:
    company: float = tally[COMPANY]
    return company + float(tally[SECONDS] - company) * _BOTS_ONLY_SHARE


def behaviour(tally: Floats) -> dict[str, float]:
    """Each term's rate for a second alive; for accuracy, the share of shots that landed."""
    alive = max(float(tally[ALIVE]), 1e-9)
    rates = {name: float(tally[column]) / alive for name, column in _COLUMN_OF.items()}
    rates["accuracy"] = min(float(tally[LANDED]) / max(float(tally[SHOTS]), 1.0), 1.0)
    return rates
