"""The client's terminal commands, against a real server."""

import hashlib
import json
import struct
import zlib

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from neatrumble_client.cli import app
from neatrumble_server.knowledge.files import examples
from neatrumble_server.library.library import Library
from neatrumble_shared.course_files import course_text, read_course
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.qr import qr_modules
from neatrumble_shared.wire import requests
from tests.support.courses import NEAR_BEACON
from tests.support.saves import small_bot
from tests.support.servers import ADMIN_CODE, CODE, ask, until


@pytest.fixture
def run(server):
    def run(command, *words, code=CODE):
        arguments = [*command.split(), server.address, *map(str, words)]
        ran = CliRunner().invoke(
            app, arguments, env={"NEATRUMBLE_CODE": code}, catch_exceptions=False
        )
        assert ran.exit_code == 0, ran.output
        return json.loads(ran.stdout) if "--json" in words else ran.stdout

    return run


def test_advice_and_a_test_fight(run):
    assert run("advise", "When", "shield is LOW: back off.", "--pin", "--bot", "Vega").startswith(
        "pinned"
    )
    assert (
        run("status", "--json")["bots"][0]["advice"][0]["rule"]
        == "when the shield is low, back off"
    )
    assert "Against itself before" in run("test-fight", "--bot", "Vega", "--against", "turret")
    run("undo")
    with pytest.raises(UserError, match="Say one of: go for power-ups"):
        run("advise", "dance")


def test_a_machines_file_does_for_a_save(run, tmp_path):
    (path := tmp_path / "Guard.toml").write_text(examples()["sentry"], encoding="utf-8-sig")
    for _ in range(2):
        assert "loaded Guard@1 into Vega" in run("load", path, "--bot", "Vega")
        run("undo")


def test_a_cup_from_opening_to_its_table(run):
    run("cup open", "--arena-hours", 1, code=ADMIN_CODE)
    run("cup enter", "Reds")
    assert "0.5 arena-hours are left" in run(
        "cup train", "--against", "turret", "--arena-hours", 0.5
    )
    with pytest.raises(UserError, match=r"has 0\.5 left"):
        run("cup train", "--against", "ace", "--arena-hours", 2)
    assert "0.5 h against turret" in run("cup close", code=ADMIN_CODE)
    assert [row["name"] for row in run("cup status", "--json")["table"]] == ["Reds"]


def test_status_steer_undo_and_log(run, server):
    server.join("[red]Ann")
    assert (
        run("steer", "Speed=-0.5", "fire=1", "--name", "Terry")
        == "set speed to -0.50, fire to +1.00\n"
    )
    status = run("status", "--json")
    assert status["tick"] > 0 and status["rewards"]["speed"] == -0.5
    assert status["behaviour"].keys() == status["rewards"].keys()
    assert [person["name"] for person in status["players"]] == ["[red]Ann"]
    assert status["bots"][0].keys() >= {"name", "births"}
    assert status["dials"]["speed"].keys() == {"usual", "asked", "measured"}
    text = run("status")
    assert "Flying: [red]Ann" in text
    assert text.index("Measured") < text.index("speed") < text.index("Payment") < text.index("kill")
    assert "undid Terry's" in run("undo")
    assert [entry["action"] for entry in run("log", "--json")[-2:]] == ["steer", "undo"]
    with pytest.raises(UserError, match="between -1 and 1"):
        run("steer", "speed=2")


def test_a_squad_is_founded_steered_shared_saved_and_disbanded(run, server):
    server.join("Friend")
    for words, answer in (
        (["squads"], "no squads"),
        (["found", "Reds", "--from", "beginning", "--size", 1], "founded the squad Reds"),
        (["steer", "kill=1", "--squad", "reds"], "kill to +1.00 for the squad Reds"),
        (["steer", "mine=1", "--squad", "reds"], "mine"),
        (["undo", "--squad", "reds"], "mine"),
        (["beacon", 5, 6, "--squad", "reds"], "placed"),
        (["invite", "Reds", "friend"], "invited Friend"),
        (["status"], "kill=+1.00"),
        (["uninvite", "Reds", "friend"], "ended Friend's"),
        (["save", "terminal reds", "--squad", "Reds"], "terminal reds@1"),
        (["saves"], "(private)"),
        (["adopt", "Vega"], "adopted"),
        (["release", "Vega"], "gave back"),
    ):
        assert answer in run(*words)
    [reds] = run("status", "--json")["squads"]
    assert (reds["bots"], reds["rewards"]["kill"], reds["beacon"]) == (["Reds-1"], 1, [5, 6])
    assert "disbanded the squad Reds" in run("disband", "Reds")


def test_a_challenge_is_made_answered_and_listed(run, server):
    bob = server.join("Bob", role="console")
    ask(bob, requests.FoundSquad("Blues", "beginning", 1))
    run("found", "Reds", "--from", "beginning", "--size", 1)
    run("challenge", "blues")
    assert "Open: Reds against Blues" in run("table")
    assert "withdrew" in run("decline")
    ask(bob, requests.Challenge("Reds"))
    run("pace", 16, code=ADMIN_CODE)
    assert "accepted" in run("accept")
    [result] = until(lambda: run("table", "--json")["results"])
    assert result["result"] in run("table") and result["challenger"] == "Blues"
    for command, answer in (("round-robin", "of 1"), ("call-off", ""), ("clear-table", "cleared")):
        assert answer in run(command, code=ADMIN_CODE)


def test_save_pull_push_load_and_delete(run, tmp_path):
    saved = run("save", "by terminal", "--note", "a note", "--json")
    pulled = run("pull", "by terminal@1", tmp_path / "file", "--json")
    pushed = run("push", tmp_path / "file", "--as", "pushed", "--json")
    assert saved["digest"] == pulled["digest"] == pushed["digest"]
    assert (pushed["name"], pushed["version"]) == ("pushed", 1)
    assert "loaded pushed@1" in run("load", "pushed")
    assert "a note" in run("saves")
    assert run("delete", "pushed", code=ADMIN_CODE) == "deleted pushed@1\n"
    with pytest.raises(UserError, match="cannot write"):
        run("pull", "by terminal", tmp_path / "nowhere" / "file")


def test_pull_replaces_a_file_only_with_force(run, tmp_path):
    thesis = tmp_path / "thesis.txt"
    thesis.write_text("precious")
    with pytest.raises(UserError, match="pass --force"):
        run("pull", "starter", thesis)
    assert thesis.read_text() == "precious"
    run("pull", "starter", thesis, "--force")
    assert thesis.read_bytes().startswith(b"neatrumble save")


def test_a_small_file_that_unpacks_to_a_huge_one_is_not_read(run, tmp_path):
    body = zlib.compress(bytes(20 * 2**20))
    header = b"neatrumble save\n" + struct.pack(">II", 1, len(body))
    (tmp_path / "dense").write_bytes(header + hashlib.sha256(body).digest() + body)
    with pytest.raises(UserError, match="4 MB that its size allows"):
        run("push", tmp_path / "dense")


def test_an_admins_commands(run, server):
    server.join("Pest")
    for words, answer in (
        (["ban", "Pest"], "banned Pest"),
        (["bans"], "Pest"),
        (["unban", "Pest"], "lifted"),
        (["lock"], "locked"),
        (["pace", 0], "paused"),
        (["practice", 0], "stopped practice"),
        (["status"], "paused, locked"),
        (["unlock"], "unlocked"),
        (["mode", "FREE"], "nothing changed"),
        (["codes"], CODE),
        (["rollback", "0 s"], "rolled back to auto:main@"),
    ):
        assert answer in run(*words, code=ADMIN_CODE)


def test_page_says_what_a_phone_will_meet_and_what_to_do(server):
    advice = CliRunner().invoke(app, ["page", server.address, "--code", CODE]).stderr
    for part in ("Your connection is not private", "Advanced", server.told["fingerprint"]):
        assert part in advice


def test_page_and_status_give_the_link_and_a_terminal_gets_a_qr_code(run, server, monkeypatch):
    link = run("status", "--json")["page"]
    assert link.startswith(f"https://{server.address}/page/") and link in run("status")
    assert run("page") == f"{link}\n"
    assert run("page", "--new-key", "--json", code=ADMIN_CODE)["page"] != link
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    link, *picture = run("page").splitlines()
    # A character is two squares, of which the light ones are inked.
    rows = [[c for c in line if c in "█▀▄ "] for line in picture]
    squares = [[c not in light for c in row] for row in rows for light in ("█▀", "█▄")]
    assert squares[: len(rows[0])] == qr_modules(link)


def test_a_terminal_trains_a_bot_and_shares_a_course(run, server, tmp_path):
    mine = replace(NEAR_BEACON, name="mine")
    (file := tmp_path / "mine.toml").write_text(course_text(mine))
    assert "mine@1" in run("push-course", file, "--json")["text"]
    run("pull-course", "mine", tmp_path / "back.toml")
    assert read_course(tmp_path / "back.toml") == mine
    bot = ask(admin := server.admin(), requests.AddBot(preset="default")).text
    outcome = run("ground", bot, "--course", "mine", "--reward", "Haste=0.3", "--json")
    assert outcome["passed"] and server.status().bots[-1].births >= outcome["births"]
    [ground] = ask(admin, requests.ListGrounds()).grounds
    assert ground.status.course.rewards.haste == 0.3


def test_a_squad_is_rolled_back_and_handed_over(run, server):
    server.join("Heir", role="console")
    run("found", "Greens", "--from", "beginning", "--size", 1)
    run("steer", "kill=0.9", "--squad", "Greens")
    assert "auto:main:greens-" in run("saves", "--squad", "Greens")
    assert "rolled back the squad Greens" in run("rollback", "0s", "--squad", "Greens")
    assert "kill=" not in run("squads")
    run("hand-over", "Greens", "Heir", code=ADMIN_CODE)
    assert server.status().squads[0].owner == "Heir"


def test_saves_lists_them_all(run, server):
    with Library(server.db) as library, library.database.writing():
        bots = [small_bot(size=2)]
        for _ in range(501):
            library.save("many", bots)
    with Library(server.db) as library:
        expected = [info.ref for info in library.saves()]
        assert [save["ref"] for save in run("saves", "--json")] == expected
        with library.database.writing():  # or the ladder of every later test would list them
            for version in range(1, 502):
                library.delete(f"many@{version}")
