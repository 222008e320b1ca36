from itertools import combinations

import numpy as np
import pytest

from neatrumble_client.ui import theme
from neatrumble_shared.colours import PLAYER_COLOURS

# Full dichromacy on linear RGB, after Machado, Oliveira and Fernandes (2009).
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def lab(colour, vision):
    seen = (np.array(VISIONS[vision]) @ (np.array(colour) / 255) ** 2.2).clip(0, 1)
    x, y, z = np.cbrt(TO_XYZ @ seen / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def difference(one, other, vision):
    """CIE76, in which about 2 is just noticeable."""
    return np.linalg.norm(lab(one, vision) - lab(other, vision))


@pytest.mark.parametrize("vision", VISIONS)
def test_players_colours_stay_apart(vision):
    for (name, one), (other_name, other) in combinations(PLAYER_COLOURS.items(), 2):
        assert difference(one, other, vision) > 20, (name, other_name)


@pytest.mark.parametrize("vision", VISIONS)
def test_reward_and_punishment_stay_apart(vision):
    assert difference(theme.GOOD, theme.BAD, vision) > 30
