import numpy as np
import pytest

from neatrumble_server.arena.seating import set_controls
from neatrumble_server.bots.ghost import fit_ghost
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recording import SAMPLE
from neatrumble_shared.controls import NEUTRAL, Controls
from neatrumble_shared.wire.limits import LEAST_SECONDS_IN_SIGHT


@pytest.fixture
def match():
    match = Match(4, seed=1)
    match.add_person()
    return match


def fly(match, controls, seconds):
    for _ in range(round(seconds * 60)):
        set_controls(match.arena, 0, controls)
        match.step()


def test_time_away_from_the_controls_is_not_recorded(match):
    fly(match, NEUTRAL, 5)
    assert match.recordings[0].seconds == 0
    fly(match, Controls(fire_x=1), 2)
    fly(match, NEUTRAL, 10)
    assert match.recordings[0].seconds == pytest.approx(5, abs=0.2)


def test_only_the_last_two_minutes_are_kept_oldest_first(match):
    fly(match, Controls(fire_x=1), 150)
    ticks = np.frombuffer(match.recordings[0].packed(), SAMPLE)["tick"]
    assert match.recordings[0].seconds == pytest.approx(120)
    assert len(ticks) == 1800 and (np.diff(ticks) > 0).all() and ticks[-1] == match.tick


def test_a_tap_on_the_mine_button_between_two_samples_is_seen(match):
    fly(match, Controls(move_x=0.1), 1 + 1 / 60)
    fly(match, Controls(mine=True), 1 / 60)
    fly(match, NEUTRAL, 0.5)
    assert np.frombuffer(match.recordings[0].packed(), SAMPLE)["mine"].any()


def test_the_seconds_in_sight_tell_exactly_when_a_ghost_can_be_fitted(match):
    other, recording, fitted = match.add_person(), match.recordings[0], []
    match.step()
    ships = match.arena.ships
    for _ in range(12):
        ships[other].x, ships[other].y = ships[0].x, ships[0].y + 100
        fly(match, Controls(move_x=0.01), 0.5)
        fitted.append(fit_ghost(recording.packed()) is not None)
        assert fitted[-1] == (recording.in_sight >= LEAST_SECONDS_IN_SIGHT)
    assert fitted[-1] and not fitted[0]
