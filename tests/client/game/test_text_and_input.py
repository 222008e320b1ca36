"""How the game screen shows text, and takes the controls."""

import pygame
import pytest
from pygame.event import Event

from benchmarks import draw
from neatrumble_client.app import Screen
from neatrumble_client.panels.tutorial import TutorialCard
from neatrumble_shared.controls import NEUTRAL
from neatrumble_shared.wire import requests
from tests.support.servers import ask
from tests.support.simulated_user import key_down

MARKUP = "<img src=x><b>{0}&lt;"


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


def test_drawing_benchmark_runs(user):
    times, shots = draw.measure(user.app, 4)
    user.app.screen = Screen()
    assert len(times) == 4 and shots > 250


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
