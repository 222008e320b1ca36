"""How much of each style a ship shows, and how hard it must push to show what is asked of it.

Each dial has an integral controller. Its gain is high when the goal has just moved, so that it acts
at once, and then falls. So it holds the average, and leaves the pilot to choose the moments.
"""

import math

import numpy as np

from neatrumble_server.arena.state import Arena
from neatrumble_server.compiled import inner
from neatrumble_shared.dials import DIAL_NAMES, DIALS
from neatrumble_shared.rules import DECISION_SECONDS

SPEED_DIAL, APPROACH_DIAL, FIRE_DIAL, MINE_DIAL, BEACON_DIAL = map(
    DIAL_NAMES.index, ("speed", "approach", "fire", "mine", "beacon")
)
_MOST_SPEED, _MOST_NEARNESS = DIALS[SPEED_DIAL].most, DIALS[APPROACH_DIAL].most
_STEPS = np.array([1 - math.exp(-DECISION_SECONDS / dial.seconds) for dial in DIALS])
_GAINS = np.array([dial.gain for dial in DIALS])
PUSH, _GOAL, _AGE = range(3)  # of `Arena.pushes`
_SETTLING_SECONDS, _LEAST_GAIN = 1.5, 0.1
_NEW_GOAL = 0.03  # a goal that moves less has only drifted
_AT_AN_END = 0.02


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
    amount, control = min(amount, 1.0), arena.pushes[seat, dial]
    arena.amounts[seat, dial] += (amount - arena.amounts[seat, dial]) * _STEPS[dial]
    if not is_asked(arena, seat, dial):
        control[PUSH] = control[_AGE] = 0.0
        return
    goal = arena.goals[seat, dial]
    if abs(goal - control[_GOAL]) > _NEW_GOAL:
        control[PUSH] = control[_AGE] = 0.0
    control[_GOAL], control[_AGE] = goal, control[_AGE] + DECISION_SECONDS
    gain = _GAINS[dial] * max(_SETTLING_SECONDS / (_SETTLING_SECONDS + control[_AGE]), _LEAST_GAIN)
    push = control[PUSH] + gain * (goal - amount) * DECISION_SECONDS
    if not _AT_AN_END < goal < 1 - _AT_AN_END:
        push = math.copysign(1.0, goal - 0.5)
    control[PUSH] = min(max(push, -1.0), 1.0)
