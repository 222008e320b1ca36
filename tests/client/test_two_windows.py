"""Real windows under Xvfb, worked by keyboard and mouse, and judged by asking the server."""

import json
import math
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.desktop import display, require, window
from tests.support.servers import Server, until

CLIENT = [sys.executable, "-c", "from neatrumble_client.cli import main; main()"]
SERVER = [sys.executable, "-c", "from neatrumble_server.cli.main import main; main()"]


@pytest.fixture(autouse=True)
def tools():
    require("Xvfb", "xdotool")


@contextmanager
def network_of_our_own():
    """Yield the words that run a command in a new network namespace, which has only loopback."""
    require("unshare", "nsenter", "ip")
    command = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs the right to make network namespaces")
        yield ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]


def answer(*command):
    return json.loads(subprocess.run([*command, "--json"], check=True, capture_output=True).stdout)


def fly(user):
    """Hold a key until the server has moved the ship."""
    start = user.until(lambda seen: seen.get("own") and seen["own"]["alive"] and seen["own"])[
        "motion"
    ]
    key = "d" if start[0] < 1000 else "a"
    user.xdotool("keydown", key)
    user.until(lambda seen: math.dist(seen["own"]["motion"][:2], start[:2]) > 60)
    user.until(lambda seen: abs(seen["own"]["motion"][4]) > 0.99 and seen["controls"][0])
    user.xdotool("keyup", key)


def test_two_people_host_join_fly_steer_inspect_design_save_mix_and_load(tmp_path):
    db = f"sqlite:///{tmp_path}/library.sqlite"
    with ExitStack() as stack:
        inside = stack.enter_context(network_of_our_own())

        def sit_down(name, *options):
            screen = stack.enter_context(display())
            arguments = ("--no-discovery", *options)
            user = stack.enter_context(window(screen, tmp_path / name, *arguments, prefix=inside))
            user.fill("Name", name)
            return user

        def status():
            return answer(*inside, *CLIENT, "status", told["address"], "--code", told["code"])

        def saves():
            return {save["name"] for save in answer(*SERVER, "library", "list", "--db", db)}

        ann = sit_down("Ann", "--db", db)
        ann.click("Host a game", "Bots:Blank", *["Bots-"] * 8, "Start")
        bob = sit_down("Bob")
        told = ann.until(lambda seen: seen["screen"] == "GameScreen" and seen["server"])
        ann.click("Arena", "Tab:Game", "Practice:Stop", "Tab:Bots")

        bob.click("Join a game")
        bob.fill("Address", told["address"])
        bob.fill("Code", told["code"])
        bob.press("Return")
        fly(ann)
        fly(bob)

        bob.drag("slider:speed", 0.5, 0.01)
        ann.until(lambda seen: seen["sliders"]["speed"] == [-1.0, "Bob"])

        bob.press("i")
        inspected = bob.until(lambda seen: seen["thinking"])

        ann.click("Add a bot…", "Design…", "Selection:Each in turn", "ship+", "self.hull")
        ann.fill("Bot name", "Drawn")
        ann.click("Add to arena!")
        ann.until(lambda seen: seen["dialog"] is None)

        bob.press("l")
        bob.click("Live<")
        for name in ("first", "second"):
            bob.click("Save…")
            bob.fill("Save name", name)
            bob.press("Return")
            bob.until(lambda seen, name=name: f"save:{name}@1" in seen["targets"])
        bob.click("Mix…", "Module 0:Moving", "Module 1:Shooting")
        bob.fill("Mix name", "mixed")
        bob.click("Mix!")
        bob.until(lambda seen: "relative:mixed@1" in seen["targets"])
        assert {"relative:first@1", "relative:second@1"} <= set(bob.until(lambda s: s["targets"]))
        bob.click("Load", "Load!")
        ann.until(lambda seen: any(w == "Bob" and "loaded mixed@1" in t for w, t in seen["lines"]))

        final = status()
        assert {player["name"] for player in final["players"]} == {"Ann", "Bob"}
        assert len(final["bots"]) == 3
        assert {"Drawn", inspected} <= {bot["name"] for bot in final["bots"]}
        assert final["rewards"]["speed"] == -1
        assert {"first", "second", "mixed"} <= saves()
    assert ann.process.returncode == bob.process.returncode == 0
    remembered = json.loads((tmp_path / "Bob/config/neatrumble/window.json").read_text())
    assert (remembered["name"], remembered["recent"]) == ("Bob", [told["address"]])


def test_window_survives_a_french_keyboard_a_resize_and_lost_focus(tmp_path):
    require("setxkbmap")
    with Server(tmp_path, "--bots", "0") as server, display("1920x1080") as screen:
        subprocess.run(["setxkbmap", "-display", screen, "fr"], check=True)
        arguments = ("join", server.address, "--code", server.told["code"], "--name", "Zoé")
        with window(screen, tmp_path / "zoe", *arguments) as user:
            user.until(lambda seen: seen.get("own"))
            assert user.until(lambda seen: seen["keys"]) == ["Z", "Q", "S", "D"]

            user.xdotool(
                "windowmove", user.window_id, 0, 0, "windowsize", user.window_id, 1800, 1000
            )
            user.until(lambda seen: seen["size"] == [1800, 1000])
            user.drag("slider:fire", 0.5, 0.99)
            until(lambda: server.status().rewards["fire"] == 1)

            user.press("Return")
            user.xdotool("key", 25, 38, 48, "Return")  # where a US keyboard has w, a and '
            user.until(lambda seen: ["Zoé", "zqù"] in seen["lines"])

            user.xdotool("keydown", 25)
            user.until(lambda seen: seen["controls"][:2] == [0, -1])
            user.xdotool("mousemove", 1900, 1070, "search", "--maxdepth", 0, "", "windowfocus")
            user.until(lambda seen: seen["controls"][:2] == [0, 0])
            user.xdotool("keyup", 25, "windowfocus", "--sync", user.window_id)
            assert [player.name for player in server.status().players] == ["Zoé"]
