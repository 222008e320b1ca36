"""People's text, made safe to show. Markup is left alone: whoever shows it must not parse it."""

import unicodedata

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_NAME

# Letters and marks by category, yet drawn as nothing: fillers, joiners and variation selectors.
_BLANKS = frozenset(
    [
        847,
        4447,
        4448,
        6068,
        6069,
        10240,
        12644,
        65440,
        *range(6155, 6160),
        *range(65024, 65040),
        *range(917760, 918000),
    ]
)
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Co")


def plain_line(text: str) -> str:
    """One line with single spaces, and no control or invisible characters."""
    visible = (
        character
        for character in " ".join(text.split())
        if unicodedata.category(character) not in _HIDDEN_CATEGORIES
        and ord(character) not in _BLANKS
    )
    return " ".join("".join(visible).split())


def clean_name(typed: str) -> str:
    name = unicodedata.normalize("NFKC", plain_line(unicodedata.normalize("NFKC", typed)))
    if not 1 <= len(name) <= MAX_NAME:
        raise UserError(f"a name needs 1 to {MAX_NAME} visible characters")
    return name


def name_key(name: str) -> str:
    """Two names with the same key count as one."""
    return plain_line(unicodedata.normalize("NFKC", plain_line(name))).casefold()
