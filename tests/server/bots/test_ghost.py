import pytest

from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.ghost import Recording, fit_ghost
from neatrumble_server.bots.match import Match
from neatrumble_server.training.rollouts import Rollout, fly
from tests.support.stage import Stage


def ghost_of(habit, company):
    match = Match(16, seed=1)
    seat = match.add_pilot(habit)
    match.recordings[seat] = Recording()
    for _ in range(company):
        match.add_pilot("hunter")
    match.step(120 * 60)
    return fit_ghost(match.recordings[seat].samples())


@pytest.mark.parametrize("habit", ["miner", "orbiter"])
def test_ghost_flies_like_the_habit_that_it_saw(habit):
    real, ghost = (
        behaviour(fly(Rollout([pilot, "hunter"] * 5, 600, seed=2)).tallies[::2].sum(0))
        for pilot in (habit, ghost_of(habit, company=9))
    )
    for term, slack in [("fire", 0.7), ("mine", 0.12), ("speed", 0.15), ("approach", 0.05)]:
        assert ghost[term] == pytest.approx(real[term], abs=slack), term


def test_ghost_circles_the_same_way():
    for pilot in ("orbiter", ghost_of("orbiter", company=9)):
        stage = Stage()
        seat = stage.ship(1000, 1000, pilot)
        stage.ship(1400, 1000)
        stage.run(1)
        # West of its target and heading north: clockwise on a screen.
        assert stage[seat].move_y < -0.6 and stage[seat].fire_x > 0.5


def test_no_ghost_of_someone_who_met_nobody():
    assert ghost_of("orbiter", company=0) is None
