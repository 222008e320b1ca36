import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from neatrumble_server.host.net.certificate import load_certificate
from neatrumble_server.host.settings import Settings
from neatrumble_server.library import ratings
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.backup import back_up, restore
from neatrumble_server.library.courses import save_course
from neatrumble_server.library.history import History, Mark, Sample
from neatrumble_server.library.journal import Journal, LogEntry
from neatrumble_server.library.library import Library
from neatrumble_server.library.records import Rating
from neatrumble_server.replays.folder import ReplayFolder, folder_of
from neatrumble_shared.errors import UserError
from tests.support.courses import EVERY_SETTING
from tests.support.saves import digest_of, everything_in, small_bot
from tests.support.servers import until


def populate(library):
    """Put something in every table."""
    library.save("ann", [small_bot(1)], note="naïve")
    library.save("gone", [small_bot(2)], parents=["ann"])
    library.delete("gone")
    ratings.record(library.database, "ann", Rating(900.5, 20, 1))
    Autosaves(library, "main").write([small_bot(3)])
    Journal(library.database, "main").record([LogEntry(1, "Ann", "save")])
    Journal(library.database, "main").remember("code", {"join": "abc"})
    History(library.database, "main").record([Sample(1, {"a": 0.7}), Mark(2, "Ann", "did", ["a"])])
    save_course(library, EVERY_SETTING, author="Ann")
    assert all(everything_in(library).values())


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a backup #1.sqlite"


def test_a_backup_of_either_kind_restores_everything(library, home, file):
    populate(library)
    assert back_up(library.database.url, file) == 1
    assert restore(home.database, file) == 1
    assert everything_in(home) == everything_in(library)
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0  # it holds the codes


@pytest.mark.parametrize("source", ["a backup", "the live file"])
def test_sqlite_restores_into_either_kind_and_saving_goes_on(library, home, file, source):
    populate(home)
    back_up(home.database.url, file)
    restore(library.database, file if source == "a backup" else Path(str(home.database)))
    assert everything_in(library) == everything_in(home)
    assert digest_of(library.load("ann").bots) == home.info("ann").digest
    assert library.save("gone", [small_bot(4)]).version == 2


def certificate():
    return load_certificate(Settings()).fingerprint


def replays(library, server):
    return ReplayFolder(folder_of(library.database.url, server), 1)


def move_to_a_new_machine(monkeypatch, folder):
    for variable in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(folder))


@pytest.mark.parametrize("direction", [1, -1])
def test_a_backup_brings_the_certificate_and_the_recorded_challenges_to_a_new_machine(
    library, home, file, direction, monkeypatch, tmp_path
):
    old, new = (library, home)[::direction]
    servers, known = ["main", "Zoë's club.", "con", "é" * 30], certificate()
    for server in servers:
        replays(old, server).add(b"first")
        replays(old, server).add(server.encode())
    back_up(old.database.url, file)
    move_to_a_new_machine(monkeypatch, tmp_path / "new")
    restore(new.database, file)
    assert certificate() == known
    assert os.name == "nt" or (tmp_path / "new/neatrumble/server.pem").stat().st_mode & 0o077 == 0
    for server in servers:
        assert [replays(new, server).read(number) for number in (1, 2)] == [
            b"first",
            server.encode(),
        ]


def test_another_certificate_is_replaced_only_when_asked_and_never_lost(
    home, file, monkeypatch, tmp_path, caplog
):
    known = certificate()
    back_up(home.database.url, file)
    move_to_a_new_machine(monkeypatch, tmp_path / "new")
    own = certificate()
    restore(home.database, file)
    assert certificate() == own != known and "--replace" in caplog.text
    restore(home.database, file, replace=True)
    [aside] = (tmp_path / "new/neatrumble").glob("*.old")
    assert certificate() == known
    assert load_certificate(Settings(certificate=str(aside))).fingerprint == own


def test_a_backup_taken_while_a_server_saves_is_whole(library, home, file):
    autosaves = Autosaves(library, "main")
    autosaves.write([small_bot(0)])
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [autosaves.write([small_bot(seed)]) for seed in range(30)])
        while True:
            back_up(library.database.url, file, force=True)
            restore(home.database, file, replace=True)
            for info in Autosaves(home, "main").history():
                assert digest_of(home.load(info.ref).bots) == info.digest
            if writing.done():
                break
    assert len(writing.result()) == 30


def test_restoring_over_saves_takes_asking_for(library, home, file):
    populate(home)
    back_up(home.database.url, file)
    library.save("precious", [small_bot()])
    with pytest.raises(UserError, match="--replace"):
        restore(library.database, file)
    assert library.has("precious")
    restore(library.database, file, replace=True)
    assert everything_in(library) == everything_in(home)


def test_a_restore_waits_for_the_last_server_to_go(library, home, file):
    back_up(home.database.url, file)
    servers = [Autosaves(library, name) for name in ("main", "club")]
    assert all(server.claim() for server in servers)
    for server in servers:
        with pytest.raises(UserError, match="a server is using"):
            restore(library.database, file, replace=True)
        server.release()

    def restored():  # PostgreSQL takes a moment to see a session end
        with suppress(UserError):
            return restore(library.database, file) == 0

    until(restored, 20)


def test_built_in_saves_do_not_stand_in_the_way_and_are_still_there(
    home, file, shipped, sqlite_url
):
    populate(home)
    back_up(home.database.url, file)
    (shipped / "starter.rumble").write_bytes(home.export("ann")[1])
    with Library(sqlite_url) as library:
        restore(library.database, file)
        assert [info.ref for info in library.saves()] == ["starter@1", "ann@1"]


def test_a_bad_backup_is_refused_and_changes_nothing(library, home, file):
    populate(home)
    back_up(home.database.url, file)
    good = file.read_bytes()
    unsealed = good[:60] + bytes(4) + good[64:]
    library.save("precious", [small_bot()])
    before = everything_in(library)
    for data, statement, reason in [
        (b"", None, "not a backup"),
        (home.export("ann")[1], None, "not a backup"),
        (good[: len(good) // 2], None, "truncated"),
        (good.replace("naïve".encode(), b"cynic!"), None, "altered"),
        (unsealed[: len(good) // 2], None, "cannot be restored"),
        (unsealed, "UPDATE genomes SET data = x'00' WHERE id = 1", "does not match its digest"),
        (unsealed, "DELETE FROM genomes WHERE id = 1", "damaged"),
        (unsealed, "UPDATE alembic_version SET version_num = '9999'", "newer neatrumble"),
        (unsealed, "INSERT INTO files VALUES ('../1.replay', x'00')", "a file named"),
        (unsealed, "DROP TABLE alembic_version", "not a neatrumble library"),
    ]:
        file.write_bytes(data)
        if statement:
            with closing(sqlite3.connect(file, isolation_level=None)) as connection:
                connection.execute(statement)
        with pytest.raises(UserError, match=reason):
            restore(library.database, file, replace=True)
    assert everything_in(library) == before


def test_a_backup_can_be_used_as_a_library_and_restored_afterwards(library, home, file):
    populate(library)
    back_up(library.database.url, file)
    with Library(f"sqlite:///{file}") as used:
        used.save("later", [small_bot()])
    assert restore(home.database, file) == 2


def test_backing_up_a_mistyped_library_or_onto_itself_is_refused(home, file, tmp_path):
    with pytest.raises(UserError, match="there is no library"):
        back_up(f"sqlite:///{tmp_path}/typo.sqlite", file)
    with pytest.raises(UserError, match="the library itself"):
        back_up(home.database.url, Path(str(home.database)))
    assert not file.exists()
