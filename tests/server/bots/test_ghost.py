import numpy as np
import pytest

from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.ghost import fit_ghost
from neatrumble_server.bots.recording import SAMPLE
from neatrumble_server.training.duels import duel
from neatrumble_server.training.rollouts import Rollout, fly
from tests.support.habits import recording_of
from tests.support.stage import Stage


def ghost_of(habit, seed=1):
    return fit_ghost(recording_of(habit, seed=seed)).brain


def behaviour_of(pilots):
    among_hunters = [one for pilot in pilots for one in (pilot, "hunter")]
    return behaviour(fly(Rollout(among_hunters, 600, seed=2)).tallies[::2].sum(0))


@pytest.mark.parametrize("habit", ["miner", "orbiter"])
def test_ghost_flies_like_the_habit_that_it_saw(habit):
    """Ghosts of five recordings, as one alone depends on whom its two minutes happened to bring."""
    real = behaviour_of([habit] * 5)
    ghost = behaviour_of(ghost_of(habit, seed) for seed in range(1, 6))
    for term, slack in [("fire", 0.7), ("mine", 0.12), ("speed", 0.15), ("approach", 0.05)]:
        assert ghost[term] == pytest.approx(real[term], abs=slack), term


def test_ghost_circles_the_same_way():
    for pilot in ("orbiter", ghost_of("orbiter")):
        stage = Stage()
        seat = stage.ship(1000, 1000, pilot)
        stage.ship(1400, 1000)
        stage.run(1)
        # West of its target and heading north: clockwise on a screen.
        assert stage[seat].move_y < -0.6 and stage[seat].fire_x > 0.5


def test_no_ghost_of_someone_who_met_nobody():
    assert fit_ghost(recording_of("orbiter", company=0)) is None


@pytest.mark.parametrize("decisions", [0, 3, 6])
def test_a_late_and_shaky_hand_on_eight_keys_still_makes_a_fighter(decisions):
    samples = np.frombuffer(recording_of("ace"), SAMPLE).copy()
    keys = np.exp(1j * np.round(np.angle(samples["move"]) / (np.pi / 4)) * np.pi / 4)
    shake = np.exp(1j * np.random.default_rng(0).normal(0, 0.15, len(samples)))
    samples["move"] = np.roll(keys, decisions)
    samples["fire"] = np.roll(samples["fire"] * shake, decisions)
    ghost = fit_ghost(samples.tobytes())
    assert ghost.reaction == pytest.approx(decisions / 15)
    assert duel([ghost.brain], ["hunter"], 9).ratio > 2.5


def test_likeness_is_low_for_flying_that_has_no_pattern():
    samples = np.frombuffer(recording_of("ace"), SAMPLE).copy()
    for seed, stick in enumerate(("move", "fire")):
        samples[stick] = np.exp(2j * np.pi * np.random.default_rng(seed).random(len(samples)))
    assert fit_ghost(samples.tobytes()).likeness < 0.4
    assert fit_ghost(recording_of("ace")).likeness > 0.9
