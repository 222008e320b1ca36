"""Two poles on one cart, with velocities: Wieland's equations, as in the NEAT paper."""

import math

import numpy as np

from neatrumble_server.compiled import Floats, inner, lean_kernel
from neatrumble_server.experiments.puzzles import Respond, Search, Verdict, puzzle_study, solve
from neatrumble_server.experiments.study import Result
from neatrumble_server.neat.settings import Breeding, Mutation

STEPS = 100_000
CART_MASS = 1.0
POLE_MASSES = (0.1, 0.01)
HALF_LENGTHS = (0.5, 0.05)
GRAVITY = 9.8
_HINGE_FRICTION = 2e-6
_HALF_TRACK = 2.4
_FALLEN = math.radians(36)
_FIRST_TILT = math.radians(1)
_MOST_FORCE = 10.0
_DT = 0.01  # two of these for each decision

# The state, and what each part is divided by before a network sees it.
_INPUTS = ("x", "speed", "long.angle", "long.spin", "short.angle", "short.spin")
_SCALES = (4.8, 2.0, 0.52, 2.0, 0.52, 2.0)
_WIDTH = len(_INPUTS)


@inner
def _rates(state: Floats, force: float, rates: Floats) -> None:
    push, mass = force, CART_MASS
    for pole in range(2):
        angle, spin = state[2 + 2 * pole], state[3 + 2 * pole]
        sine, cosine = math.sin(angle), math.cos(angle)
        moment = POLE_MASSES[pole] * HALF_LENGTHS[pole]
        torque = _HINGE_FRICTION * spin / moment - GRAVITY * sine
        push += moment * spin**2 * sine + 0.75 * POLE_MASSES[pole] * cosine * torque
        mass += POLE_MASSES[pole] * (1 - 0.75 * cosine**2)
        # Kept here until the cart's acceleration is known.
        rates[2 + 2 * pole], rates[3 + 2 * pole] = cosine, torque
    rates[0], rates[1] = state[1], push / mass
    for pole in range(2):
        cosine, torque = rates[2 + 2 * pole], rates[3 + 2 * pole]
        rates[2 + 2 * pole] = state[3 + 2 * pole]
        rates[3 + 2 * pole] = -0.75 * (rates[1] * cosine + torque) / HALF_LENGTHS[pole]


@lean_kernel
def push_cart(state: Floats, force: float, senses: Floats, scratch: Floats) -> bool:
    """Run 0.02 s by fourth-order Runge-Kutta. Return whether all is still within bounds."""
    trial, rates, total = scratch[0], scratch[1], scratch[2]
    for _ in range(2):
        for part in range(_WIDTH):
            rates[part] = total[part] = 0.0
        for reach, weight in ((0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
            for part in range(_WIDTH):
                trial[part] = state[part] + reach * _DT * rates[part]
            _rates(trial, force, rates)
            for part in range(_WIDTH):
                total[part] += weight * rates[part]
        for part in range(_WIDTH):
            state[part] += total[part] * _DT / 6
    for part in range(_WIDTH):
        senses[part] = state[part] / _SCALES[part]
    return bool(abs(state[0]) <= _HALF_TRACK and max(abs(state[2]), abs(state[4])) <= _FALLEN)


def judge(respond: Respond) -> Verdict:
    """Fitness is the number of decisions for which the poles stay up."""
    state, scratch = np.array([0, 0, _FIRST_TILT, 0, 0, 0]), np.zeros((3, _WIDTH))
    senses = state / _SCALES
    for step in range(STEPS):
        force = (2 * respond(senses.tolist())[0] - 1) * _MOST_FORCE
        if not push_cart(state, force, senses, scratch):
            return Verdict(step, False)
    return Verdict(STEPS, True)


def run(search: Search, seed: int) -> Result:
    return solve(search, _INPUTS, judge, seed)


# NEAT's usual values, without recurrent links, as in neat-python's networks.
SEARCH = Search(breeding=Breeding(size=150, mutation=Mutation(recurrent=0.0)))
STUDY = puzzle_study(
    "poles", "Two poles", SEARCH, run, published_evaluations=3600, published_runs=120
)
