"""Chat, mixed with notices of who steered, saved or loaded what."""

from functools import partial

import pygame
from pygame import FRect

from neatrumble_client.art.palette import COLOURS
from neatrumble_client.art.sounds import Speaker
from neatrumble_client.panels.gauges import MAP_SIDE
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import ENTER_KEYS, Ui
from neatrumble_shared.wire.limits import MAX_CHAT
from neatrumble_shared.wire.requests import Say

FIELD = "Chat"
_WIDTH = 330
_LINE = 19
_SHOWN_SECONDS, _MISSED_SECONDS = 12.0, 30.0


class ChatBox:
    def __init__(self, session: Session, speaker: Speaker) -> None:
        self._session, self._speaker = session, speaker
        self._draft = ""

    def draw(self, ui: Ui, corner: Point | None = None) -> None:
        """Given a bottom left corner over something else, it shows only what people say."""
        if any(line.spoken and line.time == ui.now for line in self._session.lines):
            self._speaker.play("chat")
        typing = ui.focus == FIELD
        left, bottom = corner or (12, ui.area.bottom - MAP_SIDE - 20)
        if typing:
            self._compose(ui, FRect(left, bottom - 32, _WIDTH, 32))
            bottom -= 38
        colours = {one.name: COLOURS[one.colour] for one in self._session.roster.people}
        ceiling = 256 if typing else bottom - 7 * _LINE
        for line in reversed(self._session.lines):
            lasts = _MISSED_SECONDS if line.missed else _SHOWN_SECONDS
            if not typing and ui.now - line.time > lasts:
                continue
            if corner and not line.spoken:
                continue
            speaker = f"{line.who}:" if line.spoken else line.who
            rows = ui.wrap(f"{speaker} {line.text}", 12, _WIDTH - 16)
            is_due = line is self._session.lines[-1] or (line.missed and not typing)
            if bottom - len(rows) * _LINE < ceiling and not is_due:
                break
            for index, row in reversed(list(enumerate(rows))):
                box = FRect(left, bottom - _LINE, ui.width_of(row, 12) + 16, _LINE)
                ui.box(box, theme.GLASS, radius=4)
                x = box.x + 8
                if index == 0 and row.startswith(speaker):
                    ink = colours.get(line.who, theme.MUTED)
                    x = ui.text(speaker, (x, box.centery), 12, ink).right
                    row = row.removeprefix(speaker)
                ui.text(row, (x, box.centery), 12, theme.TEXT if line.spoken else theme.MUTED)
                bottom -= _LINE

    def _compose(self, ui: Ui, rect: FRect) -> None:
        self._draft = ui.field(FIELD, rect, self._draft, "Say something, then Enter", MAX_CHAT)
        if ui.key(*ENTER_KEYS) and self._draft.strip():
            self._session.pending.ask(Say(self._draft), None, partial(self._unsent, self._draft))
        if ui.key(*ENTER_KEYS, pygame.K_ESCAPE):
            self._draft = ""
            ui.set_focus(None)

    def _unsent(self, text: str, reason: str) -> None:
        self._draft = self._draft or text
        self._session.pending.toasts.warn(reason)
