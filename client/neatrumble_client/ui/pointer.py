"""The mouse as widgets see it during one frame."""

from collections import deque

import pygame
from pygame.event import Event

from neatrumble_client.ui.canvas import Point

_BUTTON_EVENTS = (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
_TYPING_EVENTS = (pygame.TEXTINPUT, pygame.KEYDOWN)
# These move the caret to or from a text field, so what is typed next must wait for that.
_FOCUS_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_ESCAPE, pygame.K_TAB)


class Pointer:
    """Gives each press and release a frame of its own, so a slow frame loses no click."""

    def __init__(self) -> None:
        self.at: Point = (-1.0, -1.0)
        self.pressed_at: Point = self.at
        self.down = self.pressed = self.released = False
        self.wheel = 0.0
        self._pixel = (-1, -1)
        self._waiting: deque[Event] = deque()

    def advance(self, events: list[Event], scale: float) -> list[Event]:
        """Return the events that belong to this frame, keeping the others for the next."""
        self._waiting.extend(events)
        self.pressed = self.released = False
        self.wheel = 0.0
        taken: list[Event] = []
        while self._waiting:
            clicking = self._waiting[0].type == pygame.MOUSEBUTTONDOWN
            if clicking and any(event.type in _TYPING_EVENTS for event in taken):
                break  # the click may move the caret: what was typed must reach its field first
            event = self._waiting.popleft()
            taken.append(event)
            if event.type == pygame.MOUSEMOTION:
                self._pixel = event.pos
            elif event.type == pygame.MOUSEWHEEL:
                self.wheel += event.y
            elif event.type == pygame.WINDOWFOCUSLOST:
                self.down = False
            elif event.type in _BUTTON_EVENTS and event.button == pygame.BUTTON_LEFT:
                self._pixel = event.pos
                self.down = self.pressed = event.type == pygame.MOUSEBUTTONDOWN
                self.released = not self.down
                break
            elif event.type == pygame.KEYDOWN and event.key in _FOCUS_KEYS:
                break
        self.at = (self._pixel[0] / scale, self._pixel[1] / scale)
        if self.pressed:
            self.pressed_at = self.at
        return taken
