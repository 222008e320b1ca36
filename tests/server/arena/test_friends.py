import pytest
from pytest import approx

from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import TICK_RATE
from tests.support.stage import Stage


@pytest.mark.parametrize(
    ("distance", "together", "guard"), [(100, 1, 1), (330, 0.5, 0.8), (580, 0, 0.5), (1100, 0, 0)]
)
def test_closeness_to_team_mates_and_owner_is_tallied(distance, together, guard):
    stage = Stage()
    owner = stage.ship(300, 500, team=40)
    seat = stage.ship(300 + distance, 500, team=40, owner=owner)
    stage.ship(300 + distance, 600, team=2)
    stage.run(TICK_RATE)
    tally = stage.tally(seat)
    assert (tally["together"], tally["guard"]) == approx((together, guard), abs=0.01)
    assert stage.tally(owner)["guard"] == 0


def test_an_owner_is_sensed_from_afar_while_flying_and_forgotten_on_leaving():
    stage = Stage()
    owner = stage.ship(100, 2200, shield=50)
    seat = stage.ship(100, 100, owner=owner)
    assert stage.sense(seat, "owner.dy", "owner.shield") == [1, 0.5]
    stage[owner].alive = False
    assert stage.sense(seat, "owner.seen") == [0]
    stage.match.remove(owner)
    assert stage.ship(500, 500) == owner
    assert stage.sense(seat, "owner.seen") == [0]


def test_an_owner_must_be_a_seat():
    with pytest.raises(UserError, match="one of the 16 seats"):
        Stage().match.add_pilot("ace", owner=16)
