"""What earlier releases stored must open whole."""

import gzip
import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from neatrumble_server import library as package
from neatrumble_server.library import files
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.backup import restore
from neatrumble_server.library.courses import load_course
from neatrumble_server.library.history import History
from neatrumble_server.library.journal import Journal
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import BUILT_IN
from neatrumble_server.library.schema import revision_of
from tests.server.library.make_fixtures import FOLDER, TRAINING, facts
from tests.support.courses import EVERY_SETTING

STEMS = sorted(path.stem for path in FOLDER.glob("*.json"))


def check(library, stem, ref):
    expected, found = json.loads((FOLDER / f"{stem}.json").read_text())[ref], facts(library, ref)
    assert found == expected | {
        key: pytest.approx(expected[key]) for key in ("tallies", "responses")
    }
    is_recorded = ref == "Café@1" and not stem.startswith(("format1", "format2"))
    assert library.training(ref) == (TRAINING if is_recorded else None)
    for bot in library.load(ref).bots:
        bot.give_birth()


def test_the_present_format_has_fixtures(home):
    with home.database.reading() as session:
        revision = revision_of(session.connection(), "")
    assert f"format{files.FORMAT_VERSION}-schema{revision}" in STEMS


@pytest.mark.parametrize("stem", STEMS)
def test_an_old_file_imports(library, stem):
    check(library, stem, library.import_((FOLDER / f"{stem}.rumble").read_bytes()).ref)


@pytest.mark.parametrize("stem", STEMS)
def test_an_old_database_restores_and_opens(library, stem, tmp_path):
    path = tmp_path / "old.sqlite"
    path.write_bytes(gzip.decompress((FOLDER / f"{stem}.sqlite.gz").read_bytes()))
    restore(library.database, path)
    with Library(f"sqlite:///{path}") as upgraded:
        for opened in (library, upgraded):
            for ref in ("Café@1", "duo@1", Autosaves(opened, "main").resume().info.ref):
                check(opened, stem, ref)
            assert opened.info("duo").parents == ["Café@1", "gone@1"]
            journal = Journal(opened.database, "main")
            assert [entry.who for entry in journal.entries()] == ["Zoë"]
            assert journal.recall("example") == {"key": "value"}
            history, has_history = History(opened.database, "main"), "format1" not in stem
            assert history.curves(["a"], 0, 2, 1) == {"a": [(1, 0.7)] * has_history}
            assert [mark.who for mark in history.marks("a", 0)] == ["Zoë"] * has_history
            if "format1" not in stem:
                assert load_course(opened, EVERY_SETTING.name) == EVERY_SETTING
                assert opened.load("Café/Mira").bots[0].courses == (EVERY_SETTING,)


def test_the_last_bots_of_an_old_server_are_never_thinned(tmp_path):
    path = tmp_path / "old.sqlite"
    path.write_bytes(gzip.decompress((FOLDER / "format1-schema0001.sqlite.gz").read_bytes()))
    with Library(f"sqlite:///{path}") as upgraded:
        assert upgraded.info("auto:main@1").kept and not upgraded.info("duo").kept


def test_every_shipped_save_is_sound_and_has_a_reserved_name():
    for path in (Path(package.__file__).parent / "builtin").glob(f"*{files.SUFFIX}"):
        assert path.stem in BUILT_IN
        assert files.bots_in(files.decode(path.read_bytes()))


def test_a_file_whose_name_a_pilot_has_since_taken_imports(library):
    file = files.decode((FOLDER / "format1-schema0001.rumble").read_bytes())
    assert library.import_(files.encode(replace(file, name="Veteran"))).ref == "Veteran-saved@1"
