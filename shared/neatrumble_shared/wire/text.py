"""People's text, made safe to show. Markup is left alone: whoever shows it must not parse it."""

import unicodedata

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_NAME

# Letters and marks by category, yet drawn as nothing: fillers, joiners and variation selectors.
_BLANKS = {0x034F, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x2800, 0x3164, 0xFFA0}
_BLANKS |= {*range(0x180B, 0x1810), *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)}
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Co")


def hidden(character: str) -> bool:
    return unicodedata.category(character) in _HIDDEN_CATEGORIES or ord(character) in _BLANKS


def plain_line(text: str) -> str:
    """One line with single spaces, and no control or invisible characters."""
    visible = (character for character in " ".join(text.split()) if not hidden(character))
    return " ".join("".join(visible).split())


def clean_name(typed: str) -> str:
    name = unicodedata.normalize("NFKC", plain_line(unicodedata.normalize("NFKC", typed)))
    if not 1 <= len(name) <= MAX_NAME:
        raise UserError(f"a name needs 1 to {MAX_NAME} visible characters")
    return name


def name_key(name: str) -> str:
    """Two names with the same key count as one."""
    return plain_line(unicodedata.normalize("NFKC", plain_line(name))).casefold()
