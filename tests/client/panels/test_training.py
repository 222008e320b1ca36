from neatrumble_client.panels.training import position_of, value_at
from neatrumble_shared.rewards import DEFAULT_REWARDS

HALF_BAR = 97  # pixels at 1280×720


def test_every_default_shows_as_a_bar_and_can_be_set_again_by_mouse():
    reachable = {value_at(pixel / HALF_BAR) for pixel in range(-120, 121)}
    for value in DEFAULT_REWARDS.values():
        assert value in reachable
        assert value == 0 or abs(position_of(value)) * HALF_BAR >= 9
    assert (min(reachable), max(reachable)) == (-1, 1)
