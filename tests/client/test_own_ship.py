"""What the window says of the player's own ship."""

import pytest

from neatrumble_client.art.palette import PLAYER_COLOURS
from neatrumble_client.screens.game import GameScreen
from neatrumble_client.screens.waiting import Joining
from neatrumble_client.state.timeline import GameEvent
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.snapshot import KILLED
from tests.support.servers import CODE, QUIET, Server, ask


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options, settings = ("--bots", "0", "--from", "blank"), f"{QUIET}[hero]\nswarm = 2\n"
    with Server(tmp_path_factory.mktemp("own"), *options, settings=settings) as running:
        yield running


def enter(hands, server):
    hands.app.show(Joining(hands.app, server.address, CODE, "player", pytest.fail))
    hands.until(lambda: isinstance(hands.app.screen, GameScreen) and hands.app.screen.render_state)
    return hands.app.screen.session


def test_the_menu_marks_the_ships_colour_and_offers_the_one_that_was_taken(hands, server):
    server.join("First", colour=0)
    session, marked, row = enter(hands, server), set(), hands.ui.row

    def noted(name, rect, selected, *rest):
        (marked.add if selected and name in names else marked.discard)(name)
        return row(name, rect, selected, *rest)

    hands.ui.row = noted
    names = [f"colour:{name}" for name in PLAYER_COLOURS]
    hands.press("escape")
    hands.frame()
    assert session.seats[session.own.seat].colour == list(PLAYER_COLOURS.values())[1]
    assert marked == {names[1]}
    hands.click(names[0])
    hands.until(lambda: marked == {names[0]})
    assert [person.colour for person in server.status().players] == [0, 0]
    server.dismiss()


def test_waiting_for_a_ship_names_a_killer_only_after_being_killed(hands, server, monkeypatch):
    killer, session = server.join("Antares"), enter(hands, server)
    hands.until(lambda: killer.snapshot and session.own.seat in hands.app.screen.render_state.ships)
    death = GameEvent(KILLED, session.own.seat, killer.snapshot.own.seat, 0, 0.0, 0.0)
    with monkeypatch.context() as patch:
        patch.setattr(session.timeline, "advance", lambda _: [death])
        hands.frame()
    hands.press("escape")
    hands.click("Just watch")
    hands.until(lambda: session.own is None)
    ask(server.admin(), requests.SetMode("hero"))
    ask(server.admin(), requests.SetPace(0))
    hands.press("escape")
    hands.click("Take a ship")
    hands.see("You fly in the next round")
    assert "shot you" not in hands.text
    hands.until(lambda: session.own.seat in hands.app.screen.render_state.ships)

    with monkeypatch.context() as patch:
        patch.setattr(
            session.timeline, "advance", lambda _: [death._replace(seat=session.own.seat)]
        )
        hands.frame()
    hands.frame()
    assert "shot you" in hands.text
