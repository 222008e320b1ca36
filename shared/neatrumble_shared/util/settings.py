"""From a table as people type it to typed settings. A slip that has one meaning is put right."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from numbers import Integral, Real
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from neatrumble_shared.util.mistakes import KeyPath, Mistake, at
from neatrumble_shared.util.spelling import fold, known, meant

_Settings = TypeVar("_Settings")
_ERROR = re.compile(r"(.*?)(?: - at `\$(.*)`)?", re.DOTALL)
_NUMERAL = re.compile(r"[-+]?[0-9]{1,20}(\.[0-9]{1,20})?")
_type_info = cache(inspect.type_info)


def respelt(
    table: Mapping[str, Any], spell: Callable[[str], str], path: KeyPath = ()
) -> dict[str, Any]:
    """The table with each key as `spell` gives it. No two may turn out to be the same."""
    spelt = {}
    for typed, value in table.items():
        with at(*path, str(typed)):
            key = spell(str(typed))
        if key in spelt:
            message = f"{key[:40]!a} is given twice; letter case makes no difference"
            raise Mistake((*path, str(typed)), message)
        spelt[key] = value
    return spelt


def as_number(value: object) -> int | float | None:
    """A number, even if it is in quotes."""
    if isinstance(value, str) and (numeral := _NUMERAL.fullmatch(value.strip())):
        return float(value) if numeral[1] else int(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    return int(value) if isinstance(value, Integral) else float(value)


def as_boolean(value: object) -> bool | None:
    """True or false, even if it is in quotes."""
    if isinstance(value, str):
        return {"true": True, "false": False}.get(fold(value))
    return value if isinstance(value, bool) else None


def tidied(
    table: Mapping[str, Any],
    kind: type,
    example: Mapping[str, Any],
    named: Mapping[type, Mapping[str, Any]] = {},
) -> dict[str, Any]:
    """Check some of the settings of a struct, and spell them as it does.

    `example` is a whole table, which shows the keys of each dict and where each key belongs. A
    struct of a kind in `named` may be given by one of its names.
    """
    spelt: dict[str, Any] = _Tidier(example, named).value(table, _type_info(kind), example, ())
    return spelt


def converted(table: Mapping[str, Any], kind: type[_Settings]) -> _Settings:
    """Build the settings from a tidied table. What the structs refuse is a `Mistake`."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        found = _ERROR.fullmatch(str(error))
        assert found
        keys = re.findall(r"\w+", found[2] or "")
        path: KeyPath = tuple(int(key) if key.isdigit() else key for key in keys)
        message = f"{_dotted(path)}: {found[1]}" if path else found[1]
        within = error.__cause__.path if isinstance(error.__cause__, Mistake) else ()
        raise Mistake((*path, *within), message) from None


def _dotted(path: KeyPath) -> str:
    return ".".join(key for key in path if isinstance(key, str))


def _tables_with(key: str, table: Mapping[str, Any], path: KeyPath = ()) -> Iterator[KeyPath]:
    if meant(key, table):
        yield path
    for name, inner in table.items():
        if isinstance(inner, dict):
            yield from _tables_with(key, inner, (*path, name))


class _Tidier:
    def __init__(self, example: Mapping[str, Any], named: Mapping[type, Mapping[str, Any]]) -> None:
        self._example, self._named = example, named

    def value(self, value: Any, kind: inspect.Type, example: Any, path: KeyPath) -> Any:
        name = _dotted(path)
        match kind:
            case inspect.Metadata():
                return self.value(value, kind.type, example, path)
            case inspect.UnionType(types=(only, inspect.NoneType())) if value is not None:
                return self.value(value, only, example, path)
            case inspect.StructType() if kind.cls in self._named and isinstance(value, str):
                choices = self._named[kind.cls]
                with at(*path):
                    return msgspec.to_builtins(choices[known(str(path[-1]), value, choices)])
            case inspect.StructType() if not isinstance(value, kind.cls):
                fields = {field.encode_name: field.type for field in kind.fields}
                return self._table(value, fields, example, path)
            case inspect.DictType() if example:
                return self._table(value, dict.fromkeys(example, kind.value_type), example, path)
            case inspect.AnyType() if isinstance(example, dict) and isinstance(value, dict):
                return self._table(value, dict.fromkeys(example, kind), example, path)
            case inspect.VarTupleType() | inspect.ListType():
                return self._list(value, kind.item_type, path)
            case inspect.LiteralType() if all(isinstance(word, str) for word in kind.values):
                with at(*path):
                    return known(name, value, map(str, kind.values))
            case inspect.IntType() | inspect.FloatType():
                return _number(value, kind, path)
            case inspect.BoolType():
                if (truth := as_boolean(value)) is None:
                    raise Mistake(path, f"write {name} = true or {name} = false")
                return truth
            case inspect.StrType() if not isinstance(value, str):
                raise Mistake(path, f'{name} is text: put it in quotes, as in {name} = "1234"')
        return value

    def _list(self, value: Any, kind: inspect.Type, path: KeyPath) -> list[Any]:
        """One item needs no brackets. Listed words are all keywords, such as pilots and sensors."""
        items = value if isinstance(value, list | tuple | set | frozenset) else [value]
        words = (item.strip().lower() if isinstance(item, str) else item for item in items)
        return [self.value(item, kind, None, (*path, index)) for index, item in enumerate(words)]

    def _table(
        self, value: Any, kinds: Mapping[str, inspect.Type], example: Any, path: KeyPath
    ) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise Mistake(path, f"{_dotted(path)} must be a table of names and values")
        examples = example if isinstance(example, dict) else {}
        table = respelt(value, lambda typed: self._key(typed, kinds, path), path)
        return {
            key: self.value(entry, kinds[key], examples.get(key), (*path, key))
            for key, entry in table.items()
        }

    def _key(self, typed: str, keys: Mapping[str, object], path: KeyPath) -> str:
        if meant(typed, keys) is None and (homes := list(_tables_with(typed, self._example))):
            if homes[0]:
                advice = "under " + " or ".join(f"[{_dotted(home)}]" for home in homes)
            else:
                advice = f"above the first [table]; here it is a part of [{_dotted(path)}]"
            raise Mistake((*path, typed), f"move {fold(typed)} {advice}")
        return known("setting", typed, keys, f"{_dotted(path)}." if path else "")


def _number(value: object, kind: inspect.IntType | inspect.FloatType, path: KeyPath) -> float:
    whole, number = isinstance(kind, inspect.IntType), as_number(value)
    with suppress(OverflowError):
        if (
            number is not None
            and math.isfinite(number)
            and (not whole or number == int(number))
            and (kind.ge is None or number >= kind.ge)
            and (kind.gt is None or number > kind.gt)
            and (kind.le is None or number <= kind.le)
        ):
            return int(number) if whole else float(number)
    limits = {"from": kind.ge, "above": kind.gt, "to" if kind.ge is not None else "up to": kind.le}
    span = "".join(
        f" {word} {str(limit).removesuffix('.0')}"
        for word, limit in limits.items()
        if limit is not None
    )
    raise Mistake(path, f"{_dotted(path)} must be a {'whole ' * whole}number{span}")
