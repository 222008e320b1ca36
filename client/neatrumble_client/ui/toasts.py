"""Short messages that appear over everything, and go by themselves."""

from collections import deque
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import Ui

_WIDTH = 440


class _Toast(NamedTuple):
    text: str
    colour: theme.Colour
    until: float


class Toasts:
    def __init__(self, ui: Ui) -> None:
        self._ui = ui
        self.middle: float | None = None  # where to centre them, if not in the window
        self._shown: deque[_Toast] = deque(maxlen=3)

    def tell(self, text: str, colour: theme.Colour = theme.GOOD) -> None:
        if self._shown and self._shown[-1].text == text:
            self._shown.pop()
        if text:
            self._shown.append(_Toast(text, colour, self._ui.now + 2.5 + len(text) / 25))

    def warn(self, text: str) -> None:
        self.tell(text, theme.BAD)

    def draw(self) -> None:
        ui, bottom = self._ui, self._ui.area.bottom - 84
        for toast in reversed(self._shown):
            if toast.until > ui.now:
                lines = ui.wrap(toast.text, 13, _WIDTH)
                width = max((ui.width_of(line, 13) for line in lines), default=0)
                box = FRect(0, 0, width + 28, len(lines) * 18.2 + 14)
                box.midbottom = (self.middle or ui.area.centerx, bottom)
                ui.box(box, theme.PANEL, toast.colour, 8)
                ui.paragraph(toast.text, (box.x + 14, box.y + 7), _WIDTH, 13)
                bottom = box.y - 6
        self.middle = None
