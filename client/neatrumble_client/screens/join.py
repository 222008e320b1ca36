"""Choosing a server: one found on the LAN, one from before, or a typed address."""

from collections.abc import Callable
from contextlib import suppress

from pygame import FRect

from neatrumble_client.app import App, Screen
from neatrumble_client.dialogs.certificate import CertificateDialog
from neatrumble_client.net.discovery import Browser
from neatrumble_client.screens.backdrop import draw_page
from neatrumble_client.screens.name_field import NameField
from neatrumble_client.screens.waiting import Joining
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import split
from neatrumble_client.ui.widgets import ENTER_KEYS, Ui
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_CODE
from neatrumble_shared.wire.messages import Role

_ROW = 48
_FIELDS = {"Address": 3, "Code": 2, "Your name": 2}  # with their widths


class JoinScreen(Screen):
    def __init__(
        self, discovery: bool, home: Callable[[], None], address: str = "", code: str = ""
    ) -> None:
        self._discovery, self._home = discovery, home
        self._address, self._code, self._trouble = address, code, ""
        self._browser: Browser | None = None
        self._name = NameField()

    def open(self, app: App) -> None:
        app.ui.set_focus("Code" if self._address else "Address")
        if self._discovery:
            with suppress(OSError):  # no network: a typed address may still work
                self._browser = Browser()

    def close(self) -> None:
        if self._browser:
            self._browser.close()
            self._browser = None

    def frame(self, app: App) -> None:
        ui = app.ui
        rows, back = draw_page(ui, "Join a game", 720, 580)
        self._servers(ui, rows.take(276, 14), app.preferences.recent)
        for heading, cell in zip(_FIELDS, split(rows.take(16), *_FIELDS.values()), strict=True):
            ui.heading(heading, cell)
        address, code, name = split(rows.take(38), *_FIELDS.values())
        self._address = ui.field("Address", address, self._address, "Such as 192.168.1.20", 200)
        self._code = ui.field("Code", code, self._code, "Ask the host", MAX_CODE)
        self._name.draw(ui, name, app.preferences)
        ui.paragraph(self._trouble, rows.rest(spare=54).topleft, rows.area.w, 13, theme.BAD)
        join, watch = split(rows.take(46), 2, 1)
        ready = bool(self._address.strip())
        if ui.button("Watch", watch, enabled=ready, size=15):
            self._join(app, "spectator")
        elif ui.button("Join", join, primary=True, enabled=ready, size=17) or (
            ready and ui.key(*ENTER_KEYS)
        ):
            self._join(app, "player")
        elif back:
            self._home()

    def _servers(self, ui: Ui, view: FRect, recent: list[str]) -> None:
        entries = {}
        for found in self._browser.servers() if self._browser else []:
            state = f"{found.players} playing" if found.compatible else "another version"
            entries[found.address] = (found.name, f"{found.address} · {state}", theme.GOOD)
        for address in recent:
            entries.setdefault(address, (address, "You have played here before", theme.FAINT))
        ui.box(view, theme.WELL)
        note = "Looking for games on your network…" if self._browser else "Type the host’s address"
        ui.text(note, (view.centerx, view.bottom - 16), 12, theme.FAINT, anchor="center")
        inside = FRect(view.x + 4, view.y + 4, view.w - 8, view.h - 36)
        with ui.scrolling("servers", inside, len(entries) * _ROW) as rows:
            for address, (title, detail, light) in entries.items():
                row = rows.take(_ROW)
                if ui.row(f"server:{address}", row, address == self._address):
                    self._address = address
                    ui.set_focus("Code")
                ui.circle((row.x + 18, row.centery), 5, light)
                ui.text(title, (row.x + 36, row.y + 15), 15, bold=True, room=row.w - 48)
                ui.text(detail, (row.x + 36, row.y + 34), 12, theme.MUTED, room=row.w - 48)

    def _join(self, app: App, role: Role) -> None:
        def back(trouble: str) -> None:
            change = joining.link.certificate_change
            self._trouble = "" if change else trouble
            app.show(self)
            if change:
                app.dialog = CertificateDialog(change, lambda: self._join(app, role))

        try:
            joining = Joining(app, self._address, self._code, role, back)
            app.show(joining)
        except UserError as refusal:
            self._trouble = str(refusal)
