"""How the game is run: its mode, map, pace and practice, the lock and the codes."""

from neatrumble_client.app import App
from neatrumble_client.dialogs.game_menu import offer_other_team
from neatrumble_client.dialogs.map_picker import MapPicker
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.scenarios import MODES
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Codes

_MODE_LABELS = {name: name.title() for name in MODES}
_MODE_TIPS = {name: mode.description for name, mode in MODES.items()}
_SPEEDS = {0: "Pause", 1: "Play", 2: "×2", 4: "×4", 8: "×8", 16: "×16"}
_SHARES = {0.0: "Stop", 0.25: "25%", 0.5: "50%", 1.0: "Full"}


class HostControls:
    """Everyone sees these. The server refuses a player's change, and says what it takes."""

    def __init__(self, app: App, session: Session) -> None:
        self._app, self._session = app, session
        self._codes: Codes | None = None
        self._shows_admin_code = False

    def draw(self, ui: Ui, rows: Column) -> None:
        session, ask = self._session, self._session.pending.ask
        roster = session.roster
        ui.heading("Mode", rows.take(18, 4))
        mode = ui.choice("Mode", rows.take(28), _MODE_LABELS, roster.mode, _MODE_TIPS)
        if mode != roster.mode:
            ask(requests.SetMode(mode))
        offer_other_team(ui, rows, session, 30)
        if MODES[roster.mode].has_hero:
            hero = session.own is not None and session.seats[session.own.seat].hero
            label = "Hand the hero back to its bot" if hero else "Fly the hero"
            if ui.button(label, rows.take(30), primary=not hero):
                ask(requests.BeHero(not hero))
        if ui.button(f"Map: {roster.map.name}…", rows.take(28), name="Map"):
            self._app.dialog = MapPicker(roster.map, lambda map, _: ask(requests.SetMap(map)))
        ui.heading("Pace", rows.take(22, 4))
        speed = session.speed
        if (chosen := ui.choice("Pace", rows.take(28), _SPEEDS, speed)) != speed:
            ask(requests.SetPace(chosen))
        ui.heading("Practice in the background", rows.take(22, 4))
        if (
            share := ui.choice("Practice", rows.take(28), _SHARES, roster.practice)
        ) != roster.practice:
            ask(requests.SetPractice(share))
        label = "Lock: only admins can change the bots"
        if ui.toggle(label, rows.take(40), roster.locked) != roster.locked:
            ask(requests.Lock(not roster.locked))
        if session.admin:
            self._draw_codes(ui, rows)
        else:
            note = "These are for the host. With the admin code, see the People tab."
            ui.paragraph(note, rows.take(40).topleft, rows.area.w, 12, theme.MUTED)
        if delay := session.link.round_trip:
            note = f"{session.welcome.server} · {delay * 1000:.0f} ms there and back"
            ui.text(note, (rows.area.x, rows.area.bottom - 5), 11, theme.MUTED, room=rows.area.w)

    def _draw_codes(self, ui: Ui, rows: Column) -> None:
        ask = self._session.pending.ask
        ui.heading("Letting others in", rows.take(18, 4))
        show, renew = split(rows.take(28), 1, 1)
        if ui.button("Hide the codes" if self._codes else "Show the codes", show):
            if self._codes:
                self._codes = None
            else:
                ask(requests.SetCodes(), self._take_codes)
        if ui.button("New join code", renew, tip="Those who are here can stay"):
            ask(requests.SetCodes(code=""), self._take_codes)
        if self._codes is None:
            return
        lines = [("Address", address) for address in self._codes.addresses[:4]]
        lines.append(("Join code", self._codes.code))
        if self._shows_admin_code:
            lines.append(("Admin code", self._codes.admin_code))
        for label, value in lines:
            row = rows.take(22, 0)
            ui.text(label, row.midleft, 13, theme.MUTED)
            ui.text(value, (row.x + 100, row.centery), 15, bold=True, room=row.w - 100)
        # This screen may be on a projector, for all to read the join code.
        if not self._shows_admin_code:
            self._shows_admin_code = ui.button("Show the admin code too", rows.take(22, 0), size=12)
        row = rows.take(22, 0)
        ui.text("Fingerprint", row.midleft, 13, theme.MUTED)
        ui.text(self._session.link.fingerprint or "", (row.x + 100, row.centery), 12)

    def _take_codes(self, codes: Codes) -> None:
        self._codes, self._session.join_code = codes, codes.code
        self._shows_admin_code = False
