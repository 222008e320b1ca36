"""The first screen."""

from collections.abc import Sequence
from functools import partial

from pygame import FRect

from neatrumble_client.app import App, Screen
from neatrumble_client.art.palette import BOT_COLOURS, COLOURS
from neatrumble_client.dialogs.game_menu import choose_colour
from neatrumble_client.dialogs.replays import ReplaysDialog
from neatrumble_client.dialogs.settings import SettingsDialog
from neatrumble_client.net.local_server import NO_SERVER, can_host
from neatrumble_client.screens.backdrop import ask_name, draw_chase, draw_space
from neatrumble_client.screens.join import JoinScreen
from neatrumble_client.screens.new_game import NewGameScreen
from neatrumble_client.screens.replay import ReplayScreen
from neatrumble_client.screens.waiting import StartingCup, StartingTutorial
from neatrumble_client.state.tutorial import SERVER_OPTIONS
from neatrumble_client.ui import theme
from neatrumble_client.ui.dialog import Message
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.widgets import ENTER_KEYS


class MenuScreen(Screen):
    def __init__(self, server_options: Sequence[str], discovery: bool) -> None:
        self._options, self.discovery = server_options, discovery
        self._can_host = can_host()

    def frame(self, app: App) -> None:
        ui, preferences = app.ui, app.preferences
        draw_space(ui)
        x, y = ui.area.center
        draw_chase(ui, (x + 260, y), COLOURS[preferences.colour])
        form = Form(ui, FRect(x - 530, y - 270, 390, 560), 10, 48)
        title = Row(ui, form.take(76, 0)).text("neat", 66, BOT_COLOURS[0], bold=True)
        ui.text("rumble", title.midright, 66, bold=True)
        form.text("Fight the bots. Train the bots. Together.", 19, theme.MUTED)
        form.take(12)
        form.heading("Your name and ship")
        ask_name(form.row(40), preferences)
        if (colour := choose_colour(form, preferences.colour)) is not None:
            preferences.colour = colour
        form.take(6)
        self._buttons(app, form)
        if self._can_host and not preferences.tutorial_offered:
            self._offer_tutorial(app, FRect(x + 50, y + 104, 420, 150))

    def _offer_tutorial(self, app: App, card: FRect) -> None:
        form = Form(app.ui, app.ui.panel(card, 18, theme.GOLD), 4)
        form.text("New here?", 19, theme.GOLD, bold=True)
        text = "Seven short challenges teach you to fly, to train the bots, and to evolve one."
        form.note(text, 14, theme.TEXT)
        row = form.foot(36, 2, 1)
        if row.button("Start the challenges", primary=True, size=15):
            self._learn(app)
        app.preferences.tutorial_offered |= row.button("Not now", size=14)

    def return_to(self, app: App, trouble: str = "") -> None:
        app.show(self)
        if trouble:
            app.dialog = Message("The game has ended", trouble)

    def _learn(self, app: App) -> None:
        if self._may_host(app):
            app.preferences.tutorial_offered = True
            options, back = [*self._options, *SERVER_OPTIONS], partial(self.return_to, app)
            app.show(StartingTutorial(app, False, options, back, "free"))

    def _may_host(self, app: App) -> bool:
        """If not, it says what to install."""
        if not self._can_host:
            app.dialog = Message("This needs more", f"{NO_SERVER[0].upper()}{NO_SERVER[1:]}")
        return self._can_host

    def _buttons(self, app: App, form: Form) -> None:
        home = partial(self.return_to, app)

        def new_game(lan: bool) -> None:
            if self._may_host(app):
                app.show(NewGameScreen(lan, self._options, home))

        row = form.row(48, 1, 1, gap=10)
        if row.button("Play solo", primary=True, size=18) or app.ui.key(*ENTER_KEYS):
            new_game(lan=False)
        tip = "Train a squad from nothing, and beat the built-in rivals"
        if row.button("The cup", size=18, tip=tip) and self._may_host(app):
            app.show(StartingCup(app, False, self._options, home, "free"))
        if form.button("Host a game", size=17):
            new_game(lan=True)
        if form.button("Join a game", size=17):
            app.show(JoinScreen(self.discovery, home))
        row = form.row(38, 1, 1, 1, 1, gap=10)
        if row.button("Learn", size=14, tip="Seven short challenges"):
            self._learn(app)
        if row.button("Replays", size=14):
            app.dialog = ReplaysDialog(lambda r: app.show(ReplayScreen(app, r, home)), app.bindings)
        if row.button("Settings", size=14):
            app.dialog = SettingsDialog(app)
        if row.button("Quit", size=14):
            app.running = False
