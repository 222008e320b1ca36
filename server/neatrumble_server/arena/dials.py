"""How much of each style a ship shows, and how far that is from what is asked of it."""

import math

import numpy as np

from neatrumble_server.arena.state import Arena
from neatrumble_server.arena.tally import MISSED
from neatrumble_server.compiled import inner
from neatrumble_shared.dials import DIAL_NAMES, DIALS
from neatrumble_shared.rules import DECISION_SECONDS

SPEED_DIAL, APPROACH_DIAL, FIRE_DIAL, MINE_DIAL, BEACON_DIAL = map(
    DIAL_NAMES.index, ("speed", "approach", "fire", "mine", "beacon")
)
_MOST_SPEED, _MOST_NEARNESS = DIALS[SPEED_DIAL].most, DIALS[APPROACH_DIAL].most
_STEPS = np.array([1 - math.exp(-DECISION_SECONDS / dial.seconds) for dial in DIALS])


@inner
def is_asked(arena: Arena, seat: int, dial: int) -> bool:
    return bool(arena.goals[seat, dial] >= 0) and (dial != BEACON_DIAL or arena.ships[seat].beacon)


@inner
def follow_dials(arena: Arena, seat: int, speed: float, nearness: float, at_beacon: float) -> None:
    ship = arena.ships[seat]
    _follow(arena, seat, SPEED_DIAL, speed / _MOST_SPEED)
    _follow(arena, seat, APPROACH_DIAL, nearness / _MOST_NEARNESS)
    # The share of the time spent reloading is the share of the most that any weapon can fire.
    _follow(arena, seat, FIRE_DIAL, 1.0 if ship.reload > 0 else 0.0)
    _follow(arena, seat, MINE_DIAL, 1.0 if ship.mine_reload > 0 else 0.0)
    _follow(arena, seat, BEACON_DIAL, at_beacon)


@inner
def _follow(arena: Arena, seat: int, dial: int, amount: float) -> None:
    arena.amounts[seat, dial] += (min(amount, 1.0) - arena.amounts[seat, dial]) * _STEPS[dial]
    if is_asked(arena, seat, dial):
        row, miss = arena.ships[seat].tally_row, arena.goals[seat, dial] - arena.amounts[seat, dial]
        arena.tallies[row, MISSED] += abs(miss) * DECISION_SECONDS
