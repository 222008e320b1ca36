import pytest

from neatrumble_shared.rules import PROTECTION, TICK_RATE
from tests.support.stage import Stage

TICKS = round(PROTECTION * TICK_RATE)


def test_enemies_pass_over_a_newcomer_whose_protection_lasts():
    stage = Stage()
    ann, turret = (
        stage.ship(500, 500, newcomer=True, protection=TICKS),
        stage.ship(700, 500, "turret"),
    )
    stage.run(60 * TICK_RATE)
    assert (stage[ann].protection, stage.world.shots_fired) == (TICKS, 0)
    assert stage.sense(turret, "ship1.seen", "enemy.seen") == [0, 0]
    assert stage.sense(ann, "ship1.seen") == [1]


@pytest.mark.parametrize(
    ("controls", "left"), [({"move_y": -0.1}, TICKS - 10), ({"fire_x": -1}, 0), ({"mine": True}, 0)]
)
def test_any_control_makes_it_a_ship_like_the_others(controls, left):
    stage = Stage()
    ann, turret = (
        stage.ship(500, 500, newcomer=True, protection=TICKS),
        stage.ship(700, 500, "turret"),
    )
    stage.tap(ann, **controls)
    stage.run(10)
    assert stage[ann].protection == left and stage.tally(turret)["shots"] > 0
