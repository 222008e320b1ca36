from neatrumble_client.panels.training import position_of, value_at
from neatrumble_shared.rewards import DEFAULT_REWARDS

HALF_BAR = 97  # pixels at 1280×720


def test_every_default_shows_as_a_bar_and_can_be_set_again_by_mouse():
    for term, value in DEFAULT_REWARDS.items():
        reachable = {value_at(term, pixel / HALF_BAR) for pixel in range(-120, 121)}
        assert value in reachable
        assert value == 0 or abs(position_of(term, value)) * HALF_BAR >= 9
        assert (min(reachable), max(reachable)) == (-1, 1)


def test_half_way_along_a_dial_is_half():
    assert value_at("speed", -0.5) == position_of("speed", -0.5) == -0.5
    assert value_at("kill", -0.5) == -0.25
