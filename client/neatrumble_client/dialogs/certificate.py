"""Asks whether to go on when a server shows another certificate than last time."""

from collections.abc import Callable

from pygame import FRect

from neatrumble_client.net.addresses import short_address
from neatrumble_client.net.trust import CertificateChanged, trust
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.errors import UserError


class CertificateDialog(Dialog):
    title = "The server’s certificate has changed"
    size = (540, 310)

    def __init__(self, change: CertificateChanged, join: Callable[[], None]) -> None:
        self._change, self._join = change, join

    def draw(self, ui: Ui, body: FRect) -> None:
        change, rows = self._change, Column(body)
        text = (
            f"Another computer may have the address {short_address(change.url)} now, or somebody "
            "may be posing as the server. Your code was not sent. Ask the host for the "
            "fingerprint, which is shown with the codes. Go on only if it is:"
        )
        ui.paragraph(text, rows.take(92).topleft, body.w, 14, theme.MUTED)
        ui.text(change.fingerprint, rows.take(30).center, 20, bold=True, anchor="center")
        ui.paragraph(self.trouble, rows.rest().topleft, body.w, 12, theme.BAD)
        # Enter does not accept: it was just pressed to join, and may be pressed again unread.
        accept, cancel = split(FRect(body.x, body.bottom - 34, body.w, 34), 1, 1)
        if ui.button("Cancel", cancel, primary=True, size=14):
            self.close()
        elif ui.button("It is the same: join", accept, size=14):
            try:
                trust(change.url, change.fingerprint)
            except UserError as refusal:
                self.refuse(str(refusal))
            else:
                self.close()
                self._join()
