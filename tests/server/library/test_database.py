import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import event, inspect, make_url, text

from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.database import Database, Unavailable
from neatrumble_server.library.library import Library
from neatrumble_server.library.models import Base
from neatrumble_shared.errors import UserError
from tests.support.saves import digest_of, everything_in, small_bot
from tests.support.servers import until


def test_the_models_match_the_migrations(library):
    with library.database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"compare_type": True})
        assert compare_metadata(context, Base.metadata) == []
        for table in Base.metadata.sorted_tables:  # which Alembic does not compare
            key = inspect(session.connection()).get_pk_constraint(table.name)
            assert key["constrained_columns"] == [column.name for column in table.primary_key]


def test_a_failed_migration_leaves_nothing_half_done(database_url, monkeypatch):
    def upgrade_then_fail(*arguments, upgrade=command.upgrade):
        upgrade(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(command, "upgrade", upgrade_then_fail)
    with pytest.raises(KeyboardInterrupt):
        Library(database_url)
    with closing(Database(database_url)) as database:
        assert inspect(database.engine).get_table_names() == []


def test_a_newer_database_is_refused_and_left_alone(library, database_url):
    library.save("ann", [small_bot()])
    with library.database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = everything_in(library)
    with pytest.raises(UserError, match="newer neatrumble"):
        Library(database_url)
    assert everything_in(library) == before


def test_another_programs_database_or_file_is_left_alone(sqlite_url):
    path = Path(make_url(sqlite_url).database)
    with closing(Database(sqlite_url)) as database, database.writing() as session:
        session.execute(text("CREATE TABLE recipes (name TEXT)"))
    for content, reason in [(path.read_bytes(), "other tables"), (b"a letter" * 99, "not a data")]:
        path.write_bytes(content)
        with pytest.raises(UserError, match=reason):
            Library(sqlite_url)
        assert path.read_bytes() == content


def test_the_default_library_is_a_private_file_in_the_data_folder():
    with Library() as library:
        path = Path(str(library.database))
    assert path == Path(os.environ["XDG_DATA_HOME"]) / "neatrumble" / "library.sqlite"
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("url", "reason"),
    [("saves.db", "sqlite:///FILE"), ("mysql://x/y", "not supported"), ("sqlite://", "in memory")],
)
def test_a_bad_url_is_refused(url, reason):
    with pytest.raises(UserError, match=reason):
        Library(url)


def test_the_short_postgres_scheme_works(postgres_url):
    with Library(postgres_url.replace("postgresql://", "postgres://")) as library:
        assert library.saves() == []


def test_a_locked_library_can_be_read_and_saves_again_once_it_is_free(library, database_url):
    library.save("ann", [small_bot()])
    with library.database.writing():
        impatient = Library(database_url, patience=0.1)
        assert impatient.load("ann").info.version == 1
        with pytest.raises(Unavailable, match="lock"):
            impatient.save("ann", [small_bot()])
    with impatient:
        assert impatient.save("ann", [small_bot()]).version == 2


def test_a_full_library_refuses_a_save_whole_and_recovers(home):
    home.save("ann", [small_bot()])
    before, engine = everything_in(home), home.database.engine

    def no_room(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    event.listen(engine, "checkout", no_room)
    with pytest.raises(Unavailable, match="full"):
        home.save("ann", [small_bot(1, size=60)])
    assert everything_in(home) == before
    event.remove(engine, "checkout", no_room)
    engine.dispose()
    assert home.save("ann", [small_bot(1, size=60)]).version == 2


def test_a_stopped_postgresql_is_reported_without_its_password_and_recovers(postgres):
    with Library(postgres.url) as library:
        library.save("ann", [small_bot()])
        autosaves = Autosaves(library, "main")
        assert autosaves.claim()
        postgres.stop()
        with pytest.raises(Unavailable) as refusal:
            library.save("ann", [small_bot()])
        assert str(refusal.value).isprintable()
        assert make_url(postgres.url).password not in str(refusal.value)
        with pytest.raises(Unavailable):
            autosaves.write([small_bot()])
        postgres.start()
        assert library.save("ann", [small_bot()]).version == 2
        autosaves.write([small_bot()])
        autosaves.renew_claim()
        assert not Autosaves(library, "main").claim()
        autosaves.release()


_SAVE_FOR_EVER = """
import itertools, sys
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.library import Library
from tests.support.saves import small_bot
library = Library(sys.argv[1])
autosaves = Autosaves(library, "main")
for seed in itertools.count():
    autosaves.write([small_bot(2 * seed)])
    info = library.save("ann", [small_bot(2 * seed + 1)])
    print(info.ref, info.digest, flush=True)
"""


def test_killing_a_writer_loses_no_confirmed_save(library, database_url):
    arguments, root = (
        [sys.executable, "-c", _SAVE_FOR_EVER, database_url],
        Path(__file__).parents[3],
    )
    with subprocess.Popen(arguments, cwd=root, stdout=subprocess.PIPE, text=True) as writer:
        confirmed = [writer.stdout.readline() for _ in range(8)]
        time.sleep(0.02)  # well into its next save
        writer.kill()
        confirmed += [line for line in writer.stdout if line.endswith("\n")]
    for ref, digest in map(str.split, confirmed):
        assert digest_of(library.load(ref).bots) == digest
    for info in Autosaves(library, "main").history():
        assert digest_of(library.load(info.ref).bots) == info.digest


def saves_in_a_copy_of(library, folder):
    """By another process, since closing the file here would drop SQLite's locks on it."""
    copy = folder / f"{len(list(folder.iterdir()))}.sqlite"
    program = "import shutil, sys; shutil.copyfile(*sys.argv[1:])"
    subprocess.run([sys.executable, "-c", program, str(library.database), copy], check=True)
    with Library(f"sqlite:///{copy}") as copied:
        return [copied.load(info.ref).info for info in copied.saves()]


def test_the_file_alone_has_every_confirmed_save_while_the_library_is_open(home, tmp_path):
    saved = [home.save("ann", [small_bot(seed)]) for seed in range(4)]
    assert saves_in_a_copy_of(home, tmp_path) == saved[::-1]


def test_a_save_is_confirmed_once_an_earlier_reader_lets_it_into_the_file(home, tmp_path):
    with ThreadPoolExecutor(1) as pool, home.database.reading() as session:
        assert session.scalar(text("SELECT count(*) FROM saves")) == 0
        saving = pool.submit(home.save, "ann", [small_bot()])
        until(lambda: home.has("ann"), 20)
        session.connection().rollback()
    assert saves_in_a_copy_of(home, tmp_path) == [saving.result()]


def test_on_windows_a_server_leaves_no_lock_files(sqlite_url, tmp_path, monkeypatch):
    unlink = Path.unlink

    def unless_open(path):
        if str(path) in [file.path for file in psutil.Process().open_files()]:
            raise PermissionError(13, "it is being used by another process")
        unlink(path)

    monkeypatch.setattr(Path, "unlink", unless_open)
    with Library(sqlite_url) as library:
        first, second = (Autosaves(library, name) for name in ("main", "club"))
        assert first.claim() and second.claim()
        first.release()
        assert len(list(tmp_path.glob("*.lock"))) == 2
        second.release()
    assert not list(tmp_path.glob("*.lock"))


def test_on_macos_a_commit_goes_through_the_drives_cache(home):
    with home.database.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
