"""The window asks before it replaces bots, and can take it back."""

import pytest

from neatrumble_client.screens import new_game
from neatrumble_client.screens.game import GameScreen
from neatrumble_client.screens.waiting import Joining
from neatrumble_shared.wire import requests
from tests.support.servers import CODE, Server, ask


def test_a_level_asks_first_names_what_will_go_and_is_undone(user, tmp_path):
    with Server(tmp_path, "--bots", "3", "--from", "blank") as server:
        other = server.join("Other")
        ask(other, requests.Steer({"mine": 0.7}))
        ask(other, requests.Adopt("Rigel"))
        user.app.show(Joining(user.app, server.address, CODE, "player", pytest.fail))
        user.until(lambda: isinstance(user.app.screen, GameScreen) and user.app.screen.render_state)

        user.click("Arena", "Easy")
        assert "The Easy level will replace Vega and Altair, for everybody" in user.text
        user.click("Close", "Library", "save:starter@1", "Load")
        assert "starter@1 will replace Vega and Altair" in user.text
        user.press("escape")
        user.press("escape")
        assert not [e for e in ask(other, requests.ReadLog()).entries if e.action == "load"]

        user.click("Easy", "Load!")
        user.until(lambda: user.app.screen.session.sliders.shared["mine"].value == 0)
        user.click("Train", "Undo")
        user.until(lambda: user.app.screen.session.sliders.shared["mine"].value == 0.7)
        assert all(bot.practised == 0 for bot in server.status().bots)


def test_a_level_on_the_new_game_screen_begins_again_even_if_it_was_the_last(user, monkeypatch):
    started = []

    def starting(app, lan, options, *_, **__):
        started.extend(options)
        return app.screen

    monkeypatch.setattr(new_game, "Starting", starting)
    user.app.show(new_game.NewGameScreen(False, [], pytest.fail))
    user.click("Bots:Easy")
    user.see("kept in the library until deleted")
    user.click("Start")
    assert started[:3] == ["--afresh", "--from", "starter-easy"]
