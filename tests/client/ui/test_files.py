import pytest

from neatrumble_client.screens.menu import MenuScreen
from neatrumble_client.ui.files import FileDialog


@pytest.fixture
def folder(user, tmp_path, monkeypatch):
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "Mine.TOML").write_text("")
    (tmp_path / "bots" / "notes.txt").write_text("")
    monkeypatch.chdir(tmp_path)
    user.app.show(MenuScreen([], False))
    return tmp_path / "bots"


def test_player_browses_to_a_file(user, folder):
    chosen = []
    user.app.dialog = FileDialog("Open", ".toml", chosen.append)
    user.click("file:bots")
    assert "file:notes.txt" not in user.ui.targets
    user.click("file:Mine.TOML", "Open!")
    assert chosen == [folder / "Mine.TOML"]


def test_missing_file_is_named(user, folder):
    user.app.dialog = FileDialog("Open", ".toml", pytest.fail)
    user.fill("File", "nothing.toml")
    user.click("Open!")
    assert "nothing.toml" in user.app.dialog.trouble


def test_file_is_replaced_only_after_asking(user, folder):
    chosen = []
    user.app.dialog = FileDialog("Save", ".txt", chosen.append, "bots/notes.txt")
    user.click("Save!")
    assert not chosen
    user.click("Replace!")
    assert chosen == [folder / "notes.txt"]
