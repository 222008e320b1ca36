"""A window in memory, worked frame by frame with the events that SDL would send."""

import time

import pygame
import pytest
from pygame.event import Event

from neatrumble_client.app import App, open_display
from neatrumble_client.preferences import Preferences
from neatrumble_client.ui import lettering
from tests.support.observed_window import awaits_answer


def key_down(scancode, key=0):
    return Event(pygame.KEYDOWN, scancode=scancode, key=key, mod=0, unicode="")


def key_up(scancode, key=0):
    return Event(pygame.KEYUP, scancode=scancode, key=key, mod=0, unicode="")


def mouse(kind, at, button=pygame.BUTTON_LEFT):
    return Event(kind, pos=at, button=button)


class SimulatedUser:
    """Clicks and keys wait for the answers to all that the window has asked. `frame` does not."""

    def __init__(self, app):
        self.app, self.ui = app, app.ui
        self._written, self._held = [], set()
        self.places = []  # each text of the last frame, with where it lies
        write, held = self.ui.text, self.ui.held

        def noted_text(text, *arguments, **options):
            self._written.append(lettering.printable(text))
            self.places.append((text, place := write(text, *arguments, **options)))
            return place

        def noted_held(name, *arguments, **options):
            if outcome := held(name, *arguments, **options):
                self._held.add(name)
            return outcome

        self.ui.text, self.ui.held = noted_text, noted_held

    def frame(self, *events):
        self._written.clear()
        self.places.clear()
        self._held.clear()
        self.app.frame(list(events), 1 / 60)

    @property
    def text(self):
        """Every line that the last frame wrote, joined by spaces."""
        return " ".join(self._written)

    def until(self, condition, patience=120):
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            self.frame()
            if found := condition():
                return found
            time.sleep(0.02)
        raise AssertionError(f"gave up waiting; the window says: {self.text}")

    def see(self, text):
        self.until(lambda: text in self.text)

    def pixel(self, target):
        self.until(lambda: target in self.ui.targets)
        return self._across(target, 0.5)

    def _across(self, target, across):
        spot = self.ui.place(self.ui.targets[target])
        return round(spot.x + spot.w * across), spot.centery

    def click(self, *targets):
        for target in targets:
            self.drag(target, 0.5, 0.5)

    def drag(self, target, start, end):
        """Try again if the target is taken away or disabled under the hand."""

        def landed():
            if awaits_answer(self.app) or target not in self.ui.targets:
                return False
            at, to = self._across(target, start), self._across(target, end)
            self.frame(mouse(pygame.MOUSEBUTTONDOWN, at))
            self.frame(mouse(pygame.MOUSEBUTTONUP, to))
            return target in self._held

        self.until(landed)
        self.frame()

    def press(self, name):
        self.until(lambda: not awaits_answer(self.app))
        codes = getattr(pygame, f"KSCAN_{name.upper()}"), pygame.key.key_code(name)
        self.frame(key_down(*codes))
        self.frame(key_up(*codes))

    def type(self, text):
        self.frame(*(Event(pygame.TEXTINPUT, text=character) for character in text))

    def fill(self, field, text):
        self.click(field)
        self.frame(
            Event(pygame.KEYDOWN, scancode=0, key=pygame.K_a, mod=pygame.KMOD_CTRL, unicode="")
        )
        self.type(text)


@pytest.fixture
def user(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    open_display(driver_chosen=True)
    app = App(Preferences(hint_seen=True))
    yield SimulatedUser(app)
    app.screen.close()
    app.window.destroy()
    pygame.mixer.quit()
