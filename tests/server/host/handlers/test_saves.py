"""The library over the wire, in good times and bad."""

import sqlite3
import sys

import psutil
import pytest

from neatrumble_client.net import transfers
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.database import sqlite_url
from neatrumble_server.library.library import Library
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.outputs import default_library
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Notice
from tests.support.servers import QUIET, Server, ask, heard, until

IMPATIENT = f"autosave_seconds = 0.5\ndatabase_patience = 0.2\n{QUIET}"


def test_a_load_brings_back_the_very_bots_and_keeps_those_it_replaces(server):
    admin = server.admin()
    ask(admin, requests.SetPace(0))
    before = ask(admin, requests.Save("trio"))
    ask(admin, requests.AddBot(preset="paper"))
    ask(admin, requests.Steer({"kill": 1.0}))
    changed = ask(admin, requests.Save("quartet"))
    kept = ask(admin, requests.Load("TRIO@1")).text.rpartition(" ")[2]
    again = ask(admin, requests.Save("trio"))
    assert (again.digest, again.rewards, again.parents) == (
        before.digest,
        before.rewards,
        ["trio@1"],
    )
    assert ask(admin, requests.Lineage(kept)).saves[0].digest == changed.digest

    ask(admin, requests.Load("quartet/Sirius", bot="Rigel"))
    assert [len(bot.flying) for bot in server.status().bots] == [1, 2, 1]
    ask(admin, requests.Load("quartet/Sirius"))
    flying = [digest for bot in server.status().bots for digest in bot.flying]
    assert len(set(flying)) == 6

    ask(admin, requests.RollBack(0))
    assert [len(bot.flying) for bot in server.status().bots] == [1, 2, 1]
    with pytest.raises(UserError, match="no autosave is that old"):
        ask(admin, requests.RollBack(86400))
    ask(admin, requests.Load("beginning"))


def test_saves_are_branched_mixed_and_traced_within_a_quota(server):
    link = server.join("Mixer")
    ask(link, requests.Branch("beginning", "twig", "<b>note\x07"))
    members = ask(link, requests.ListMembers("twig", "Rigel")).members
    parts = (requests.MixPart("twig", "move", "Rigel"), requests.MixPart("beginning", "shoot"))
    mixed = ask(link, requests.Mix("hybrid", parts))
    assert (mixed.author, members[0].rank) == ("Mixer", 1)
    family = {save.ref: save for save in ask(link, requests.Lineage("hybrid")).saves}
    assert family.keys() == {"hybrid@1", "twig@1", "beginning@1"}
    assert family["twig@1"].note == "<b>note"

    ask(link, requests.Save("third"))
    with pytest.raises(UserError, match="your 3 saves"):
        ask(link, requests.Save("fourth"))
    ask(server.admin(), requests.Delete("third"))
    assert ask(link, requests.Save("fourth")).version == 1
    with pytest.raises(UserError, match="built-in"):
        ask(link, requests.Save("Starter"))


def test_pull_and_push_keep_the_digest_and_a_damaged_file_changes_nothing(server, tmp_path):
    link, file = server.join("Courier"), tmp_path / "bots.rumble"
    pulled = transfers.pull(link, "beginning", file)
    pushed = transfers.push(link, file, "returned")
    assert (pushed.ref, pushed.digest, pushed.author) == ("returned@1", pulled.digest, "Courier")

    whole, listed = file.read_bytes(), ask(link, requests.Browse())
    for damaged in (b"", whole[:-1], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(UserError):
            transfers.push(link, tmp_path / "damaged", "damaged")
    with pytest.raises(UserError, match="unknown save"):
        transfers.pull(link, "nothing", file, force=True)
    for request in (requests.Fetch(0), requests.Upload(5, b"x"), requests.Push()):
        with pytest.raises(UserError, match="start it again"):
            ask(link, request)
    assert (file.read_bytes(), ask(link, requests.Browse())) == (whole, listed)


def ride_out(server, begin, end):
    """The game ticks on, players are told, nothing is falsely confirmed, and saving recovers."""
    link = server.join("Ann")
    begin()
    assert "cannot save" in heard(link, Notice, lambda n: n.entry.action == "trouble").entry.text
    tick = until(lambda: link.snapshot).tick
    ask(link, requests.Steer({"speed": 0.5}))
    with pytest.raises(UserError, match="not saved"):
        ask(link, requests.Save("during"))
    assert link.snapshot.tick > tick
    assert server.join("Bob").wait_ready() and until(lambda: link.roster.trouble)
    assert server.get("/healthz") == "ok, but not saving\n"
    end()
    until(lambda: link.roster.trouble is None)
    assert ask(link, requests.Save("after")).rewards["speed"] == 0.5
    with Library(server.db) as library:
        assert library.has("after") and not library.has("during")
        assert library.info("auto:main").rewards["speed"] == 0.5


def test_a_locked_database_is_ridden_out_and_a_stop_during_it_loses_nothing(tmp_path):
    with Server(tmp_path, "--bots", "1", "--from", "blank", settings=IMPATIENT) as server:
        other = sqlite3.connect(tmp_path / "library.sqlite", timeout=60, isolation_level=None)
        ride_out(server, lambda: other.execute("BEGIN IMMEDIATE"), other.rollback)

        with Library(server.db) as library:
            series = Autosaves(library, "main")
            series.roll_back(series.history()[-1].version)
        until(lambda: server.status().rewards["speed"] == 0)

        other.execute("BEGIN IMMEDIATE")
        assert server.stop() == 1
        other.close()
        assert "library export rescued@1" in server.log.splitlines()[-1]
        with Library(sqlite_url(default_library().with_name("rescue.sqlite"))) as rescued:
            assert [bot.name for bot in rescued.load("rescued").bots] == ["Vega"]


def test_a_stopped_postgresql_is_ridden_out(tmp_path, postgres):
    options = ("--bots", "1", "--from", "blank")
    with Server(tmp_path, *options, db=postgres.url, settings=IMPATIENT) as server:
        ride_out(server, postgres.stop, postgres.start)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process")
def test_a_full_disk_is_ridden_out(tmp_path):
    """To SQLite, a limit on the size of files is a disk with no room."""
    with Server(tmp_path, "--bots", "1", "--from", "blank", settings=IMPATIENT) as server:
        [clerk] = server.workers()

        def limit(size):
            return lambda: clerk.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        ride_out(server, limit(1000), limit(psutil.RLIM_INFINITY))
