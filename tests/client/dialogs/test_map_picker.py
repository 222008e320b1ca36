import pytest

from neatrumble_client.screens import new_game
from tests.support.maps import DIVIDED


def test_a_map_from_a_file_survives_a_second_look_at_the_maps(user, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(
        new_game, "Starting", lambda app, lan, options, *_: started.extend(options) or app.screen
    )
    (path := tmp_path / "mine.toml").write_text(DIVIDED)
    user.app.show(new_game.NewGameScreen(False, [], pytest.fail))
    user.click("Map", "From a file…")
    user.fill("File", str(path))
    user.click("Open!", "Choose!", "Map", "Choose!", "Start")
    assert started == [f"--map={path}"]
