"""Nested changes to frozen settings, as people write them in TOML."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from neatrumble_shared.util.spelling import known

_Settings = TypeVar("_Settings")


def changed(settings: _Settings, changes: Mapping[str, Any]) -> _Settings:
    """Return the settings with these changes. A `layout` may be given by its name."""
    try:
        return msgspec.convert(_merged(msgspec.to_builtins(settings), changes), type(settings))
    except msgspec.ValidationError as error:
        raise UserError(f"bad setting: {str(error).replace('`$.', '`')}") from None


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
