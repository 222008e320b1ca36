"""Reading a machine from TOML. Every refusal names its place and says what to write instead."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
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
from neatrumble_server.knowledge.places import KeyPath, line_of
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.layouts import MAX_STATES, Frame, State
from neatrumble_shared.rules import SIGHT
from neatrumble_shared.sensors import SENSORS, sensor_range

MAX_CHARACTERS = 65_536

_KEYS = ("states", "start", "frame", "radius", "inputs", "sticks", "transitions")
_STATE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_RESERVED = re.compile(r"bias|and|or|not|.*\..*")
_SENSOR_RANGES = {name: sensor_range(name) for name in SENSORS}
_SYNTAX_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_SYNTAX_ADVICE = {
    "Invalid value": 'put names and conditions in straight quotes, as in to = "stand"',
    "Cannot overwrite": "a key stands twice; does a transition lack its [[transitions]] line?",
    "Cannot declare": "begin each transition with [[transitions]], in double brackets",
    "Illegal character": "is a closing quote missing?",
    "Unterminated": "is a closing quote missing?",
    "Unclosed": "is a comma or a closing bracket missing?",
}


class _Mistake(Exception):
    def __init__(self, path: KeyPath, message: str) -> None:
        self.path, self.message = path, message


@contextmanager
def _at(*path: str | int) -> Iterator[None]:
    """Give a place to the refusals raised inside."""
    try:
        yield
    except UserError as refusal:
        raise _Mistake(path, str(refusal)) from None


def parse_machine(text: str, origin: str = "machine") -> Machine:
    """Read a machine, or raise UserError. `origin` names the text in messages."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{origin}: a machine has at most {MAX_CHARACTERS:,} characters")
    # Text pasted from a web page brings no-break spaces, which TOML refuses and nobody can see.
    text = text.removeprefix("\ufeff").replace("\xa0", " ")
    try:
        return _machine(tomllib.loads(text))
    except _Mistake as mistake:
        line, path = line_of(text, mistake.path), mistake.path
        place = origin if line is None else f"{origin}, line {line}"
        if len(path) > 1 and isinstance(path[1], int):
            place += f" (transition {path[1] + 1})"
        raise UserError(f"{place}: {mistake.message}") from None
    except (ValueError, RecursionError) as error:
        raise _bad_syntax(origin, str(error)) from None


def _bad_syntax(origin: str, complaint: str) -> UserError:
    if found := _SYNTAX_PLACE.fullmatch(complaint):
        complaint = found[1]
        origin += f", line {found[2]}, column {found[3]}" if found[2] else ", at the end"
    known = (advice for start, advice in _SYNTAX_ADVICE.items() if complaint.startswith(start))
    advice = next(known, "each line is key = value, a [table] or a # comment")
    return UserError(f"{origin}: not valid TOML ({complaint[:100]}): {advice}")


def _machine(document: dict[str, Any]) -> Machine:
    top = _table(document, (), "key", _KEYS)
    with _at("states"):
        names = _state_names(top.get("states"))
    with _at("start"):
        start = _one_of("state", top.get("start", names[0]), names)
    with _at("frame"):
        frame = cast(Frame, _one_of("frame", top.get("frame", "target"), get_args(Frame)))
    with _at("radius"):
        radius = _number(top.get("radius", SIGHT), "radius", 50, 1000)
    sticks = _table(top.get("sticks", {}), ("sticks",), "state", names)
    states = [_state(name, sticks.get(name, {})) for name in dict.fromkeys((start, *names))]
    declared = _inputs(top.get("inputs", {}))
    rules = _rules(top.get("transitions", []), names, declared | _SENSOR_RANGES)
    read = (test.variable for rule in rules for test in rule.comparisons)
    variables = declared | {name: _SENSOR_RANGES[name] for name in read if name not in declared}
    if len(variables) > MAX_VARIABLES:
        raise _Mistake((), f"a machine reads at most {MAX_VARIABLES} inputs and sensors")
    return Machine(tuple(states), variables, rules, frame, radius)


def _table(
    value: object, path: KeyPath, what: str, known: Collection[str] | None = None
) -> dict[str, Any]:
    """A table with its keys in lower case, each of them one of the `known`."""
    if not isinstance(value, dict):
        raise _Mistake(path, f"expected a table of {what} = value, not {_shown(value)}")
    folded = {}
    for typed, entry in value.items():
        key = typed.strip().lower()
        with _at(*path, key):
            if key in folded:
                raise UserError(f"{_shown(key)} stands twice; letter case makes no difference")
            if path and key in _KEYS and known is not None and key not in known:
                raise UserError(f"move {key} above the first [table], or it belongs to that table")
            folded[key if known is None else _one_of(what, key, known)] = entry
    return folded


def _shown(value: object) -> str:
    return ascii(value)[:40]


def _one_of(what: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str):
        raise UserError(f'expected a {what} in quotes, such as "{next(iter(known))}"')
    if (name := value.strip().lower()) not in known:
        raise unknown(what, value, known)
    return name


def _number(value: object, what: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise UserError(f"{what} must be a number from {low} to {high}, not {_shown(value)}")
    return float(value)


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
        with _at("sticks", name, stick):
            sticks.append(_pair(settings.get(stick, [0, 0]), stick, "[ahead, right]", 1))
    if not isinstance(mine := settings.get("mine", False), bool):
        raise _Mistake(("sticks", name, "mine"), "write mine = true or mine = false, unquoted")
    return State(name, sticks[0], sticks[1], mine)


def _inputs(value: object) -> dict[str, Range]:
    entries: dict[str, Any] = {}
    for name, entry in _table(value, ("inputs",), "name").items():
        # TOML reads an unquoted `ship1.near` as a table inside a table.
        nested = _table(entry, ("inputs", name), "name") if isinstance(entry, dict) else None
        entries |= {f"{name}.{key}": part for key, part in (nested or {}).items()} or {name: entry}
    ranges = {}
    for name, entry in entries.items():
        with _at("inputs", *name.split(".")):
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
    with _at("transitions"):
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
            raise _Mistake(path, f'{key} is missing; add a line such as {key} = "{names[0]}"')
    with _at(*path, "from"):
        listed = entry["from"] if isinstance(entry["from"], list) else [entry["from"]]
        chosen = {_one_of("state", source, [*names, "*"]) for source in listed}
    with _at(*path, "to"):
        target = _one_of("state", entry["to"], names)
    with _at(*path, "when"):
        if not isinstance(entry.get("when", ""), str):
            raise UserError('put the condition in quotes, as in when = "name >= 1"')
        comparisons = parse_condition(entry["when"], variables) if "when" in entry else ()
    return Rule(tuple(name for name in names if chosen & {name, "*"}), target, comparisons)
