"""Species that go by how their members fly, and names for them.

Genes that differ often change nothing, and under selection those are the ones that last. So tactics
are compared by their *style*: the amounts of speed, nearness, fire and mines that they show.
"""

import numpy as np

from neatrumble_server.arena.tally import ALIVE
from neatrumble_server.bots.fitness import amounts
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.neat.population import Population
from neatrumble_shared.species import KINDS_BY_DIAL, PLAIN_KIND

# A member's own style counts half after so many seconds alive, and its species' style half.
_DOUBT_SECONDS = 12.0
_NOTABLE = 0.12


def styles(tallies: Floats) -> Floats:
    return amounts(tallies)[..., : len(KINDS_BY_DIAL)]


def pooled(species: Ints, records: Floats) -> tuple[Ints, Ints, Floats]:
    """Each species' number, size and summed record, the largest first."""
    numbers, sizes = np.unique(species, return_counts=True)
    order = np.argsort(-sizes, kind="stable")
    return numbers[order], sizes[order], (species == numbers[order, None]) @ records


def place_by_style(population: Population, records: Floats, slot: int, difference: float) -> None:
    """After a member has flown: it leaves a species that it is unlike, and alike species merge."""
    species = population.species
    numbers, _, totals = pooled(species, records)
    own = int(np.flatnonzero(numbers == species[slot])[0])
    totals[own] -= records[slot]
    known = styles(totals)
    if totals[own, ALIVE] > 1 and records[slot, ALIVE] > 1:
        trust = records[slot, ALIVE] / (records[slot, ALIVE] + _DOUBT_SECONDS)
        style = known[own] + trust * (styles(records[slot]) - known[own])
        gaps = abs(known - style).max(1)
        if gaps[own] >= difference:
            alike = gaps.min() < difference
            species[slot] = numbers[gaps.argmin()] if alike else population.next_species
            population.next_species += not alike
            return
    gaps = abs(known - styles(totals[own] + records[slot])).max(1)
    gaps[own] = np.inf
    if gaps[other := int(gaps.argmin())] < difference:
        species[species == numbers[max(own, other)]] = numbers[min(own, other)]


def names(species_styles: Floats, usual: Floats) -> list[str]:
    """Each is named by the way in which it differs most from the usual style."""
    named: list[str] = []
    for gaps in species_styles - usual:
        ranked = [dial for dial in np.argsort(-abs(gaps)).tolist() if abs(gaps[dial]) >= _NOTABLE]
        words = [list(KINDS_BY_DIAL.values())[dial][bool(gaps[dial] > 0)] for dial in ranked] or [
            PLAIN_KIND
        ]
        choices = [words[0], "-".join(words[:2]), *(f"{words[0]} {n}" for n in range(2, 1001))]
        named.append(next(name for name in choices if name not in named))
    return named
