"""The game screen, in memory, joined to a real server."""

import pygame
import pytest
from pygame.event import Event

from benchmarks import draw, lag
from neatrumble_client.app import LONGEST_FRAME, Screen
from neatrumble_client.net.trust import trust
from neatrumble_client.screens.game import GameScreen
from neatrumble_client.screens.join import JoinScreen
from neatrumble_client.screens.waiting import Joining
from neatrumble_server.knowledge.files import examples
from neatrumble_shared.controls import NEUTRAL
from neatrumble_shared.rewards import DEFAULT_REWARDS, TEMPERAMENTS
from neatrumble_shared.wire import requests
from tests.support.hands import key_down
from tests.support.servers import ADMIN_CODE, CODE, Server, ask, until

MARKUP = "<img src=x><b>{0}&lt;"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("game"), "--bots", "2", "--from", "blank") as running:
        yield running


@pytest.fixture
def enter(hands, server, request):
    """Join under a name that no other test has, and return the game screen."""

    def join(code=CODE, role="player"):
        app = hands.app
        app.preferences.name = request.node.name[5:25]
        app.show(Joining(app, server.address, code, role, hands.farewells.append))
        hands.until(lambda: isinstance(app.screen, GameScreen) and app.screen.render_state)
        return app.screen

    hands.farewells = []
    yield join
    server.dismiss()


def test_markup_and_control_characters_in_names_chat_and_notes_stay_text(hands, enter, server):
    enter()
    other = server.join(MARKUP)
    ask(other, requests.Say("<i>\x1b[31m\x00\u202e"))
    ask(other, requests.Steer({"mine": 0.5}))
    ask(other, requests.Save("marked", note=f"noted {MARKUP}\x07"))
    hands.see(f"{MARKUP}:  <i>[31m")
    hands.see(f"+0.50 {MARKUP}")
    hands.click("Arena", "Tab:People")
    hands.see(f"{MARKUP} flying")
    hands.click("Library", "save:marked@1")
    hands.see(f"noted {MARKUP}")


def test_controls_go_neutral_in_chat_in_dialogs_and_without_focus(hands, enter):
    sender = enter().session.sender
    interruptions = (
        lambda: hands.frame(Event(pygame.WINDOWFOCUSLOST)),
        lambda: hands.press("return"),
        lambda: hands.press("l"),
    )
    for interrupt in interruptions:
        hands.frame(key_down(pygame.KSCAN_W))
        assert sender.controls.move_y == -1
        interrupt()
        assert sender.controls == NEUTRAL
        if hands.ui.focus or hands.app.dialog:
            hands.press("escape")
        assert sender.controls == NEUTRAL and hands.app.dialog is None


def test_frozen_window_keeps_its_seat_and_catches_up(hands, enter, server):
    game = enter()
    link, frozen_at = game.session.link, game.render_state.snapshot.beat
    seat = game.session.own.seat
    hands.app.frame([key_down(pygame.KSCAN_D)], 0.1)
    until(lambda: link.snapshot.beat > frozen_at + 150)
    thawed_at = link.snapshot.beat
    hands.app.frame([], LONGEST_FRAME)
    assert game.render_state.snapshot.beat > thawed_at - 30
    assert (link.state, game.session.own.seat) == ("connected", seat)


def test_presets_undo_and_adopted_sliders(hands, enter, server):
    game = enter()
    hands.click("Default")
    hands.until(lambda: server.status().rewards == DEFAULT_REWARDS)
    hands.click("Pacifist")
    hands.until(lambda: server.status().rewards == TEMPERAMENTS["pacifist"])
    hands.click("Undo")
    hands.until(lambda: server.status().rewards == DEFAULT_REWARDS)
    hands.click("Bot>")
    name = game.sidebar.bot
    hands.click(f"Adopt {name}")
    hands.drag("slider:approach", 0.5, 0.99)
    hands.until(lambda: game.session.sliders.bots.get(name))
    status = server.status()
    (bot,) = (bot for bot in status.bots if bot.name == name)
    assert (bot.owner, bot.rewards["approach"]) == (game.session.welcome.name, 1)
    assert status.rewards["approach"] == 0
    hands.click(f"Release {name}")
    hands.until(lambda: game.session.seats.bots[name].owner is None)


def test_machine_file_becomes_a_bot_whose_state_the_inspector_names(hands, enter, tmp_path):
    game = enter()
    path = tmp_path / "mine.toml"
    hands.click("Arena", "Add a bot…")
    hands.fill("Bot name", "Written")
    for text, outcome in (("oops = [", "not valid TOML"), (examples()["swarm"], "bot Written")):
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
        hands.click("Open a file…")
        hands.fill("File", str(path))
        hands.click("Open!")
        hands.see(outcome)
    hands.until(lambda: "Written" in game.session.seats.bots)
    hands.click("Inspect")
    while game.sidebar.bot != "Written":
        hands.click("Inspected>")
    thoughts = hands.until(lambda: game.session.inspection.thoughts)
    assert thoughts.thoughts[0].state in examples()["swarm"]
    hands.see("State: ")
    hands.click("Arena", "Remove Written")
    hands.until(lambda: "Written" not in game.session.seats.bots)


def test_save_is_branched_downloaded_uploaded_and_hand_picked(hands, enter, tmp_path, monkeypatch):
    link = enter().session.link
    monkeypatch.chdir(tmp_path)
    original = ask(link, requests.Save("kept"))
    hands.click("Library", "save:kept@1", "Branch…")
    hands.type("twig")
    hands.press("return")
    hands.until(lambda: "relative:twig@1" in hands.ui.targets)
    hands.click("Download…", "Save!")
    hands.see("Written to")
    hands.click("Upload…", "file:twig-1.rumble", "Open!")
    hands.see("Uploaded")
    hands.click("Mix…", "Remove 1", "Genomes 0", "rank:1", "rank:3", "Done!")
    hands.see("2 picked")
    hands.fill("Mix name", "picked")
    hands.click("Mix!")
    hands.see("Saved as picked@1")
    digests = {save.name: save.digest for save in ask(link, requests.Browse()).saves}
    assert digests["twig"] == original.digest != digests["picked"]


def test_player_chooses_a_level_and_sees_how_much_it_has_practised(hands, enter):
    game = enter()
    hands.click("Arena", "Easy", "Load!")
    hands.until(lambda: any("starter-easy" in line.text for line in game.session.lines))
    hands.until(lambda: game.session.link.pulse and game.session.link.pulse.practised > 0)
    hands.click("Train")
    hands.see("arena-hours practised")


def test_refused_save_keeps_what_was_typed(hands, enter):
    enter()
    hands.click("Menu", "Save the bots…")
    hands.type("no/good@")
    hands.press("return")
    naming = hands.app.dialog.child
    hands.until(lambda: naming.trouble)
    hands.click("Note")
    hands.see("no/good@")


def test_spectator_follows_a_ship_and_then_flies(hands, enter):
    game = enter(role="spectator")
    hands.see("Watching")
    hands.press("n")
    hands.see("Following")
    hands.click("Menu", "Take a ship")
    hands.until(lambda: game.session.own)


def test_admin_pauses_locks_kicks_and_flies_the_hero(hands, enter, server):
    game = enter(ADMIN_CODE)
    guest = server.join("Guest")
    hands.press("p")
    hands.see("Paused")
    hands.click("Arena", "Tab:Game", "Pace:Play", "Lock: only admins can change the bots")
    hands.until(lambda: guest.roster and guest.roster.locked)
    hands.see("has locked")
    hands.click("Lock: only admins can change the bots", "Tab:People", "Kick Guest")
    hands.until(lambda: guest.goodbye and guest.goodbye.cause == "kicked")
    hands.click("Tab:Game", "Mode:Hero and swarm", "Fly the hero")
    hands.until(lambda: game.session.seats[game.session.own.seat].hero)
    hands.click("Mode:Free for all")
    hands.until(lambda: game.session.roster.mode == "free")


def test_kicked_player_is_told_why(hands, enter, server):
    name = enter().session.welcome.name
    ask(server.admin(), requests.Kick(name, reason="time for bed"))
    assert "time for bed" in hands.until(lambda: hands.farewells)[0]


def test_window_returns_to_the_game_after_the_server_restarts(hands, enter, server):
    game = enter()
    server.stop()
    hands.see("Trying to return")
    server.start()
    hands.until(lambda: game.session.link.state == "connected")
    hands.until(
        lambda: (
            game.render_state
            and 0 <= game.session.link.snapshot.beat - game.render_state.snapshot.beat < 30
        )
    )
    assert game.session.own and not hands.farewells


def test_wrong_code_returns_to_the_join_screen_with_the_reason(hands, server):
    hands.app.show(screen := JoinScreen(False, pytest.fail, server.address))
    hands.fill("Code", "wrong")
    hands.click("Join")
    hands.until(lambda: hands.app.screen is screen and "code" in hands.text.partition("wrong")[2])
    assert hands.app.preferences.recent == []


def test_ship_answers_at_once_through_a_slow_link(hands, server):
    corrections, answers, round_trip = lag.measure(hands.app, server.port, CODE, 0.1, 0.02, 3)
    assert sum(answers) > len(answers) / 2  # a stalled server can turn the ship back in one frame
    assert corrections and round_trip > 0.16


def test_drawing_benchmark_runs(hands):
    times, shots = draw.measure(hands.app, 4)
    hands.app.screen = Screen()
    assert len(times) == 4 and shots > 250


def test_a_changed_certificate_is_accepted_only_by_a_click(hands, server):
    trust(f"wss://{server.address}", "0" * 24)
    hands.app.show(JoinScreen(False, lambda: None, server.address))
    hands.fill("Code", CODE)
    hands.press("return")
    hands.see(server.told["fingerprint"])
    hands.press("return")
    hands.click("It is the same: join")
    hands.until(lambda: isinstance(hands.app.screen, GameScreen) and hands.app.screen.render_state)
