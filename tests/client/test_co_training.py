"""Two real windows under Xvfb train one bot together, and play a cup."""

import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

from neatrumble_shared.wire import requests
from tests.support.desktop import display, require, window
from tests.support.servers import ADMIN_CODE, CODE, Server, ask, until

SETTINGS = "winning_score = 2\n[challenges]\nround_seconds = 5\nwinning_score = 1\n"
SETTINGS += "[rounds]\ncountdown_seconds = 0\nstandings_seconds = {}\n"
SETTINGS += "[practice]\nshare = 0\nladder = false\nniceness = 0\n"


def photograph(user, name):
    if folder := os.environ.get("NEATRUMBLE_TEST_SCREENSHOTS"):
        user.photograph(Path(folder) / f"{name}.png")


@contextmanager
def two_windows(server, folder):
    """Ann is an admin. Bob has the smallest window."""
    require("Xvfb", "xdotool")
    with ExitStack() as stack:
        users = []
        for name, code, size in (("Ann", ADMIN_CODE, "1280x720"), ("Bob", CODE, "960x540")):
            screen = stack.enter_context(display(size))
            words = ("join", server.address, "--code", code, "--name", name)
            users.append(stack.enter_context(window(screen, folder / name, *words)))
            users[-1].press("F1")
        yield users


def hears(user, who, words):
    user.until(lambda seen: any(who in by and words in text for by, text in seen["lines"]))


def test_each_sees_the_others_advice_praise_and_vote(tmp_path):
    server = Server(tmp_path, "--from", "starter", settings=SETTINGS.format(6))
    with server, two_windows(server, tmp_path) as (ann, bob):
        ann.click("Page:Advice", "the shield is low", "back off", "Advise")
        bob.click("Page:Advice", "Pin when the shield is low, back off")
        hears(ann, "Bob", "pinned advice")
        hears(bob, "Ann", "when the shield is low, back off")
        bob.click("Test fight")
        bob.until(lambda seen: "Undo it" in seen["targets"])
        photograph(bob, "advice")
        ann.click("Inspect", "Praise")
        hears(bob, "Ann", "praised")
        ann.until(lambda seen: any(name.startswith("Clip") for name in seen["targets"]))
        ann.press("2")
        bob.press("2")
        photograph(ann, "vote")
        photograph(bob, "vote-small")
        hears(bob, "Ann", "voted for")
        photograph(ann, "inspector")
        server.stop()
        taught = {line for bot in server.start().status().bots for line in bot.taught}
    assert 'Bob advised "when the shield is low, back off" (pinned)' in taught
    assert any(line.startswith("the vote of Ann") for line in taught)


def test_a_cup_is_played_through_a_kill_of_the_server(tmp_path):
    server = Server(tmp_path, "--bots", "0", settings=SETTINGS.format(0))
    with server, two_windows(server, tmp_path) as (ann, bob):
        ann.click("Cup")
        photograph(ann, "cup-new")
        ann.click(*["Budget-"] * 6, "Open the cup", "Enter the cup")
        bob.click("Open cup")
        photograph(bob, "cup-enter")
        bob.click("Enter the cup", "Advice…", "Advise", "Done!", "Hours:1 h", "Train!")
        ann.click("Train!")
        until(lambda: all(one.spent for one in ask(server.admin(), requests.GetCup()).entrants))
        server.kill()
        server.start()
        bob.until(lambda seen: "Back to 1" in seen["targets"])
        photograph(bob, "cup-step")
        bob.click("Ace", "Train!")
        ann.click("Cup:Desk", "Entrant Bob's squad", "Give it")
        bob.until(lambda seen: "Back to 2" in seen["targets"])
        photograph(ann, "cup-desk")
        photograph(bob, "cup-spent")
        ann.click("Close, and fight")
        bob.until(lambda seen: seen["dialog"] is None)
        photograph(bob, "cup-final")
        bob.until(lambda seen: "Entrant Ann's squad" in seen["targets"])
        photograph(bob, "cup-table")
        cup = ask(server.admin(), requests.GetCup())
    assert len(cup.table) == 2 and [one.spent for one in cup.entrants] == [2, 2]
    assert cup.entrants[1].steps[1].plan == '1 h against turret, "go for power-ups"'
