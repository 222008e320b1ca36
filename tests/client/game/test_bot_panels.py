"""Adding, steering, teaching and inspecting bots."""

import pygame
import pytest

from neatrumble_server.knowledge.files import examples
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.rewards import DEFAULT_REWARDS, TEMPERAMENTS
from neatrumble_shared.wire import requests
from tests.support.habits import show_flying
from tests.support.servers import Server, ask
from tests.support.simulated_user import key_down, key_up


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """These tests count the bots and replace them, so they share them with no others."""
    with Server(tmp_path_factory.mktemp("bots"), "--bots", "2", "--from", "blank") as running:
        yield running


def test_presets_undo_and_adopted_sliders(user, enter, server):
    game = enter()
    user.click("Default")
    user.until(lambda: server.status().rewards == DEFAULT_REWARDS)
    user.click("Pacifist")
    user.until(lambda: server.status().rewards == TEMPERAMENTS["pacifist"])
    user.click("Undo")
    user.until(lambda: server.status().rewards == DEFAULT_REWARDS)
    user.click("Bot>")
    name = game.sidebar.bot
    user.click(f"Adopt {name}")
    user.until(lambda: name in game.session.squads)
    user.see(f"{name} · private")
    user.drag("slider:approach", 0.5, 0.99)
    user.until(lambda: game.session.squads[name].sliders["approach"].value == 1)
    assert server.status().rewards["approach"] == 0
    user.click(f"Release {name}")
    user.until(lambda: game.session.seats.bots[name].owner is None)


def test_styles_come_first_and_payments_show_where_they_apply(user, enter, server):
    enter()
    user.click("Default")
    user.see("measured")
    assert {name for name in user.ui.targets if "slider:" in name} == {
        f"slider:{name}" for name in DIAL_NAMES
    }
    user.click("Page:Payments")
    assert not {"slider:hill", "slider:together", "slider:guard"} & user.ui.targets.keys()
    user.drag("slider:kill", 0.5, 0.99)
    user.until(lambda: server.status().rewards["kill"] == 1)
    user.click("Default")


def test_inspector_shows_what_praise_did(user, enter):
    game = enter()
    user.click("Inspect", "Praise")
    user.see(f"praised {game.sidebar.bot}")
    inspection = game.session.inspection
    user.until(
        lambda: inspection.anatomy and any(r.praise for r in inspection.anatomy.networks[0].ranking)
    )
    user.see("TACTICS")
    user.click("Page:Network")
    user.see("FLYING NOW")


def test_machine_file_becomes_a_bot_whose_state_the_inspector_names(user, enter, tmp_path):
    game = enter()
    path = tmp_path / "mine.toml"
    user.click("Arena", "Add a bot…")
    user.fill("Bot name", "Written")
    for text, outcome in (("oops = [", "not valid TOML"), (examples()["swarm"], "bot Written")):
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
        user.click("Open a file…")
        user.fill("File", str(path))
        user.click("Open!")
        user.see(outcome)
    user.until(lambda: "Written" in game.session.seats.bots)
    user.click("Inspect")
    while game.sidebar.bot != "Written":
        user.click("Inspected>")
    thoughts = user.until(lambda: game.session.inspection.thoughts)
    assert thoughts.thoughts[1].state in examples()["swarm"]
    user.click("Page:Network", "Module:pilot")
    user.see("State: ")
    user.click("Arena", "Remove Written")
    user.until(lambda: "Written" not in game.session.seats.bots)


def test_player_chooses_a_level_and_sees_how_much_it_has_practised(user, enter):
    game = enter()
    user.click("Arena", "Easy", "Load!")
    user.until(lambda: any("starter-easy" in line.text for line in game.session.lines))
    user.until(lambda: game.session.link.pulse and game.session.link.pulse.practised > 0)
    user.see("h practised")


def test_a_design_outlasts_a_slip_on_escape(user, enter):
    enter()
    user.click("Arena", "Add a bot…", "Design…", "layout:single")
    user.see("Network A: move + shoot + mine")
    user.press("escape")
    user.click("Design…")
    assert "Network A: move + shoot + mine" in user.text


def test_one_key_adds_a_bot_that_flies_like_me_or_teaches_my_own(user, enter, server):
    screen = enter()
    user.see("0:00 recorded")
    user.press("t")
    user.see("fly first")

    def fly(x, y):
        ways = (x, pygame.KSCAN_D), (-x, pygame.KSCAN_A), (y, pygame.KSCAN_S), (-y, pygame.KSCAN_W)
        user.frame(*((key_down if push > 0 else key_up)(key) for push, key in ways))

    show_flying(server, screen.session.welcome.name, fly)
    user.until(lambda: "recorded" in user.text and "0:00 recorded" not in user.text)
    user.press("t")
    user.see("% like you")
    user.click("Rename")
    user.type("Echo")
    user.press("return")
    user.until(lambda: "Echo" in screen.session.seats.bots and user.app.dialog is None)
    user.see("Echo · private")
    user.see("Teach Echo to fly like me")
    user.press("t")
    user.see("Echo has learned from you")
    ask(server.admin(), requests.Remove("Echo"))
    user.see("Add a bot that flies like me")


def test_player_chooses_match_me_and_turns_it_off(user, enter):
    game = enter()
    user.see("Nobody can hurt you until you fly or fire")
    user.click("Arena", "Match me", "Load!")
    user.see("matching the people")
    user.until(lambda: game.session.roster.matched)
    user.click("Hold these bots back to match us")
    user.until(lambda: not game.session.roster.matched and "matching the" not in user.text)


def test_the_largest_squad_challenges_unless_another_is_chosen(user, enter, server):
    session = enter().session
    lone = ask(session.link, requests.AddBot(preset="default")).text
    ask(session.link, requests.Adopt(lone))
    ask(session.link, requests.FoundSquad("Pair", "starter-easy", 2))
    user.until(
        lambda: "Pair" in session.squads and "Pair" in [one.name for one in session.roster.squads]
    )
    assert session.challenger == "Pair"
    user.click("Squads", "Challenger>")
    assert session.challenger == lone
    for squad in (lone, "Pair"):
        ask(session.link, requests.Disband(squad))
