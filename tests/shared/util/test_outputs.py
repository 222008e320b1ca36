import sqlite3
from contextlib import closing

import pytest

from neatrumble_shared.errors import UserError
from neatrumble_shared.util.outputs import Outputs, default_library


def test_a_library_that_is_not_made_yet_is_kept_free(tmp_path, monkeypatch):
    monkeypatch.setenv("NEATRUMBLE_DB", f"sqlite:///{tmp_path / 'b'}")
    default_library().parent.mkdir(parents=True)
    for path in (tmp_path / "a", tmp_path / "a-wal", tmp_path / "b", default_library()):
        with pytest.raises(UserError, match="library"):
            Outputs(path, force=True, db=f" SQLite:///{tmp_path / 'a'}?timeout=1")


def test_the_guard_looks_again_when_the_work_is_done(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    careful, forced = Outputs(one, force=False), Outputs(other, force=True)
    one.write_text("made meanwhile")
    with closing(sqlite3.connect(other)) as database:
        database.execute("CREATE TABLE saves (id)")
    with pytest.raises(UserError, match="already exists"):
        careful.write(one, b"new")
    with pytest.raises(UserError, match="another database"):
        forced.write(other, b"new")
    assert one.read_text() == "made meanwhile"
    assert sorted(tmp_path.iterdir()) == [one, other]


def test_an_empty_file_holds_nothing_to_lose(tmp_path):
    (tmp_path / "a").touch()
    Outputs(tmp_path / "a", force=False).write(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"
