"""Recognising a keyword however it was typed."""

from collections.abc import Iterable

from neatrumble_shared.errors import unknown


def fold(typed: str) -> str:
    """Letter case makes no difference, nor whether words are joined by _, - or a space."""
    return "_".join(typed.casefold().replace("-", " ").split())


def meant(typed: object, names: Iterable[str]) -> str | None:
    """The one name that fits best, if there is one."""
    choices = list(names)
    for spelling in (str.strip, lambda text: text.strip().casefold(), fold):
        key = spelling(str(typed))
        if len(fitting := [name for name in choices if spelling(name) == key]) == 1:
            return fitting[0]
    return None


def known(what: str, typed: object, names: Iterable[str], place: str = "") -> str:
    """Return the name that was meant, or refuse with the nearest. `place` precedes each name."""
    choices = list(names)
    if (name := meant(typed, choices)) is None:
        raise unknown(what, f"{place}{typed}", (place + name for name in choices))
    return name
