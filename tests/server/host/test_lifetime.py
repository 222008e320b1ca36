"""Starting, stopping, crashing and resuming."""

import subprocess

import psutil
import pytest
from msgspec.structs import replace

from neatrumble_server.library.backup import back_up, restore
from neatrumble_server.library.library import Library
from neatrumble_shared.controls import Controls
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Sliders
from tests.support.saves import digest_of
from tests.support.servers import PRACTISING, QUIET, SERVER, Server, ask, heard, until


def births(server):
    return [bot.births for bot in server.status().bots]


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def flies(link, direction):
    link.send_controls(Controls(move_x=direction))
    own = link.snapshot and link.snapshot.own
    return own and own.ack and own.motion[2] * direction > 50


def test_two_people_fly_steer_and_save_and_the_same_genomes_go_on_after_a_restart(tmp_path):
    with Server(tmp_path, "--bots", "2", codes=False) as server:
        ann, bob = server.join("Ann", admin=True), server.join("Bob", token="b" * 16)
        assert "started from starter@1" in server.log
        until(lambda: flies(ann, 1))
        until(lambda: flies(bob, -1))
        ask(ann, requests.Steer({"speed": -0.5}))
        seen = heard(bob, Sliders, lambda sliders: sliders.shared["speed"].value == -0.5)
        assert seen.shared["speed"].mover == "Ann"

        before = births(server)
        ask(ann, requests.SetPace(16))
        until(lambda: all(now > was for now, was in zip(births(server), before, strict=True)))
        ask(ann, requests.SetPace(0))
        ask(ann, requests.FoundSquad("Reds", size=1))
        ask(ann, requests.Steer({"kill": 0.9}, squad="Reds"))
        ask(ann, requests.Invite("Reds", "Bob"))
        ask(bob, requests.PlaceBeacon((5, 6), "Reds"))
        squads = ask(bob, requests.GetStatus()).squads
        ask(ann, requests.AddPartner("turret"))
        ask(ann, requests.Lock())
        server.join("Eve", token="e" * 16)
        ask(ann, requests.Kick("Eve", ban=True))
        saved, bred, told = ask(bob, requests.Save("evening")), births(server), server.told
        workers = server.workers()

        assert server.stop() == 0
        until(lambda: bob.state == "reconnecting")
        assert not any(worker.is_running() for worker in workers)
        server.start()
        with Library(server.db) as library:
            assert digest_of(library.load("evening").bots) == saved.digest
            assert library.saves("auto:main")[0].digest == saved.digest

        assert server.told == told
        until(lambda: ann.state == bob.state == "connected")
        status = server.status()
        assert (status.rewards["speed"], status.locked, status.partners) == (-0.5, True, ["turret"])
        [reds] = ask(bob, requests.GetStatus()).squads
        assert (reds.rewards["kill"], reds.beacon) == (0.9, (5, 6))
        assert replace(reds, dials=None) == replace(squads[0], dials=None)
        assert until(lambda: bob.sliders).shared["speed"].mover == "Ann"
        assert "saved the bots as evening@1" in [
            e.text for e in ask(bob, requests.ReadLog()).entries
        ]
        with pytest.raises(UserError, match="banned"):
            server.join("Eve again", token="e" * 16)
        ask(ann, requests.SetPace(16))
        until(lambda: all(now > was for now, was in zip(births(server), bred, strict=True)))
        later = ask(bob, requests.Save("evening"))
        assert (later.version, later.parents) == (2, [saved.ref])
        assert later.digest != saved.digest


def test_an_empty_server_practises_rates_saves_and_replaces_dead_workers(tmp_path):
    with Server(tmp_path, "--bots", "2", "--from", "blank", settings=PRACTISING) as server:
        admin = server.admin()
        ask(admin, requests.SetPractice(0))
        paper = ask(admin, requests.AddBot(preset="paper")).text

        def lessons():
            return {bot.name: bot.lessons for bot in ask(admin, requests.GetStatus()).bots}

        ask(admin, requests.SetPractice(1))
        until(lambda: lessons()["Vega"] and lessons()["Rigel"])
        for worker in server.workers():
            worker.kill()
        before = lessons()["Vega"]
        until(lambda: lessons()["Vega"] > before + 1)
        saved = ask(admin, requests.Save("rated"))
        assert server.metrics()["lessons_total"] >= 4
        assert lessons()[paper] == 0
        assert server.status().practised > 0.5

        ask(admin, requests.SetPractice(0))
        stopped = lessons()
        rated = until(lambda: ask(admin, requests.Lineage(saved.ref)).saves[0].rating)
        assert rated < 1000  # far below ace
        assert lessons() == stopped

        workers = server.workers()
        server.process.kill()
        until(lambda: all(map(ended, workers)))


def test_a_server_ends_with_its_parent_and_leaves_one_whole_file(tmp_path):
    with Server(tmp_path, "--bots", "1", "--from", "blank") as server:
        saved = ask(server.admin(), requests.Save("ann"))
        server.process.stdin.close()
        assert server.process.wait(120) == 0
    assert [path.name for path in tmp_path.glob("library.sqlite*")] == ["library.sqlite"]
    with Library(server.db) as library:
        assert library.load("ann").info.digest == saved.digest


def test_a_restore_is_refused_while_a_server_runs(server, tmp_path):
    with Library(server.db) as library:
        back_up(server.db, tmp_path / "b.sqlite")
        with pytest.raises(UserError, match="a server is using"):
            restore(library.database, tmp_path / "b.sqlite", replace=True)


def test_servers_that_share_a_library_see_its_saves_and_keep_their_own_autosaves(server, tmp_path):
    with Server(tmp_path, "--bots", "1", "--from", "beginning", db=server.db) as second:
        assert second.told["name"] == "main-2"
        link = second.join("Ann")
        ask(link, requests.Save("from next door"))
        assert ask(server.admin(), requests.Browse()).saves[0].name == "from next door"
        with pytest.raises(UserError, match="not one of this server's autosaves"):
            ask(link, requests.Load("auto:main"))


def test_a_port_in_use_is_refused_in_one_line(server, tmp_path):
    (tmp_path / "quiet.toml").write_text(QUIET)
    place = ["--host", "127.0.0.1", "--port", str(server.port), "--config", tmp_path / "quiet.toml"]
    ran = subprocess.run([*SERVER, "run", *place], capture_output=True, text=True)
    assert ran.returncode == 1
    [line] = ran.stderr.splitlines()
    assert line.endswith("choose another --port")
