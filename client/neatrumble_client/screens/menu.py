"""The first screen."""

from collections.abc import Sequence

from pygame import FRect

from neatrumble_client.app import App, Screen
from neatrumble_client.art.palette import BOT_COLOURS, COLOURS
from neatrumble_client.dialogs.game_menu import choose_colour
from neatrumble_client.dialogs.replays import ReplaysDialog
from neatrumble_client.dialogs.settings import SettingsDialog
from neatrumble_client.screens.backdrop import draw_chase, draw_space
from neatrumble_client.screens.join import JoinScreen
from neatrumble_client.screens.new_game import NewGameScreen
from neatrumble_client.screens.replay import ReplayScreen
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import ENTER_KEYS
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.text import plain_line


class MenuScreen(Screen):
    def __init__(self, server_options: Sequence[str], discovery: bool) -> None:
        self._options, self.discovery = server_options, discovery
        self._typed: str | None = None

    def frame(self, app: App) -> None:
        ui, preferences = app.ui, app.preferences
        draw_space(ui)
        x, y = ui.area.center
        draw_chase(ui, (x + 260, y), COLOURS[preferences.colour])
        rows = Column(FRect(x - 530, y - 270, 390, 560), 10)
        title = ui.text("neat", rows.take(76, 0).midleft, 66, BOT_COLOURS[0], bold=True)
        ui.text("rumble", title.midright, 66, bold=True)
        ui.text(
            "Fight the bots. Train the bots. Together.", rows.take(26, 34).midleft, 19, theme.MUTED
        )
        ui.heading("Your name and ship", rows.take(16, 6))
        typed = preferences.name if self._typed is None else self._typed
        self._typed = ui.field("Name", rows.take(40, 8), typed, "Pilot", MAX_NAME)
        preferences.name = plain_line(self._typed) or "Pilot"
        if (colour := choose_colour(ui, rows.take(44, 26), preferences.colour)) is not None:
            preferences.colour = colour
        self._buttons(app, rows)

    def _buttons(self, app: App, rows: Column) -> None:
        ui = app.ui

        def home() -> None:
            app.show(self)

        if ui.button("Play solo", rows.take(52), primary=True, size=18) or ui.key(*ENTER_KEYS):
            app.show(NewGameScreen(False, self._options, home))
        if ui.button("Host a game", rows.take(48), size=17):
            app.show(NewGameScreen(True, self._options, home))
        if ui.button("Join a game", rows.take(48), size=17):
            app.show(JoinScreen(self.discovery, home))
        replays, settings, leave = split(rows.take(38), 1, 1, 1, gap=10)
        if ui.button("Replays", replays, size=14):
            app.dialog = ReplaysDialog(lambda r: app.show(ReplayScreen(app, r, home)), app.bindings)
        if ui.button("Settings", settings, size=14):
            app.dialog = SettingsDialog(app)
        if ui.button("Quit", leave, size=14):
            app.running = False
