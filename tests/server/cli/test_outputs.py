"""Every command that writes a file it is told to, against every file that it must not write."""

import os
import shutil
from pathlib import Path

import pytest

from neatrumble_server.library.library import Library

DB = "--db sqlite:///lib.sqlite"
# A command, and the file that it writes.
WRITERS = {
    f"train v --arena-hours 0.2 --workers 1 {DB} --csv out.csv": "out.csv",
    f"train v --arena-hours 0.2 --workers 1 {DB} --plot out.png": "out.png",
    f"tournament ace turret --minutes 1 --workers 1 {DB} --csv out.csv": "out.csv",
    f"tournament ace turret --minutes 1 --workers 1 {DB} --duels out.csv": "out.csv",
    f"library export starter out.rumble {DB}": "out.rumble",
    f"library backup out.sqlite {DB}": "out.sqlite",
    f"duel ace turret --minutes 0.1 {DB} --record out.replay": "out.replay",
    "fsm draw chaser": "chaser.png",
    "fsm new out.toml": "out.toml",
    "experiment xor --setup neatrumble --runs 1 --workers 1 --out .": "runs.csv",
}


@pytest.fixture(scope="module")
def fresh_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "lib.sqlite"
    Library(f"sqlite:///{path}").close()
    return path


@pytest.fixture
def library(fresh_library, tmp_path):
    return Path(shutil.copy(fresh_library, tmp_path))


def test_curves_cannot_be_written_over_the_library(server, library):
    before = library.read_bytes()
    refusal = server(f"train v --arena-hours 0.2 --workers 1 {DB} --csv lib.sqlite")
    assert "the library itself" in refusal
    assert library.read_bytes() == before


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_only_force_replaces_a_file(server, library, command, name):
    Path(name).write_text("precious")
    assert "pass --force" in server(command)
    assert Path(name).read_text() == "precious"
    assert "v@1" not in server(f"library list {DB}")
    assert not server(f"{command} --force").startswith("error")
    assert Path(name).read_bytes() != b"precious"


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_not_even_force_touches_a_library_or_its_side_files(server, library, command, name):
    before = library.read_bytes()
    for suffix in ("", "-wal", "-shm", "-journal", "-1f.lock"):
        Path(name).symlink_to(f"lib.sqlite{suffix}")
        assert "library" in server(f"{command} --force").partition("error:")[2]
        Path(name).unlink()
    assert library.read_bytes() == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("train v --recipe in.toml --csv in.toml", "in.toml"),
        ("train v --from in.toml --csv ./in.toml", "in.toml"),
        ("fsm draw in.svg --out in.svg", "in.svg"),
        ("experiment xor --config summary.json --out . --workers 1", "summary.json"),
    ],
)
def test_not_even_force_touches_a_commands_input(server, command, name):
    text = 'states = ["idle"]' if command.startswith("fsm") else "# mine"
    Path(name).write_text(text)
    assert "what this command reads" in server(f"{command} --force")
    assert Path(name).read_text() == text


def test_two_outputs_need_two_files(server):
    assert "two outputs" in server("tournament ace turret --csv a.csv --duels ./a.csv")
