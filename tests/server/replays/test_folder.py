import pytest

from neatrumble_server.library.database import parse_url
from neatrumble_server.replays.folder import ReplayFolder, folder_of
from neatrumble_shared.errors import UserError
from tests.support.replays import DUEL


def test_the_oldest_make_way_and_the_budget_is_never_passed(tmp_path):
    data = DUEL.read_bytes()
    folder = ReplayFolder(tmp_path, 3.5 * len(data) / 1e6)
    (tmp_path / "mine.replay").write_bytes(data)
    assert [folder.add(data) for _ in range(11)] == list(range(1, 12))
    assert list(folder.headers()) == [11, 10, 9]
    assert {path.stem for path in tmp_path.iterdir()} == {"9", "10", "11", "mine"}
    assert folder.read(9) == data
    with pytest.raises(UserError, match="no replay 8"):
        folder.read(8)
    with pytest.raises(UserError, match="replay_megabytes"):
        folder.add(4 * data)
    (tmp_path / "10.replay").write_bytes(data[:20])
    assert list(folder.headers()) == [11, 9]


def test_each_server_of_each_library_has_a_folder_of_its_own(tmp_path):
    urls = [f"sqlite:///{tmp_path}/{name}.sqlite" for name in "ab"]
    urls += [f"postgresql://ann:secret@localhost/{name}" for name in "ab"]
    folders = [folder_of(parse_url(url), name) for url in urls for name in ("main", "..", "a/b")]
    assert len(set(folders)) == 12
    assert all(f.resolve().parent.name.endswith("-replays") for f in folders)
    assert "secret" not in str(folders)


def test_any_servers_name_gives_a_folder_that_every_system_allows(tmp_path):
    url = parse_url(f"sqlite:///{tmp_path}/library.sqlite")
    names = [folder_of(url, name).name for name in ("Main", "Con", "花" * 64, "花" * 63)]
    assert names[0] == "main" and names[1] != "con"
    assert len(set(names)) == 4 and max(map(len, names)) <= 64
