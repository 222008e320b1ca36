import math

import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.experiments import poles, xor
from neatrumble_server.experiments.runner import run_seeds


def test_xor_is_solved_on_30_of_30_seeds_in_under_6000_evaluations():
    assert xor.SEARCH.breeding.size == 150
    runs = [xor.run(xor.SEARCH, seed).measures for seed in run_seeds(0, 30)]
    assert all(run["solved"] and run["hidden_nodes"] > 0 for run in runs)
    assert np.mean([run["evaluations"] for run in runs]) < 6000


def test_xor_needs_all_four_answers():
    assert xor.judge(lambda pair: [0.51 if pair[0] != pair[1] else 0.49]).solved
    assert not xor.judge(lambda pair: [max(pair)]).solved
    assert not xor.judge(lambda pair: [0.5]).solved


def test_two_poles_are_balanced():
    result = poles.run(poles.SEARCH, run_seeds(0, 1)[0])
    assert result.measures["solved"]
    assert result.curve[-1]["best_fitness"] == 100_000


@pytest.mark.parametrize("puzzle", [xor, poles])
def test_neat_python_takes_the_same_test_and_a_failure_counts_all_it_spent(puzzle):
    search = replace(puzzle.SEARCH, engine="neat-python", max_evaluations=320)
    result = puzzle.run(search, 1)
    assert result.measures == {"solved": False, "evaluations": 320}
    assert result.curve[-1]["best_fitness"] > result.curve[0]["best_fitness"]
    assert puzzle.run(search, 1) == result


def energy_and_momentum(state):
    """Of a cart with uniform rods, from first principles."""
    speed = state[1]
    energy, momentum = poles.CART_MASS * speed**2 / 2, poles.CART_MASS * speed
    rods = zip(poles.POLE_MASSES, poles.HALF_LENGTHS, state[2::2], state[3::2], strict=True)
    for mass, half, angle, spin in rods:
        vx, vy = speed + half * spin * math.cos(angle), -half * spin * math.sin(angle)
        energy += mass * (vx**2 + vy**2 + half**2 * spin**2 / 3) / 2
        energy += mass * poles.GRAVITY * half * math.cos(angle)
        momentum += mass * vx
    return energy, momentum


def test_the_cart_gains_the_work_and_the_impulse_of_its_force():
    state = np.array([0.0, 0.3, 0.2, -0.5, -0.1, 1.0])
    energy, momentum = energy_and_momentum(state)
    for _ in range(10):
        poles.push_cart(state, 4.0, np.zeros(6), np.zeros((3, 6)))
    expected = (energy + 4.0 * state[0], momentum + 4.0 * 0.2)
    assert energy_and_momentum(state) == pytest.approx(expected, abs=1e-4)


def test_the_poles_fall_if_nobody_pushes():
    verdict = poles.judge(lambda senses: [0.5])
    assert not verdict.solved
    assert 10 < verdict.fitness < 100
