import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from neatrumble_server.cli.library.change import parse_part
from neatrumble_server.cli.main import app
from neatrumble_server.library import exchange
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.journal import Journal, LogEntry
from neatrumble_server.library.library import Library
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.requests import MixPart
from tests.support.saves import small_bot


def run(line):
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def ask(line):
    return json.loads(run(f"{line} --json"))


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(exchange, "BUILT_IN_FOLDER", tmp_path)
    with Library() as opened:
        opened.save("ann", [small_bot(1)], author="Ann", note="[bold]wary[/bold]")
        opened.save("bob", [small_bot(2)])
        yield opened


def test_list_and_show(library):
    listed = [(s["name"], s["version"], s["digest"]) for s in ask("library list")]
    assert listed == [(name, 1, library.info(name).digest) for name in ("bob", "ann")]
    assert "[bold]wary[/bold]" in run("library list ann")
    assert "bob" not in run("library list ann")
    assert [m["rank"] for m in ask("library show ann --genomes")["genomes"]] == [1, 2, 3, 4]
    assert library.info("ann").digest in run("library show ann --genomes")


def test_mix_branch_lineage_and_delete():
    assert ask("library mix duo move=ann shoot=bob:1-2")["parents"] == ["ann@1", "bob@1"]
    assert ask("library branch duo next --author Cy --note hello")["author"] == "Cy"
    assert run("library delete duo") == "Deleted duo@1\n"
    assert [s["ref"] for s in ask("library lineage ann")] == ["ann@1", "duo@1", "next@1"]
    assert "deleted" in run("library lineage next")


@pytest.mark.parametrize(
    "command",
    [
        "library branch reds made",
        "library mix made bob reds",
        "train made --from reds --arena-hours 0.2 --workers 1",
        "train made --from reds/Vega --course beacon --arena-hours 0.01",
        "course forget beacon reds",
    ],
)
def test_what_a_command_makes_from_a_private_save_is_private_to_its_owner(library, command):
    bot = small_bot(3, refinement={"share": 0.0})
    bot.keep_course(shipped_courses()["beacon"])
    library.save("reds", [bot], owner="an id", private=True)
    made = ask(command)
    assert library.private_saves(["an id"]) == {"reds@1", f"{made['name']}@{made['version']}"}


@pytest.mark.parametrize(
    ("typed", "part"),
    [
        ("ann@2/Vega", MixPart("ann@2/Vega")),
        ("shoot=my bots: 1, 4 - 6", MixPart("my bots", "shoot", ranks=(1, 4, 5, 6))),
        ("move=auto:main@7:0", MixPart("auto:main@7", "move", ranks=(0,))),
    ],
)
def test_parts_are_read_as_typed(typed, part):
    assert parse_part(typed) == part


@pytest.mark.parametrize("typed", ["", "move=", "ann:", "ann:3-1", "ann:x", "a=b=c"])
def test_a_bad_part_is_refused(typed):
    with pytest.raises(UserError, match="expected"):
        parse_part(typed)


def test_export_import_backup_and_restore_keep_the_digest(postgres_url):
    digest = ask("library export ann ann.rumble")["digest"]
    assert ask("library import ann.rumble --name gift --db sqlite:///other.db")["digest"] == digest
    assert ask("library backup all.sqlite")["saves"] == 2
    run(f"library restore all.sqlite --db {postgres_url}")
    assert ask(f"library show ann --db {postgres_url}")["digest"] == digest


def test_no_file_is_overwritten_unasked(library, tmp_path):
    run("library export ann ann.rumble")
    run("library export ann ann.rumble")
    run("library backup all.sqlite")
    for line in ("library export bob ann.rumble", "library backup all.sqlite"):
        with pytest.raises(UserError, match="already exists"):
            run(line)
    for line in (
        f"library export bob {library.database} --force",
        f"tournament --csv {library.database}",
    ):
        with pytest.raises(UserError, match="the library itself"):
            run(line)
    run("library export bob ann.rumble --force")
    assert (tmp_path / "ann.rumble").read_bytes() == library.export("bob")[1]


@pytest.mark.parametrize(
    "line",
    [
        "library export ann x.csv",
        "library export ann x.Zip",
        "library backup x.sql",
        "course export maze x.json",
        "tournament ann bob --minutes 1 --workers 1 --duels x.xlsx",
        "train cy --arena-hours 0.2 --workers 1 --csv x.png",
        "duel ace turret --minutes 1 --record x.gif",
    ],
)
def test_a_name_that_promises_another_format_is_refused(line, tmp_path):
    with pytest.raises(UserError, match=r"x\.\w+ would not be a \.\w+ file; end it in \.\w+"):
        run(line)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["ann", "ann.v2", "ANN.Rumble"])
def test_any_other_name_will_do(name, library, tmp_path):
    run(f"library export ann {name}")
    assert (tmp_path / name).read_bytes() == library.export("ann")[1]


def test_autosaves_rollback_and_log(library):
    autosaves = Autosaves(library, "club")
    good, _ = (autosaves.write([small_bot(seed)]) for seed in (3, 4))
    Journal(library.database, "club").record([LogEntry(1e9, "Ann", "steer", "fire=-1")])
    assert [s["ref"] for s in ask("library autosaves")] == ["auto:club@2", "auto:club@1"]
    assert "auto:club@1" in run("library rollback auto:club@1")
    assert autosaves.pending_rollback() == good.ref
    assert "fire=-1" in run("library log Club")
    with pytest.raises(UserError, match="did you mean 'club'"):
        run("library log clubs")
    with pytest.raises(UserError, match="name an autosave"):
        run("library rollback ann@1")


def test_the_ladder_is_brought_up_to_date_and_shown(library):
    library.delete("bob")
    ranked = [rung["name"] for rung in ask("library ladder")]
    assert ranked[:5] == ["veteran", "ace", "orbiter", "turret", "hunter"]
    assert set(ranked[5:]) == {"miner", "ann@1"}
    assert "±" in run("library list")


def test_a_tournament_writes_its_ranking_and_duels(tmp_path):
    result = ask("tournament ann ANN@1 bob Ace --minutes 1 --workers 1 --csv r.csv --duels d.csv")
    ranking, duels = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("r.csv", "d.csv")
    )
    assert [row["name"] for row in ranking] == [row["name"] for row in result["ranking"]]
    assert (ranking[0]["name"], len(ranking), len(duels)) == ("ace", 3, 3)
    with pytest.raises(UserError, match="different entrants"):
        run("tournament ann ann@1")


def test_a_refusal_is_one_plain_line():
    program = "from neatrumble_server.cli.main import main; main()"
    command = [sys.executable, "-c", program, "library", "import", "missing.rumble", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: cannot read missing.rumble: No such file or directory\n"
