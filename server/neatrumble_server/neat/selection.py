"""rtNEAT's two choices: who is removed, and who breeds.

Both go by rank, so negative or equal fitness does no harm. A fitness of NaN marks a member
that is too young to judge.
"""

import math

import numpy as np

from neatrumble_server.compiled import Floats, Ints, kernel
from neatrumble_server.rng import below, uniform


@kernel
def _standing(fitness: Floats, pressure: float) -> Floats:
    """Rank in (0, 1] to the power of `pressure`; equals share a rank, and the unjudged get 0."""
    judged = 0
    for member in range(len(fitness)):
        judged += not math.isnan(fitness[member])
    standing = np.zeros(len(fitness))
    for member in range(len(fitness)):
        rank = 0
        for other in range(len(fitness)):
            rank += fitness[other] <= fitness[member]
        if rank:
            standing[member] = (rank / judged) ** pressure
    return standing


@kernel
def weakest(fitness: Floats, species: Ints, pressure: float) -> int:
    """The judged member with the lowest shared fitness, never the best; -1 if there is none."""
    standing = _standing(fitness, pressure)
    best = -1
    for member in range(len(fitness)):
        if standing[member] > 0 and (best < 0 or fitness[member] > fitness[best]):
            best = member
    loser, lowest = -1, math.inf
    for member in range(len(fitness)):
        kin = 0
        for other in range(len(fitness)):
            kin += species[other] == species[member]
        if member != best and standing[member] > 0 and standing[member] / kin < lowest:
            loser, lowest = member, standing[member] / kin
    return loser


@kernel
def draw_parents(
    fitness: Floats, species: Ints, pressure: float, share: float, count: int, rng: Ints
) -> Ints:
    """Draw a species by its mean standing, then up to `count` of its best, the fittest first."""
    standing = _standing(fitness, pressure)
    odds = np.zeros(len(fitness))
    total = 0.0
    for member in range(len(fitness)):
        kin = 0
        for other in range(len(fitness)):
            kin += (species[other] == species[member]) & (standing[other] > 0)
        total += standing[member] / max(kin, 1)
        odds[member] = total
    ranked = np.zeros(len(fitness), np.int64)
    if total == 0:
        ranked[0] = below(rng, len(fitness))
        return ranked[:1]
    roll, drawn = uniform(rng) * total, 0
    while drawn < len(odds) - 1 and odds[drawn] <= roll:
        drawn += 1
    kin = 0
    for member in range(len(fitness)):
        if species[member] == species[drawn] and standing[member] > 0:
            place = kin
            while place > 0 and fitness[ranked[place - 1]] < fitness[member]:
                ranked[place] = ranked[place - 1]
                place -= 1
            ranked[place] = member
            kin += 1
    eligible = min(max(math.ceil(kin * share), 2 if count > 1 else 1), kin)
    chosen = 0
    for place in range(eligible):
        if uniform(rng) * (eligible - place) < count - chosen:
            ranked[chosen] = ranked[place]
            chosen += 1
    return ranked[:chosen]
