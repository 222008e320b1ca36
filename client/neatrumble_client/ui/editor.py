"""The caret: pygame_gui's line editor, laid over whichever text field has the focus."""

import pygame
import pygame_gui
from pygame import Rect, Surface
from pygame.event import Event
from pygame_gui.elements import UITextEntryLine

from neatrumble_client.ui import lettering, theme


class LineEditor:
    def __init__(self, screen: Surface, spot: Rect, pixels: int, text: str, limit: int) -> None:
        self.spot = spot
        self._manager = pygame_gui.UIManager(
            screen.get_size(), _theme(pixels, text), enable_live_theme_updates=False
        )
        self._entry = UITextEntryLine(spot, self._manager)
        self._entry.set_text_length_limit(limit)
        self._entry.set_text(text)
        self._manager.set_focus_set(self._entry)
        self._entry.edit_position = len(text)
        self._entry.cursor_has_moved_recently = True

    def edit(self, events: list[Event], seconds: float) -> str:
        for event in events:
            if event.type == pygame.TEXTINPUT:
                event = Event(event.type, text=lettering.printable(event.text))
            self._manager.process_events(event)
        self._manager.update(seconds)
        return self._entry.get_text()

    def draw(self, screen: Surface) -> None:
        self._manager.draw_ui(screen)


def _theme(pixels: int, text: str) -> dict[str, object]:
    colours = {
        "dark_bg": theme.WELL,
        "normal_text": theme.TEXT,
        "selected_bg": theme.HOVER,
        "selected_text": theme.WHITE,
        "text_cursor": theme.ACCENT,
    }
    font = {"name": "field", "size": str(pixels), "regular_path": lettering.face_path(text=text)}
    return {
        "text_entry_line": {
            "colours": {name: f"#{bytes(colour).hex()}" for name, colour in colours.items()},
            "font": font,
            "misc": {"border_width": "0", "shadow_width": "0", "padding": "0,0"},
        }
    }
