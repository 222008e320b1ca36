"""The one kind of failure that is shown to people without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Something asked for cannot be done. The message is one plain line that says why.

    It is a ValueError so that msgspec reports it with its place when a struct raises it.
    """


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """Build the refusal of a name, with the nearest known one or, failing that, the choices."""
    choices = list(known)
    close = get_close_matches(name.lower(), choices, n=1)
    listed = ", ".join(choices[:16]) + (", ..." if len(choices) > 16 else "")
    hint = f"did you mean {close[0]!r}?" if close else f"choose from: {listed}"
    return UserError(f"unknown {what} {name[:60]!r}; {hint}")
