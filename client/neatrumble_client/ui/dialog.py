"""Dialogs lie over the screen, and only the top one takes input."""

import pygame
from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column
from neatrumble_client.ui.widgets import ENTER_KEYS, Ui


class Dialog:
    title = ""
    size = (480.0, 300.0)
    first_field = ""  # which has the caret when the dialog opens
    takes_escape = False  # True while Escape means something inside the dialog
    open = True
    trouble = ""
    waiting = False
    child: "Dialog | None" = None
    _fresh = True

    def draw(self, ui: Ui, body: FRect) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.open = False

    def refuse(self, reason: str) -> None:
        """Stay open with all that was typed, and say what was wrong."""
        self.trouble, self.waiting = reason, False

    def show(self, ui: Ui) -> None:
        child = self.child
        ui.live = child is None
        if child is None:
            ui.dim()
        if self._fresh:
            self._fresh = False
            ui.set_focus(self.first_field or None)
        frame = ui.centred(*self.size)
        body = Column(ui.panel(frame, padding=20), 12)
        head = body.take(28)
        ui.text(self.title, head.midleft, 20, bold=True, room=head.w - 40)
        corner = FRect(head.right - 28, head.y, 28, 28)
        escaped = ui.key(pygame.K_ESCAPE) and not self.takes_escape
        if ui.button("×", corner, name="Close", size=18) or escaped:
            self.close()
        self.draw(ui, body.rest())
        if child:
            child.show(ui)
            self.child = child if child.open else None

    def confirmed(self, ui: Ui, body: FRect, label: str, enabled: bool = True) -> bool:
        """Draw the foot of the dialog: any trouble, and the button that Enter also presses."""
        button = FRect(body.right - 130, body.bottom - 34, 130, 34)
        room = body.w - button.w - 14
        height = len(ui.wrap(self.trouble, 12, room)) * 17
        top = min(button.centery - height / 2, body.bottom + 12 - height)
        ui.paragraph(self.trouble, (body.x, top), room, 12, theme.BAD)
        enabled = enabled and not self.waiting
        pressed = ui.button(label, button, name=f"{label}!", primary=True, enabled=enabled, size=14)
        return pressed or (enabled and ui.key(*ENTER_KEYS))


class Message(Dialog):
    size = (480, 210)

    def __init__(self, title: str, text: str) -> None:
        self.title, self._text = title, text

    def draw(self, ui: Ui, body: FRect) -> None:
        ui.paragraph(self._text, body.topleft, body.w, 14, theme.MUTED)
        if self.confirmed(ui, body, "OK"):
            self.close()
