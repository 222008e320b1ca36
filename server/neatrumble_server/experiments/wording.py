"""A study's settings and summary, as text for a person."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from neatrumble_server.experiments.study import Study
from neatrumble_shared.util.tables import columns

_FRAME = {"study", "runs", "seed", "seeds", "out", "setups", "baseline", "differences"}


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _lines(table: Mapping[str, Any], place: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _lines(value, f"{place}{key}.")
        elif value is not None:
            yield f"{place}{key} = {_toml(value)}"


def settings_text(study: Study[Any]) -> tuple[dict[str, Any], str]:
    """The settings, and a file for `--config` that changes none of them."""
    setups = msgspec.to_builtins(dict(study.setups))
    lines = {name: list(_lines(settings)) for name, settings in setups.items()}
    first = next(iter(lines.values()))
    keys = [{line.partition(" = ")[0] for line in own} for own in lines.values()]
    common = [line for line in first if all(line.partition(" = ")[0] in own for own in keys)]
    text = common.copy()
    for name, own in lines.items():
        text += ["", f"[setups.{_toml(name)}]", *(line for line in own if line not in common)]
    return setups, "\n".join(text)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_rounded, value)]
    return float(f"{value:.4g}") if isinstance(value, float) else value


def _cell(estimate: Mapping[str, Any] | None) -> str:
    if estimate is None:
        return "-"
    mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
    return _number(mean) + ("" if low is None else f" ({_number(low)} to {_number(high)})")


def summary_text(study: Study[Any], summary: Mapping[str, Any]) -> str:
    setups = summary["setups"]
    shown = study.shown or list(dict.fromkeys(name for found in setups.values() for name in found))
    rows = [[setup, *(_cell(found.get(name)) for name in shown)] for setup, found in setups.items()]
    findings = {key: value for key, value in summary.items() if key not in _FRAME}
    return "\n".join(
        [
            f"{study.name}: means of {summary['runs']} run(s), with 95% intervals",
            columns(["set-up", *shown], rows),
            *_lines(_rounded(findings)),
            f"Tables and pictures are in {summary['out']}",
        ]
    )
