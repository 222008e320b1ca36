import pytest

from neatrumble_client.screens.menu import MenuScreen
from neatrumble_client.ui.files import FileDialog


@pytest.fixture
def folder(hands, tmp_path, monkeypatch):
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "Mine.TOML").write_text("")
    (tmp_path / "bots" / "notes.txt").write_text("")
    monkeypatch.chdir(tmp_path)
    hands.app.show(MenuScreen([], False))
    return tmp_path / "bots"


def test_player_browses_to_a_file(hands, folder):
    chosen = []
    hands.app.dialog = FileDialog("Open", ".toml", chosen.append)
    hands.click("file:bots")
    assert "file:notes.txt" not in hands.ui.targets
    hands.click("file:Mine.TOML", "Open!")
    assert chosen == [folder / "Mine.TOML"]


def test_missing_file_is_named(hands, folder):
    hands.app.dialog = FileDialog("Open", ".toml", pytest.fail)
    hands.fill("File", "nothing.toml")
    hands.click("Open!")
    assert "nothing.toml" in hands.app.dialog.trouble


def test_file_is_replaced_only_after_asking(hands, folder):
    chosen = []
    hands.app.dialog = FileDialog("Save", ".txt", chosen.append, "bots/notes.txt")
    hands.click("Save!")
    assert not chosen
    hands.click("Replace!")
    assert chosen == [folder / "notes.txt"]
