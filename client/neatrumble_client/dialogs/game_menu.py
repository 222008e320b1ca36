"""The menu behind Escape. The game goes on behind it."""

from collections.abc import Callable

from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.art.sprites import craft
from neatrumble_client.dialogs.page import PageDialog
from neatrumble_client.dialogs.prompts import Naming
from neatrumble_client.dialogs.replays import ReplaysDialog
from neatrumble_client.dialogs.settings import SettingsDialog
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.colours import PLAYER_COLOURS
from neatrumble_shared.scenarios import MODES
from neatrumble_shared.wire.requests import ChooseTeam, Play, Save, SetColour


def choose_colour(ui: Ui, row: FRect, chosen: int | None) -> int | None:
    """Return the colour that was clicked, if any."""
    cells = split(row, *[1] * len(PLAYER_COLOURS), gap=4)
    picked = None
    for index, (name, colour) in enumerate(PLAYER_COLOURS.items()):
        if ui.row(f"colour:{name}", cells[index], index == chosen, name.title()):
            picked = index
        ui.picture(craft("person", colour, ui.pixels(13)), cells[index].center)
    return picked


def _may_change_team(session: Session) -> bool:
    return MODES[session.roster.mode].equal_teams and session.own_team in (1, 2)


def offer_other_team(ui: Ui, rows: Column, session: Session, height: float) -> bool:
    """A button, if there is a team to change to. Return whether it was pressed."""
    if not _may_change_team(session):
        return False
    other = session.team_name(3 - session.own_team)
    if pressed := ui.button(f"Join {other}", rows.take(height)):
        session.pending.ask(ChooseTeam(other))
    return pressed


class GameMenu(Dialog):
    title = "Menu"
    size = (380, 478)

    def __init__(self, app: App, session: Session, leave: Callable[[], None]) -> None:
        self._app, self._session, self._leave = app, session, leave
        self.size = (self.size[0], self.size[1] + 44 * _may_change_team(session))

    def draw(self, ui: Ui, body: FRect) -> None:
        app, pending, rows = self._app, self._session.pending, Column(body)
        if ui.button("Back to the game", rows.take(38), primary=True, size=14):
            self.close()
        watching = self._session.own is None
        if ui.button("Take a ship" if watching else "Just watch", rows.take(36), size=14):
            pending.ask(Play(flying=watching))
            self.close()
        if offer_other_team(ui, rows, self._session, 36):
            self.close()
        if ui.button("Save the bots…", rows.take(36), size=14):
            self.child = Naming(pending, "Save the live bots", Save, lambda _: self.close())
        if ui.button("Replays…", rows.take(36), size=14):
            app.dialog = ReplaysDialog(self._session.watch, app.bindings, self._session)
        if ui.button("The server’s page…", rows.take(36), size=14):
            self.child = PageDialog(self._session)
        if ui.button("Settings…", rows.take(36), size=14):
            self.child = SettingsDialog(app)
        if (colour := choose_colour(ui, rows.take(38), self._session.colour)) is not None:
            app.preferences.colour = colour
            pending.ask(SetColour(colour))
        if ui.button("End the game" if app.server else "Leave", rows.take(36), size=14):
            self._leave()
        if app.server:
            note = "The bots are saved, and carry on next time. Anyone who joined you is sent home."
            ui.paragraph(note, (body.x, rows.y), body.w, 12, theme.MUTED)
