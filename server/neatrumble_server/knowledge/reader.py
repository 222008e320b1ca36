"""Reading a machine from TOML. Every refusal names its place and says what to write instead."""

import re
from collections.abc import Collection, Mapping
from typing import Any, cast, get_args

from neatrumble_server.knowledge.conditions import NAME, parse_condition
from neatrumble_server.knowledge.machine import (
    MAX_COMPARISONS,
    MAX_MAGNITUDE,
    MAX_RULES,
    MAX_VARIABLES,
    Machine,
    Range,
    Rule,
    number_text,
)
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import MAX_STATES, Frame, State
from neatrumble_shared.rules import SIGHT
from neatrumble_shared.sensors import SENSORS, sensor_range
from neatrumble_shared.util.mistakes import KeyPath, Mistake, at
from neatrumble_shared.util.settings import as_boolean, as_number, respelt
from neatrumble_shared.util.spelling import known, meant
from neatrumble_shared.util.toml import parse_toml

MAX_CHARACTERS = 65_536

_KEYS = ("states", "start", "frame", "radius", "inputs", "sticks", "transitions")
_STATE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_RESERVED = re.compile(r"bias|and|or|not|.*\..*")
_SENSOR_RANGES = {name: sensor_range(name) for name in SENSORS}
_SYNTAX_ADVICE = {
    "Invalid value": 'put names and conditions in straight quotes, as in to = "stand"',
    "Cannot overwrite": "a key stands twice; does a transition lack its [[transitions]] line?",
    "Cannot declare": "begin each transition with [[transitions]], in double brackets",
}


def parse_machine(text: str, origin: str = "machine") -> Machine:
    """Read a machine, or raise UserError. `origin` names the text in messages."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{origin}: a machine has at most {MAX_CHARACTERS:,} characters")
    document = parse_toml(text, origin, _SYNTAX_ADVICE)
    try:
        return _machine(document.table)
    except Mistake as mistake:
        place, path = document.place(mistake.path), mistake.path
        if len(path) > 1 and isinstance(path[1], int):
            place += f" (transition {path[1] + 1})"
        raise UserError(f"{place}: {mistake}") from None


def _machine(document: dict[str, Any]) -> Machine:
    top = _table(document, (), "key", _KEYS)
    with at("states"):
        names = _state_names(top.get("states"))
    with at("start"):
        start = _one_of("state", top.get("start", names[0]), names)
    with at("frame"):
        frame = cast(Frame, _one_of("frame", top.get("frame", "target"), get_args(Frame)))
    with at("radius"):
        radius = _number(top.get("radius", SIGHT), "radius", 50, 1000)
    sticks = _table(top.get("sticks", {}), ("sticks",), "state", names)
    states = [_state(name, sticks.get(name, {})) for name in dict.fromkeys((start, *names))]
    declared = _inputs(top.get("inputs", {}))
    rules = _rules(top.get("transitions", []), names, declared | _SENSOR_RANGES)
    read = (test.variable for rule in rules for test in rule.comparisons)
    variables = declared | {name: _SENSOR_RANGES[name] for name in read if name not in declared}
    if len(variables) > MAX_VARIABLES:
        raise Mistake((), f"a machine reads at most {MAX_VARIABLES} inputs and sensors")
    return Machine(tuple(states), variables, rules, frame, radius)


def _table(
    value: object, path: KeyPath, what: str, keys: Collection[str] | None = None
) -> dict[str, Any]:
    """A table with its keys in lower case, each of them one of the `keys`."""
    if not isinstance(value, dict):
        raise Mistake(path, f"expected a table of {what} = value, not {_shown(value)}")

    def spell(typed: str) -> str:
        if keys is None:
            return typed.strip().lower()
        if meant(typed, keys) is None and path and (key := meant(typed, _KEYS)):
            raise UserError(f"move {key} above the first [table], or it belongs to that table")
        return known(what, typed, keys)

    return respelt(value, spell, path)


def _shown(value: object) -> str:
    return ascii(value)[:40]


def _one_of(what: str, value: object, names: Collection[str]) -> str:
    if not isinstance(value, str):
        raise UserError(f'expected a {what} in quotes, such as "{next(iter(names))}"')
    return known(what, value, names)


def _number(value: object, what: str, low: float, high: float) -> float:
    if (number := as_number(value)) is None or not low <= number <= high:
        raise UserError(f"{what} must be a number from {low} to {high}, not {_shown(value)}")
    return float(number)


def _pair(value: object, what: str, form: str, limit: float) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2:
        raise UserError(f"write {what} = {form}")
    first, second = (_number(part, f"each part of {what}", -limit, limit) for part in value)
    return first, second


def _state_names(value: object) -> list[str]:
    if not isinstance(value, list) or not value or not all(isinstance(v, str) for v in value):
        raise UserError('list the states at the top of the file, as in states = ["chase", "flee"]')
    if len(value) > MAX_STATES:
        raise UserError(f"a machine has at most {MAX_STATES} states, not {len(value)}")
    names = [name.strip().lower() for name in value]
    for name in names:
        if not _STATE_NAME.fullmatch(name):
            raise UserError(
                f"{_shown(name)} cannot name a state: begin with a letter, and use up to 32 of "
                "a to z, digits, _ and -"
            )
        if names.count(name) > 1:
            raise UserError(f"the state {name} is listed twice; remove or rename one")
    return names


def _state(name: str, value: object) -> State:
    settings = _table(value, ("sticks", name), "control", ("move", "fire", "mine"))
    sticks = []
    for stick in ("move", "fire"):
        with at("sticks", name, stick):
            sticks.append(_pair(settings.get(stick, [0, 0]), stick, "[ahead, right]", 1))
    if (mine := as_boolean(settings.get("mine", False))) is None:
        raise Mistake(("sticks", name, "mine"), "write mine = true or mine = false")
    return State(name, sticks[0], sticks[1], mine)


def _inputs(value: object) -> dict[str, Range]:
    entries: dict[str, Any] = {}
    for name, entry in _table(value, ("inputs",), "name").items():
        # TOML reads an unquoted `ship1.near` as a table inside a table.
        nested = _table(entry, ("inputs", name), "name") if isinstance(entry, dict) else None
        entries |= {f"{name}.{key}": part for key, part in (nested or {}).items()} or {name: entry}
    ranges = {}
    for name, entry in entries.items():
        with at("inputs", *name.split(".")):
            ranges[name] = _input_range(name, entry)
    return ranges


def _input_range(name: str, value: object) -> Range:
    if name in _KEYS and not isinstance(value, list):
        raise UserError(f"move {name} above the first [table], or it belongs to that table")
    if "." in name and name not in SENSORS:
        raise unknown("sensor", name, SENSORS)
    if name not in SENSORS and (not NAME.fullmatch(name) or _RESERVED.fullmatch(name)):
        raise UserError(
            f"{_shown(name)} cannot name an input: use a to z, digits and _, "
            "but not the words bias, and, or and not"
        )
    low, high = _pair(value, name, "[lowest, highest]", MAX_MAGNITUDE)
    if (low, high) != _SENSOR_RANGES.get(name, (low, high)):
        span = " to ".join(map(number_text, _SENSOR_RANGES[name]))
        raise UserError(f"the sensor {name} always reads {span}; leave this line out")
    if low >= high:
        raise UserError(f"write {name} = [lowest, highest], with the lower number first")
    return low, high


def _rules(value: object, names: list[str], variables: Mapping[str, Range]) -> tuple[Rule, ...]:
    with at("transitions"):
        if not isinstance(value, list):
            raise UserError("begin each transition with [[transitions]], in double brackets")
        if len(value) > MAX_RULES:
            raise UserError(f"a machine has at most {MAX_RULES} transitions, not {len(value)}")
        rules = tuple(_rule(index, entry, names, variables) for index, entry in enumerate(value))
        if sum(len(rule.comparisons) for rule in rules) > MAX_COMPARISONS:
            raise UserError(f"a machine has at most {MAX_COMPARISONS} comparisons in all")
    return rules


def _rule(index: int, value: object, names: list[str], variables: Mapping[str, Range]) -> Rule:
    path = ("transitions", index)
    entry = _table(value, path, "key", ("from", "to", "when"))
    for key in ("from", "to"):
        if entry.get(key, []) == []:
            raise Mistake(path, f'{key} is missing; add a line such as {key} = "{names[0]}"')
    with at(*path, "from"):
        listed = entry["from"] if isinstance(entry["from"], list) else [entry["from"]]
        chosen = {_one_of("state", source, [*names, "*"]) for source in listed}
    with at(*path, "to"):
        target = _one_of("state", entry["to"], names)
    with at(*path, "when"):
        if not isinstance(entry.get("when", ""), str):
            raise UserError('put the condition in quotes, as in when = "name >= 1"')
        comparisons = parse_condition(entry["when"], variables) if "when" in entry else ()
    return Rule(tuple(name for name in names if chosen & {name, "*"}), target, comparisons)
