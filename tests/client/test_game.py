"""The game screen, in memory, joined to a real server."""

import pygame
import pytest
from pygame.event import Event

from benchmarks import draw, lag
from neatrumble_client.app import LONGEST_FRAME, Screen
from neatrumble_client.net.trust import trust
from neatrumble_client.panels.tutorial import TutorialCard
from neatrumble_client.screens.game import GameScreen
from neatrumble_client.screens.join import JoinScreen
from neatrumble_client.screens.waiting import Joining
from neatrumble_server.knowledge.files import examples
from neatrumble_shared.controls import NEUTRAL
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.rewards import DEFAULT_REWARDS, TEMPERAMENTS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Saves
from tests.support.habits import show_flying
from tests.support.servers import ADMIN_CODE, CODE, Server, ask, until
from tests.support.simulated_user import key_down, key_up

MARKUP = "<img src=x><b>{0}&lt;"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("game"), "--bots", "2", "--from", "blank") as running:
        yield running


@pytest.fixture
def enter(user, server, request):
    """Join under a name that no other test has, and return the game screen."""

    def join(code=CODE, role="player"):
        app = user.app
        app.preferences.name = request.node.name[5:25]
        app.show(Joining(app, server.address, code, role, user.farewells.append))
        user.until(lambda: isinstance(app.screen, GameScreen) and app.screen.render_state)
        return app.screen

    user.farewells = []
    yield join
    server.dismiss()


def test_markup_and_control_characters_in_names_chat_and_notes_stay_text(user, enter, server):
    enter()
    other = server.join(MARKUP)
    ask(other, requests.Say("<i>\x1b[31m\x00\u202e"))
    ask(other, requests.Steer({"mine": 0.5}))
    ask(other, requests.Save("marked", note=f"noted {MARKUP}\x07"))
    user.see(f"{MARKUP}:  <i>[31m")
    user.see(f"+0.50 {MARKUP}")
    user.click("Arena", "Tab:People")
    user.see(f"{MARKUP} flying")
    user.click("Library", "save:marked@1")
    user.see(f"noted {MARKUP}")


def test_controls_go_neutral_in_chat_in_dialogs_and_without_focus(user, enter):
    sender = enter().session.sender
    interruptions = (
        lambda: user.frame(Event(pygame.WINDOWFOCUSLOST)),
        lambda: user.press("return"),
        lambda: user.press("l"),
    )
    for interrupt in interruptions:
        user.frame(key_down(pygame.KSCAN_W))
        assert sender.controls.move_y == -1
        interrupt()
        assert sender.controls == NEUTRAL
        if user.ui.focus or user.app.dialog:
            user.press("escape")
        assert sender.controls == NEUTRAL and user.app.dialog is None


def test_frozen_window_keeps_its_seat_and_catches_up(user, enter, server):
    game = enter()
    link, frozen_at = game.session.link, game.render_state.snapshot.beat
    seat = game.session.own.seat
    user.app.frame([key_down(pygame.KSCAN_D)], 0.1)
    until(lambda: link.snapshot.beat > frozen_at + 150)
    thawed_at = link.snapshot.beat
    user.app.frame([], LONGEST_FRAME)
    assert game.render_state.snapshot.beat > thawed_at - 30
    assert (link.state, game.session.own.seat) == ("connected", seat)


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


def test_styles_come_first_and_say_who_is_still_learning_them(user, enter, server):
    enter()
    user.click("Default")
    user.see("measured")
    assert {name for name in user.ui.targets if "slider:" in name} == {
        f"slider:{name}" for name in DIAL_NAMES
    }
    user.drag("slider:speed", 0.5, 0.01)
    user.see("2 bots are still learning the dials. Practice is stopped.")
    user.click("Page:Payments")
    user.drag("slider:kill", 0.5, 0.99)
    user.until(lambda: server.status().rewards["kill"] == 1)
    user.click("Default")


def test_inspector_shows_what_praise_did(user, enter):
    game = enter()
    user.click("Inspect", "Praise")
    user.see(f"praised {game.sidebar.bot}: genome")
    inspection = game.session.inspection
    user.until(
        lambda: inspection.anatomy and any(r.praise for r in inspection.anatomy.networks[0].ranking)
    )
    user.see("flying: place")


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
    assert thoughts.thoughts[0].state in examples()["swarm"]
    user.see("State: ")
    user.click("Arena", "Remove Written")
    user.until(lambda: "Written" not in game.session.seats.bots)


def test_save_is_branched_downloaded_uploaded_and_hand_picked(user, enter, tmp_path, monkeypatch):
    link = enter().session.link
    monkeypatch.chdir(tmp_path)
    original = ask(link, requests.Save("kept"))
    user.click("Library", "save:kept@1", "Branch…")
    user.type("twig")
    user.press("return")
    user.until(lambda: "relative:twig@1" in user.ui.targets)
    user.click("Download…", "Save!")
    user.see("Written to")
    user.click("Upload…", "file:twig-1.rumble", "Open!")
    user.see("Uploaded")
    user.click("Mix…", "Remove 1", "Genomes 0", "rank:1", "rank:3", "Done!")
    user.see("2 picked")
    user.fill("Mix name", "picked")
    user.click("Mix!")
    user.see("Saved as picked@1")
    digests = {save.name: save.digest for save in ask(link, requests.Browse()).saves}
    assert digests["twig"] == original.digest != digests["picked"]


def test_player_chooses_a_level_and_sees_how_much_it_has_practised(user, enter):
    game = enter()
    user.click("Arena", "Easy", "Load!")
    user.until(lambda: any("starter-easy" in line.text for line in game.session.lines))
    user.until(lambda: game.session.link.pulse and game.session.link.pulse.practised > 0)
    user.click("Train")
    user.see("arena-hours practised")


def test_refused_save_keeps_what_was_typed(user, enter):
    enter()
    user.click("Menu", "Save the bots…")
    user.type("no/good@")
    user.press("return")
    naming = user.app.dialog.child
    user.until(lambda: naming.trouble)
    user.click("Note")
    user.see("no/good@")


def test_spectator_follows_a_ship_and_then_flies(user, enter):
    game = enter(role="spectator")
    user.see("Watching")
    user.press("n")
    user.see("Following")
    user.click("Menu", "Take a ship")
    user.until(lambda: game.session.own)


def test_admin_pauses_locks_kicks_and_flies_the_hero(user, enter, server):
    game = enter(ADMIN_CODE)
    guest = server.join("Guest")
    user.press("p")
    user.see("Paused")
    user.click("Arena", "Tab:Game", "Pace:Play", "Lock: only admins can change the bots")
    user.until(lambda: guest.roster and guest.roster.locked)
    user.see("has locked")
    user.click("Lock: only admins can change the bots", "Tab:People", "Kick Guest")
    user.until(lambda: guest.goodbye and guest.goodbye.cause == "kicked")
    user.click("Tab:Game", "Mode:Hero", "Fly the hero")
    user.until(lambda: game.session.seats[game.session.own.seat].hero)
    user.click("Mode:Free")
    user.until(lambda: game.session.roster.mode == "free")


def test_the_codes_on_a_projector_leave_out_the_admins(user, enter):
    enter(ADMIN_CODE)
    user.click("Arena", "Tab:Game", "Show the codes")
    user.see(CODE)
    assert ADMIN_CODE not in user.text
    user.click("Show the admin code too")
    user.see(ADMIN_CODE)
    user.click("Hide the codes", "Show the codes")
    user.see(CODE)
    assert ADMIN_CODE not in user.text


def test_a_design_outlasts_a_slip_on_escape(user, enter):
    enter()
    user.click("Arena", "Add a bot…", "Design…", "layout:single")
    user.see("Network A: move + shoot + mine")
    user.press("escape")
    user.click("Design…")
    assert "Network A: move + shoot + mine" in user.text


def test_kicked_player_is_told_why(user, enter, server):
    name = enter().session.welcome.name
    ask(server.admin(), requests.Kick(name, reason="time for bed"))
    assert "time for bed" in user.until(lambda: user.farewells)[0]


def test_window_returns_to_the_game_as_it_was_after_the_server_restarts(user, enter, server):
    game = enter(role="spectator")
    session = game.session
    user.click("Menu", "colour:pink", "Take a ship")
    for bot in "AB":
        ask(session.link, requests.AddBot(bot, preset="default"))
        ask(session.link, requests.Adopt(bot))
    user.click("Squads", "Train B")
    user.click("Courses", "trainee:A")
    user.until(lambda: game.ground and not user.app.dialog)
    server.stop()
    user.see("Trying to return")
    user.press("escape")
    assert game.ground is None
    session.visit_ground("B")  # refused, and so not to be repeated
    user.press("return")
    user.type("unheard")
    user.press("return")
    first_welcome = session.welcome
    server.start()
    user.until(lambda: session.welcome is not first_welcome)
    user.until(
        lambda: (
            game.render_state
            and 0 <= game.session.link.snapshot.beat - game.render_state.snapshot.beat < 30
        )
    )
    assert session.own and not user.farewells
    assert session.colour == user.app.preferences.colour != 0
    assert not ask(session.link, requests.ListGrounds()).grounds
    user.until(lambda: len(session.squads) == 2)
    assert game.sidebar.training.squad.name == "B"
    user.press("return")
    user.press("return")
    user.until(lambda: "unheard" in [line.text for line in session.lines])
    for bot in "AB":
        ask(session.link, requests.Remove(bot))


def test_wrong_code_returns_to_the_join_screen_with_the_reason(user, server):
    user.app.show(screen := JoinScreen(False, pytest.fail, server.address))
    user.fill("Code", "wrong")
    user.click("Join")
    user.until(lambda: user.app.screen is screen and "code" in user.text.partition("wrong")[2])
    assert user.app.preferences.recent == []


def test_ship_answers_at_once_through_a_slow_link(user, server):
    corrections, answers, round_trip = lag.measure(user.app, server.port, CODE, 0.1, 0.02, 3)
    assert sum(answers) > len(answers) / 2  # a stalled server can turn the ship back in one frame
    assert corrections and round_trip > 0.16


def test_drawing_benchmark_runs(user):
    times, shots = draw.measure(user.app, 4)
    user.app.screen = Screen()
    assert len(times) == 4 and shots > 250


def test_a_changed_certificate_is_accepted_only_by_a_click(user, server):
    trust(f"wss://{server.address}", "0" * 24)
    user.app.show(JoinScreen(False, lambda: None, server.address))
    user.fill("Code", CODE)
    user.press("return")
    user.see(server.told["fingerprint"])
    user.press("return")
    user.click("It is the same: join")
    user.until(lambda: isinstance(user.app.screen, GameScreen) and user.app.screen.render_state)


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


def test_the_menu_shows_the_pages_link_and_an_admin_can_change_its_key(user, enter, server):
    enter(ADMIN_CODE)
    user.press("escape")
    user.click("The server’s page…")
    user.see(old := server.status().page)
    user.click("New key")
    user.see(until(lambda: (link := server.status().page) != old and link))
    user.click("Copy the link")
    assert pygame.scrap.get_text() == server.status().page


def test_somebody_who_returns_is_told_what_they_missed(user, enter, server):
    enter().close()
    until(lambda: user.app.preferences.name not in [p.name for p in server.status().players])
    ask(server.admin(), requests.Save("missed"))
    enter()
    user.see("While you were away,")
    user.see("missed@1")


def test_player_chooses_match_me_and_turns_it_off(user, enter):
    game = enter()
    user.see("Nobody can hurt you until you fly or fire")
    user.click("Arena", "Match me", "Load!")
    user.see("held back to")
    user.click("Inspect")
    user.see("AN EARLIER CHAMPION")
    user.until(lambda: game.session.roster.matched)
    user.click("Arena", "Hold these bots back to match us")
    user.until(lambda: not game.session.roster.matched and "held back" not in user.text)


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


@pytest.mark.parametrize("size", [(960, 540), (1040, 585), (1280, 720)])
def test_words_keep_apart_where_type_is_rounded_up(user, enter, size):
    def place(start):
        return next(place for text, place in user.places if text.startswith(start))

    user.app.window.size, user.app.preferences.hint_seen = size, False
    enter()
    user.see("The claws")
    assert user.ui.surface.size == size
    assert place("The claws").right < user.ui.targets["Got it"].x
    label = place("Go to beacon")
    drawn = user.places.index(("Go to beacon", label))  # the panel covers what came before
    assert sum(label.inflate(6, 0).colliderect(other) for _, other in user.places[drawn:]) == 1
    user.click("Library")
    button = user.until(lambda: user.ui.targets.get("Load"))
    assert user.ui.width_of("Load into all shared bots", 13, bold=True) < button.w - 6
    user.click("Close")
    user.click("Arena", "Add a bot…", "Design…")
    assert place("seen").right + 2 < place("distance").x
    assert place("distance").right + 2 < place("angle").x


def test_the_tutorials_card_hides_no_notice(user, enter):
    game = enter()
    game.card = TutorialCard(user.app, game.session)
    user.press("v")
    notice = next(place for text, place in user.places if text.startswith("The whole arena"))
    assert notice.top > user.ui.targets["Skip"].bottom


def test_the_library_shows_nothing_of_one_list_under_the_other(user, enter, monkeypatch):
    session, answers = enter().session, []
    user.click("Library", "save:starter@1")
    monkeypatch.setattr(session, "browse", lambda _, then, refused: answers.append(then))
    user.click("Order:Autosaves")
    assert "Asking the server…" in user.text
    assert user.ui.targets.keys().isdisjoint(("save:starter@1", "Load"))
    answers[-1](Saves([]))
    user.see("No saves to show")
