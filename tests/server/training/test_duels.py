import pytest

from neatrumble_server.training.duels import duel, duel_rollouts
from neatrumble_shared.errors import UserError


def test_ace_beats_hunter_and_is_level_with_itself():
    unequal, level = duel(["ace"], ["hunter"], seed=1), duel(["ace"], ["ace"], seed=1)
    assert 3 < unequal.low < unequal.ratio == unequal.b_lost / unequal.a_lost < unequal.high
    assert level.low < 1 < level.high
    assert unequal == duel(["ace"], ["hunter"], seed=1) != duel(["ace"], ["hunter"], seed=2)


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
