"""Text as pictures. Nothing here parses markup, so whatever people type stays text."""

import unicodedata
from functools import lru_cache
from importlib.resources import files

import pygame

from neatrumble_client.ui.theme import Colour

_FONTS = files("pygame_gui") / "data"
# The start of a character's Unicode name -> a face that has it. Noto Sans has the rest of Europe.
_FACES = {
    "CJK": "NotoSansSC-Regular.otf",
    "HIRAGANA": "NotoSansJP-Regular.otf",
    "KATAKANA": "NotoSansJP-Regular.otf",
    "HANGUL": "NotoSansKR-Regular.ttf",
}


def face_path(bold: bool = False, text: str = "") -> str:
    for character in text:
        if face := _FACES.get(unicodedata.name(character, "").partition(" ")[0]):
            return str(_FONTS / face)
    return str(_FONTS / ("NotoSans-Bold.ttf" if bold else "NotoSans-Regular.ttf"))


@lru_cache(maxsize=64)
def _font(path: str, pixels: int) -> pygame.Font:
    return pygame.Font(path, pixels)


def printable(text: str) -> str:
    """Turn control and invisible characters into spaces."""
    return "".join(character if character.isprintable() else " " for character in text)


@lru_cache(maxsize=2048)
def line(text: str, pixels: int, colour: Colour, bold: bool, room: int | None) -> pygame.Surface:
    """Render one line, cut short with an ellipsis if it is wider than `room` pixels."""
    text = printable(text)
    font = _font(face_path(bold, text), pixels)
    if room is not None and font.size(text)[0] > room:
        text = text[: _fitting(font, text, room - font.size("…")[0])].rstrip() + "…"
    return font.render(text if font.size(text)[0] else "", True, colour)


@lru_cache(maxsize=512)
def wrap(text: str, pixels: int, room: int) -> tuple[str, ...]:
    """Break text into lines at spaces, or inside a word that is too long for a line."""
    rest = printable(text).strip()
    font = _font(face_path(False, rest), pixels)
    lines = []
    while rest:
        cut = max(_fitting(font, rest, room), 1)
        if cut < len(rest) and " " in rest[: cut + 1]:
            cut = rest.rindex(" ", 0, cut + 1)
        lines.append(rest[:cut])
        rest = rest[cut:].lstrip()
    return tuple(lines)


def _fitting(font: pygame.Font, text: str, room: int) -> int:
    """Count the leading characters that fit."""
    low, high = 0, len(text)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if font.size(text[:middle])[0] <= room else (low, middle - 1)
    return low
