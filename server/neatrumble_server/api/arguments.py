"""The types of the interface's arguments. A name means the same wherever it is used."""

import inspect
import os
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from numbers import Integral, Real
from typing import Any, ParamSpec, TypeVar

from sqlalchemy import URL

from neatrumble_server.api.saves import Save
from neatrumble_shared.courses import Course
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Map

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Test = Callable[[Any], bool]


def _one(*types: type) -> _Test:
    return lambda value: isinstance(value, types)


def _some(*types: type) -> _Test:
    """A list of them, or just one."""
    one = _one(*types)
    return lambda value: one(value) or (isinstance(value, Collection) and all(map(one, value)))


def _are_sliders(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        isinstance(term, str) and isinstance(amount, Real) for term, amount in value.items()
    )


def _is_seed(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 0


_KINDS: dict[tuple[str, ...], tuple[str, _Test]] = {
    ("arenas", "agents", "workers", "max_cycles"): ("a whole number", _one(Integral)),
    ("seed",): ("a whole number, 0 or more", _is_seed),
    ("seconds", "minutes", "arena_hours"): ("a number", _one(Real)),
    ("name", "ref", "note", "author", "preset", "mode", "frame", "scheduler"): ("text", _one(str)),
    ("modes", "sensors", "advice", "pinned"): ("a list of names", _some(str)),
    ("db",): ("a URL", _one(str, URL)),
    ("record", "file"): ("a file", _one(str, os.PathLike)),
    ("save",): ("a Save or a name", _one(Save, str)),
    ("a", "b"): (
        "a Save, a name, a Policy or a function",
        lambda x: _one(Save, str)(x) or callable(x),
    ),
    ("start",): ("a Save, a name or a file", _one(Save, str, os.PathLike)),
    ("against", "opponents"): (
        "a list of Saves or names (`imitate` makes a Save of a function)",
        _some(Save, str),
    ),
    ("map",): ("a name or a file", _one(Map, str, os.PathLike)),
    ("maps",): ("a list of names or files", _some(Map, str, os.PathLike)),
    ("course",): ("a name or a file", _one(Course, str, os.PathLike)),
    ("courses",): ("a list of names or files", _some(Course, str, os.PathLike)),
    ("rewards",): ("a dictionary of numbers by name", _are_sliders),
    ("recipe",): ("a dictionary", _one(Mapping)),
    ("on_start", "on_lesson", "stop", "function"): ("a function", callable),
}


def check_argument(name: str, value: object) -> None:
    for names, (kind, test) in _KINDS.items():
        if name in names and not test(value):
            raise UserError(f"{name} must be {kind}, not {value!r:.60}")


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Refuse an argument of the wrong type by its name, before any work is done."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        for name, value in signature.bind(*arguments, **keywords).arguments.items():
            if value is not signature.parameters[name].default:
                check_argument(name, value)
        return function(*arguments, **keywords)

    return call
