"""The screens on the way into and out of a game. Each keeps the window alive while it waits."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import pygame
from pygame import FRect

from neatrumble_client.app import App, Screen
from neatrumble_client.net.connection import Connection
from neatrumble_client.net.local_server import LocalServer
from neatrumble_client.panels.cup.dialog import CupDialog
from neatrumble_client.panels.tutorial import TutorialCard
from neatrumble_client.screens.backdrop import draw_waiting
from neatrumble_client.screens.game import GameScreen
from neatrumble_client.ui.form import Row
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.errors import UserError
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.messages import Role
from neatrumble_shared.wire.requests import BeHero

# Shows the screen that a game was entered from, with what went wrong if anything did.
Back = Callable[[str], None]

_COMPILING = "The first start compiles the simulation, which takes up to a minute."


def _cancelled(ui: Ui) -> bool:
    button = FRect(0, 0, 120, 34).move_to(center=(ui.area.centerx, ui.area.centery + 150))
    return Row(ui, button).button("Cancel") or ui.key(pygame.K_ESCAPE)


def leave(app: App, back: Back, trouble: str) -> None:
    if app.server:
        app.show(Stopping(app.server, back, trouble))
    else:
        back(trouble)


class Starting(Screen):
    """Starts the player's own server."""

    def __init__(self, app: App, lan: bool, options: Sequence[str], back: Back, mode: Mode) -> None:
        options = [*options, f"--mode={mode}"]
        self._server = app.server = LocalServer(lan=lan, options=options)
        self._back, self._mode, self._since = back, mode, app.ui.now

    def frame(self, app: App) -> None:
        waited = app.ui.now - self._since
        draw_waiting(app.ui, "Starting the arena", *[_COMPILING, f"{waited:.0f} s"] * (waited > 3))
        if _cancelled(app.ui):
            leave(app, self._back, "")
        elif self._server.ready.done():
            try:
                server = self._server.ready.result()
                code = server.admin_code
                app.show(Joining(app, server.address, code, "player", self._back, self._set_up))
            except UserError as refusal:
                leave(app, self._back, str(refusal))

    def _set_up(self, app: App, game: GameScreen) -> None:
        game.session.join_code = self._server.ready.result().code
        if MODES[self._mode].has_hero:
            game.session.pending.ask(BeHero())


class StartingTutorial(Starting):
    def _set_up(self, app: App, game: GameScreen) -> None:
        game.card = TutorialCard(app, game.session)


class StartingCup(Starting):
    def _set_up(self, app: App, game: GameScreen) -> None:
        app.dialog = CupDialog(app, game.session)


class Joining(Screen):
    def __init__(
        self,
        app: App,
        address: str,
        code: str,
        role: Role,
        back: Back,
        then: Callable[[App, GameScreen], None] | None = None,
    ) -> None:
        """Raise UserError if the address or the player's name cannot be right."""
        name, colour = app.preferences.name, app.preferences.colour
        # The player's own server has a new port each time, and has said what it will show.
        own = app.server.ready.result().fingerprint if app.server else None
        self.link = Connection(
            address, code=code, name=name, role=role, colour=colour, fingerprint=own
        )
        self._address, self._back, self._then = address.strip(), back, then
        self._entered = False

    def close(self) -> None:
        if not self._entered:
            self.link.close()

    def frame(self, app: App) -> None:
        link = self.link
        draw_waiting(app.ui, "Entering the arena", "" if app.server else self._address)
        if link.state == "closed" and link.goodbye:
            leave(app, self._back, link.goodbye.reason)
        elif _cancelled(app.ui):
            leave(app, self._back, "")
        elif link.welcome and link.roster and link.sliders and link.snapshot:
            self._enter(app)

    def _enter(self, app: App) -> None:
        self._entered = True
        game = GameScreen(app, self.link, lambda trouble: leave(app, self._back, trouble))
        if not app.server:
            app.preferences.remember_server(self._address)
        app.show(game)
        if self._then:
            self._then(app, game)


class Stopping(Screen):
    """Waits for the player's own server to save."""

    def __init__(self, server: LocalServer, back: Back, trouble: str) -> None:
        self._back, self._trouble = back, trouble
        self._title = "Saving the bots" if server.ready.done() else "Stopping"
        waiter = ThreadPoolExecutor(1)
        self._stopped = waiter.submit(server.stop)
        waiter.shutdown(wait=False)

    def frame(self, app: App) -> None:
        draw_waiting(app.ui, self._title)
        if self._stopped.done():
            app.server = None
            self._back(str(self._stopped.exception() or self._trouble))
