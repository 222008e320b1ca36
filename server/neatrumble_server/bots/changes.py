"""Nested changes to frozen settings, as people write them in TOML."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec

from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import LAYOUTS

_Settings = TypeVar("_Settings")


def changed(settings: _Settings, changes: Mapping[str, Any]) -> _Settings:
    """Return the settings with these changes. A `layout` may be given by its name."""
    try:
        return msgspec.convert(_merged(msgspec.to_builtins(settings), changes), type(settings))
    except msgspec.ValidationError as error:
        raise UserError(f"bad setting: {str(error).replace('`$.', '`')}") from None


def known(what: str, typed: object, names: Iterable[str], place: str = "") -> str:
    """Return the name that was meant, whatever its letter case."""
    choices = {name.casefold(): name for name in names}
    if (key := str(typed).strip().casefold()) not in choices:
        raise unknown(what, f"{place}{typed}", (place + name for name in choices.values()))
    return choices[key]


def _merged(base: Any, changes: Any, place: str = "") -> Any:
    if place.endswith("layout.") and isinstance(changes, str):
        return msgspec.to_builtins(LAYOUTS[known("layout", changes, LAYOUTS)])
    if not (base and isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    merged, given = dict(base), set()
    for typed, value in changes.items():
        key = known("setting", typed, base, place)
        if key in given:
            raise UserError(f"the setting {place}{key} is given twice")
        given.add(key)
        merged[key] = _merged(base[key], value, f"{place}{key}.")
    return merged
