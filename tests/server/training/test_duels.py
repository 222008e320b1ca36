import json

import pytest
from typer.testing import CliRunner

from neatrumble_server import api
from neatrumble_server.cli.main import app
from neatrumble_server.training.duels import duel, duel_rollouts
from neatrumble_shared.errors import UserError


def test_ace_beats_hunter_and_is_level_with_itself():
    unequal, level = duel(["ace"], ["hunter"], seed=1), duel(["ace"], ["ace"], seed=1)
    assert 3 < unequal.low < unequal.ratio == unequal.b_lost / unequal.a_lost < unequal.high
    assert level.low < 1 < level.high
    assert unequal == duel(["ace"], ["hunter"], seed=1) != duel(["ace"], ["hunter"], seed=2)


@pytest.mark.parametrize("mode", ["teams", "hill"])
def test_rounds_go_to_the_side_that_won_them_at_either_end(mode):
    won, lost = api.duel("veteran", "hunter", mode=mode), api.duel("hunter", "veteran", mode=mode)
    assert (won.b_rounds, lost.a_rounds) == (0, 0)
    assert min(won.a_rounds, lost.b_rounds) >= 10


def test_a_duel_too_short_for_a_round_goes_to_the_side_ahead():
    assert api.duel("hunter", "turret", minutes=1, mode="hill", map="canyon").a_rounds == 2


def test_only_modes_with_teams_report_rounds():
    def keys(*options):
        words = ["duel", "ace", "hunter", "--minutes", "1", "--json", *options]
        return json.loads(CliRunner().invoke(app, words).output).keys()

    assert keys("--mode", " Hill") - keys() == {"a_rounds", "b_rounds"}


def test_a_mode_without_equal_sides_is_refused():
    with pytest.raises(UserError, match="unknown mode"):
        api.duel("ace", "hunter", mode="waves")


def test_stand_off_is_no_win():
    assert not duel(["turret"], ["turret"]).engaged


def test_several_pilots_share_a_sides_ships():
    rollouts = duel_rollouts(["ace", "miner", "turret"], ["hunter"], minutes=9, seed=0)
    pilots = [pilot for flight in rollouts for pilot in flight.pilots]
    assert [pilots.count(name) for name in ("ace", "miner", "turret", "hunter")] == [5, 5, 5, 15]
    assert sum(flight.seconds for flight in rollouts) == 9 * 60


@pytest.mark.parametrize("minutes", [0, -1, float("nan"), 1e9])
def test_impossible_length_is_refused(minutes):
    with pytest.raises(UserError, match="a duel lasts"):
        duel(["ace"], ["ace"], minutes)
