from pathlib import Path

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
    user.app.dialog = FileDialog("Save", ".txt", chosen.append, "notes.txt")
    user.click("file:bots")
    user.click("Save!")
    assert not chosen
    user.click("Replace!")
    assert chosen == [folder / "notes.txt"]


@pytest.mark.parametrize(
    ("wanted", "name"),
    [
        ("auto:main-3.rumble", "auto-main-3.rumble"),
        ('Left/right\\"up"? <*|.toml', "Left-right--up-- ---.toml"),
        ("Aux.toml", "_Aux.toml"),
        ("com1 .v2.toml", "_com1 .v2.toml"),
        ("Conga 迷路.toml", "Conga 迷路.toml"),
    ],
)
def test_the_name_on_offer_is_one_that_every_system_allows(user, folder, wanted, name):
    chosen = []
    user.app.dialog = FileDialog("Save", Path(name).suffix, chosen.append, wanted)
    user.click("Save!")
    assert chosen == [folder.parent / name]


def test_a_written_file_gets_the_suffix_by_which_it_is_found_again(user, folder):
    chosen = []
    for typed in ("round 1.5", "round.TOML"):
        user.app.dialog = FileDialog("Save", ".toml", chosen.append, "new.toml")
        user.fill("File", typed)
        user.click("Save!")
    assert [path.name for path in chosen] == ["round 1.5.toml", "round.TOML"]


def test_a_typed_folder_is_entered_and_does_not_become_the_files_name(user, folder):
    chosen = []
    user.app.dialog = FileDialog("Save", ".toml", chosen.append, "new.toml")
    user.fill("File", "bots")
    user.press("return")
    user.press("return")
    assert chosen == [folder / "new.toml"]
