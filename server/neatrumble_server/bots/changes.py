"""Nested changes to frozen settings, as people write them in TOML."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

from neatrumble_shared.layouts import LAYOUTS, Layout
from neatrumble_shared.util.settings import converted, tidied

_Settings = TypeVar("_Settings")


def changed(settings: _Settings, changes: Mapping[str, Any]) -> _Settings:
    """Return the settings with these changes. A `layout` may be given by its name."""
    kind, base = type(settings), msgspec.to_builtins(settings)
    return converted(_merged(base, tidied(_plain(changes), kind, base, {Layout: LAYOUTS})), kind)


def _plain(value: Any) -> Any:
    """Scripts give NumPy's numbers, truths and arrays."""
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
