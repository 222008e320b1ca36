import pytest

from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS


@pytest.fixture
def blank():
    return blank_bot("Vega", *PRESETS["default"], 1)
