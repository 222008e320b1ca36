"""Which key does what. Keys are bound by position, so WASD is the same square on any layout."""

import string
from typing import NamedTuple

import pygame
from pygame.event import Event


class Action(NamedTuple):
    label: str
    scancode: int
    pad_button: int | None = None


ACTIONS = {
    "up": Action("Fly up", pygame.KSCAN_W),
    "left": Action("Fly left", pygame.KSCAN_A),
    "down": Action("Fly down", pygame.KSCAN_S),
    "right": Action("Fly right", pygame.KSCAN_D),
    "fire_up": Action("Fire up", pygame.KSCAN_UP),
    "fire_left": Action("Fire left", pygame.KSCAN_LEFT),
    "fire_down": Action("Fire down", pygame.KSCAN_DOWN),
    "fire_right": Action("Fire right", pygame.KSCAN_RIGHT),
    "mine": Action("Lay a mine", pygame.KSCAN_SPACE, pygame.CONTROLLER_BUTTON_RIGHTSHOULDER),
    "praise": Action("Praise the marked bot", pygame.KSCAN_E, pygame.CONTROLLER_BUTTON_A),
    "scold": Action("Scold the marked bot", pygame.KSCAN_Q, pygame.CONTROLLER_BUTTON_B),
    "beacon": Action("Place or lift the beacon", pygame.KSCAN_G, pygame.CONTROLLER_BUTTON_X),
    "teach": Action("Fly like me", pygame.KSCAN_T, pygame.CONTROLLER_BUTTON_DPAD_DOWN),
    "train": Action("Sliders", pygame.KSCAN_TAB, pygame.CONTROLLER_BUTTON_Y),
    "inspect": Action("Inspect the marked bot", pygame.KSCAN_I, pygame.CONTROLLER_BUTTON_DPAD_UP),
    "arena": Action("Bots and people", pygame.KSCAN_B),
    "squads": Action("Squads and challenges", pygame.KSCAN_C),
    "watch": Action("Watch a challenge, or go back", pygame.KSCAN_O),
    "cup": Action("The cup", pygame.KSCAN_U),
    "courses": Action("Training ground", pygame.KSCAN_K),
    "library": Action("Library", pygame.KSCAN_L),
    "chat": Action("Chat", pygame.KSCAN_RETURN),
    "overview": Action("See the whole arena", pygame.KSCAN_V, pygame.CONTROLLER_BUTTON_BACK),
    "follow": Action("Follow the next ship", pygame.KSCAN_N, pygame.CONTROLLER_BUTTON_DPAD_RIGHT),
    "pause": Action("Pause (host)", pygame.KSCAN_P, pygame.CONTROLLER_BUTTON_START),
    "mute": Action("Mute", pygame.KSCAN_M),
    "help": Action("Show the hint", pygame.KSCAN_F1),
    "keep": Action("Keep the last 30 s", pygame.KSCAN_R, pygame.CONTROLLER_BUTTON_DPAD_LEFT),
}

_SCANCODES = 512
_BEYOND_CHARACTERS = 1 << 30  # SDL's mark on the key codes of keys that type nothing
_KEY_CODES = (*range(8, 0x500), *range(_BEYOND_CHARACTERS, _BEYOND_CHARACTERS + _SCANCODES))
_BETTER_NAMES = {"Return": "Enter"}
_US_KEYS = {  # the code of each letter and digit, by its position on a US keyboard
    getattr(pygame, f"KSCAN_{character.upper()}"): ord(character)
    for character in string.ascii_lowercase + string.digits
}


class Bindings:
    def __init__(self, changed: dict[str, int]) -> None:
        """`changed` is the dictionary in the preferences, and is kept up to date."""
        self._changed = changed
        self._make_way()
        self.read_layout()

    def _make_way(self) -> None:
        """An action that is newer than a person's choice of its key takes one that they freed."""
        taken = {self.scancode(action) for action in ACTIONS}
        freed = [action.scancode for action in ACTIONS.values() if action.scancode not in taken]
        chosen = {key for action, key in self._changed.items() if action in ACTIONS}
        for name, action in ACTIONS.items():
            if name not in self._changed and action.scancode in chosen:
                self._changed[name] = freed.pop()

    def read_layout(self) -> None:
        """Learn what is printed on each key of the keyboard layout that is in force."""
        # Indexing this wrapper by a key code finds the key's position; pygame has no call for it.
        position_of = pygame.key.ScancodeWrapper(range(_SCANCODES))  # type: ignore[arg-type]
        self._key_codes = {int(position_of[code]): code for code in reversed(_KEY_CODES)}
        self._missing = {place: code for place, code in _US_KEYS.items() if not position_of[code]}
        self._key_codes |= self._missing

    def latinise(self, event: Event) -> None:
        """A letter or digit that the layout lacks is where a US keyboard has it, as in Ctrl+Z."""
        event.key = self._missing.get(event.scancode, event.key)

    def scancode(self, action: str) -> int:
        return self._changed.get(action, ACTIONS[action].scancode)

    def action(self, scancode: int) -> str | None:
        return next((action for action in ACTIONS if self.scancode(action) == scancode), None)

    def label(self, action: str) -> str:
        scancode = self.scancode(action)
        name = pygame.key.name(self._key_codes.get(scancode, 0), use_compat=False)
        return _BETTER_NAMES.get(name, name) or f"Key {scancode}"

    def bind(self, action: str, scancode: int) -> None:
        """An action that had this key takes the freed one, so that none is left without."""
        if previous := self.action(scancode):
            self._changed[previous] = self.scancode(action)
        self._changed[action] = scancode

    def reset(self) -> None:
        self._changed.clear()
