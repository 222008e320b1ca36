"""What a restart keeps, applies and says. Each test is a few starts of one small server."""

import shutil
import subprocess

import pytest

from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.journal import Journal
from neatrumble_server.library.library import Library
from neatrumble_shared.wire import requests
from tests.support.saves import Clock, small_bot
from tests.support.servers import QUIET, SERVER, Server, ask, until


def restart(server, *options):
    """Return what the new start has logged."""
    server.dismiss()
    assert server.stop() == 0
    logged = len(server.log)
    return server.start(*options).log[logged:]


def ask_for_rollback(server, version):
    with Library(server.db) as library:
        Autosaves(library, "main").roll_back(version)


def play_daily(db, days):
    """As many short games, one a day, do to the autosaves."""
    clock = Clock(3e9)
    with Library(db, clock=clock) as library:
        for _ in range(days):
            clock.now += 86400
            Autosaves(library, "main").write([small_bot(size=2)])


def test_a_clean_stop_leaves_one_whole_file(tmp_path):
    with Server(tmp_path, "--bots", "1", "--from", "blank") as server:
        saved = ask(server.admin(), requests.Save("ann"))
        assert server.stop() == 0
    copy = shutil.copy(tmp_path / "library.sqlite", tmp_path / "copy.sqlite")
    with Library(f"sqlite:///{copy}") as library:
        assert library.load("ann").info.digest == saved.digest
    assert [path.name for path in tmp_path.glob("library.sqlite*")] == ["library.sqlite"]


def test_a_restore_is_refused_while_a_server_runs(server, tmp_path):
    def library(*words):
        command = [*SERVER, "library", *words, "--db", server.db]
        return subprocess.run(command, capture_output=True, text=True)

    assert library("backup", tmp_path / "b.sqlite").returncode == 0
    saved = ask(server.admin(), requests.Save("after the backup"))
    restored = library("restore", tmp_path / "b.sqlite", "--replace")
    assert (restored.returncode, "a server is using" in restored.stderr) == (1, True)
    assert ask(server.admin(), requests.Lineage(saved.ref)).saves


def test_the_same_from_resumes_and_afresh_begins_again(tmp_path):
    with Server(tmp_path, "--bots", "1", "--from", "duellist.toml") as server:
        ask(server.join("Ann"), requests.Steer({"mine": 0.7}))
        told = restart(server)
        assert server.status().rewards["mine"] == 0.7
        assert "--afresh begins again" in told
        assert "keeps the earlier bots in auto:main@" in restart(server, "--afresh")
        assert server.status().rewards["mine"] == 0


def test_trained_bots_outlast_any_number_of_easy_games(tmp_path):
    with Server(tmp_path, "--bots", "1", "--from", "blank") as server:
        ask(server.join("Ann"), requests.Steer({"mine": 0.7}))
        restart(server, "--from", "starter-easy")
        assert server.status().rewards["mine"] == 0
        server.stop()
    play_daily(server.db, 25)
    with Library(server.db) as library:
        assert any(info.rewards["mine"] == 0.7 for info in library.saves("auto:main"))


def test_fewer_bots_drops_shared_ones_and_says_where_they_are(tmp_path):
    with Server(tmp_path, "--bots", "3", "--from", "blank") as server:
        ann = server.join("Ann")
        ask(ann, requests.Adopt("Altair"))
        ask(ann, requests.Praise("Rigel"))
        told = restart(server, "--bots", "1")
        assert [(bot.name, bot.owner) for bot in server.status().bots] == [
            ("Vega", None),
            ("Altair", "Ann"),
        ]
        assert "dropped Rigel, kept in auto:main@4" in told
        server.stop()
    play_daily(server.db, 25)
    with Library(server.db) as library:
        assert library.load("auto:main@4/Rigel").bots


def test_a_rollback_happens_in_an_empty_game(tmp_path):
    with Server(tmp_path, "--bots", "1", settings=f"from = 'blank'\n{QUIET}") as server:
        ask(server.admin(), requests.Remove("Vega"))
        server.stop()
        ask_for_rollback(server, 1)
        assert [bot.name for bot in server.start().status().bots] == ["Vega"]
        assert "rolled back to auto:main@1" in server.log


def test_a_running_server_with_no_bots_rolls_back_or_says_why_not(tmp_path):
    settings = f"autosave_seconds = 0.5\nseats = 2\n{QUIET}"
    with Server(tmp_path, "--bots", "2", "--from", "blank", settings=settings) as server:
        admin = server.admin()
        for request in (*map(requests.Remove, ("Vega", "Rigel")), requests.AddPartner("ace")):
            ask(admin, request)
        ask_for_rollback(server, 1)
        until(lambda: "did not roll back to auto:main@1: it has 2 bots" in server.log, 20)
        ask(admin, requests.Remove("ace"))
        ask_for_rollback(server, 1)
        until(lambda: len(ask(admin, requests.GetStatus()).bots) == 2)


def test_a_new_game_says_that_it_cancels_a_rollback(tmp_path):
    server = Server(tmp_path, "--bots", "1", "--from", "starter-easy")
    play_daily(server.db, 2)
    ask_for_rollback(server, 1)
    with server:
        history = ask(server.admin(), requests.Browse(autosaves=True)).saves
        assert not any("rolled back" in save.note for save in history)
        assert "did not roll back to auto:main@1, since this start asks for a new" in server.log


@pytest.mark.parametrize("there, back", [("starter-easy", 0), ("starter", 1800)])
def test_bots_that_come_back_practise_as_they_did(server, there, back):
    def rests():
        ask(admin, requests.Lock(False))  # is answered once the set-up is stored
        with Library(server.db) as library:
            setup = Journal(library.database, "main").recall("setup")["free"]
        return {notes["rest"] for notes in setup["bots"].values()}

    admin = server.admin()
    ask(admin, requests.Load("starter-easy" if back else "starter"))
    ask(admin, requests.Load(there))
    assert rests() == {1800 - back}
    ask(admin, requests.RollBack(0))
    assert rests() == {back}
    ask(admin, requests.Load("beginning"))


def test_edited_settings_apply_or_are_named_and_the_rest_leave_players_changes_alone(tmp_path):
    def settings(partner, approach, more=""):
        return (
            f"partners = ['{partner}']\n{QUIET}[rewards]\napproach = {approach}\nfire = 0.1\n{more}"
        )

    with Server(tmp_path, "--bots", "2", settings=settings("hunter", 0.3)) as server:
        ann = server.join("Ann")
        ask(ann, requests.Steer({"fire": 0.6}))
        ask(ann, requests.Adopt("Vega"))
        edited = settings("ace", -0.8, "[recipe]\nepsilon = 0.5\n")
        (tmp_path / "settings.toml").write_text(f"from = 'blank'\n{edited}")
        told, status = restart(server), server.status()
        assert status.partners == ["ace"]
        bots = ask(server.join("Ann", role="console"), requests.GetStatus()).bots
        assert (status.rewards["approach"], status.rewards["fire"]) == (-0.8, 0.6)
        assert [bot.rewards["approach"] for bot in bots] == [-0.8, 0.3]
        assert "did not use the setting from or the changes to [recipe]" in told


def test_the_same_bots_resume_in_another_mode(tmp_path):
    with Server(tmp_path, "--from", "blank") as server:
        ask(server.admin(), requests.SetMode("waves"))
        ask(server.admin(), requests.Steer({"fire": 0.6}))
        restart(server, "--mode", "hill", "--bots", "2")
        status = server.status()
        assert (status.mode, [bot.rewards["fire"] for bot in status.bots]) == ("hill", [0.6] * 2)
        assert [len(team.ships) for team in status.round.teams] == [1, 1]
