"""Varying a study from a TOML file: changes to every set-up, new set-ups, and sweeps."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from neatrumble_server.bots.changes import changed
from neatrumble_server.experiments.study import Settings, Study
from neatrumble_shared.util.mistakes import Mistake, at, under
from neatrumble_shared.util.settings import respelt
from neatrumble_shared.util.spelling import known, meant
from neatrumble_shared.wire.text import plain_line

MAX_SETUPS = 200
_NAME = re.compile(r"[^\W_][\w .,=+-]{0,59}")


def _table(value: object, *path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        name = ".".join(path)
        raise Mistake(path, f"{name} must be a table, written [{name}]")
    return dict(value)


def _with_keywords(table: Mapping[str, Any], *keywords: str) -> dict[str, Any]:
    """Like settings, the file's own words may be typed in any letter case."""
    return respelt(table, lambda typed: meant(typed, keywords) or typed)


def varied(study: Study[Settings], changes: Mapping[str, Any]) -> Study[Settings]:
    """Plain keys change every set-up; `setups` then replaces them; `sweep` multiplies them."""
    common = _with_keywords(changes, "setups", "sweep")
    own, sweep = (_table(common.pop(key, {}), key) for key in ("setups", "sweep"))
    setups = {name: changed(settings, common) for name, settings in study.setups.items()}
    if own:
        setups = {name: _own_setup(name, table, setups) for name, table in own.items()}
    axes = list(_axes(sweep))
    if len(setups) * math.prod(len(values) for _, values in axes) > MAX_SETUPS:
        raise Mistake(
            ("sweep",) if axes else ("setups",), f"a study has at most {MAX_SETUPS} set-ups"
        )
    return replace(study, setups=dict(_swept(setups, axes)))


def _own_setup(name: str, table: object, built_in: Mapping[str, Settings]) -> Settings:
    if not _NAME.fullmatch(name):
        message = f"a set-up's name is up to 60 letters, digits and ' .,=+-_': {name[:60]!r}"
        raise Mistake(("setups", name), message)
    typed = _table(table, "setups", name)
    with under("setups", name):
        changes = _with_keywords(typed, "like")
        like = changes.pop("like", meant(name, built_in) or next(iter(built_in)))
        with at("like"):
            base = built_in[known("set-up", like, built_in)]
        return changed(base, changes)


_Axis = tuple[list[str], list[Any]]  # the path to a setting, and its values


def _axes(sweep: Mapping[str, Any], path: Sequence[str] = ()) -> Iterator[_Axis]:
    for key, values in sweep.items():
        place = [*path, *key.split(".")]
        if isinstance(values, dict):
            yield from _axes(values, place)
        elif isinstance(values, list) and 0 < len(values) == len(set(map(_word, values))):
            yield place, values
        else:
            message = f"sweep.{'.'.join(place)[:100]} must be a list of different values"
            raise Mistake(("sweep", *place), plain_line(message))


def _word(value: object) -> str:
    return "+".join(map(_word, value)) if isinstance(value, list) else str(value).lower()


def _swept(setups: Mapping[str, Settings], axes: Sequence[_Axis]) -> Iterator[tuple[str, Settings]]:
    for name, base in setups.items():
        for values in itertools.product(*(values for _, values in axes)):
            settings, words = base, [name] if len(setups) > 1 or not axes else []
            for (path, _), value in zip(axes, values, strict=True):
                words.append(f"{path[-1]}={_word(value)}")
                for key in reversed(path):
                    value = {key: value}
                with under("sweep"):
                    settings = changed(settings, value)
            yield " ".join(words), settings


def only(study: Study[Settings], names: Sequence[str]) -> Study[Settings]:
    kept = [known("set-up", name, study.setups) for name in names]
    return replace(study, setups={name: study.setups[name] for name in kept})
