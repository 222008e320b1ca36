"""The mouse as widgets see it during one frame."""

from collections import deque

import pygame
from pygame.event import Event

from neatrumble_client.ui.canvas import Point

_BUTTON_EVENTS = (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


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
        taken = []
        while self._waiting:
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


# These move the caret to or from a text field, so what is typed next must wait for that.
_FOCUS_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_ESCAPE, pygame.K_TAB)
