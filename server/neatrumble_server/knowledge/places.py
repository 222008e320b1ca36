"""Where in a TOML text a value stands. `tomllib` keeps no positions."""

import re
from collections import Counter

KeyPath = tuple[str | int, ...]

_KEY = r"""[\w.\-"' \t]+"""
_HEADER = re.compile(rf"\s*\[(\[?)({_KEY})\]")
_ASSIGNMENT = re.compile(rf"({_KEY})=")


def _keys(dotted: str) -> KeyPath:
    return tuple(part.strip(" \t\"'").lower() for part in dotted.split("."))


def line_of(text: str, path: KeyPath) -> int | None:
    """The line that sets a value or, failing that, the nearest table or array around it."""
    lines: dict[KeyPath, int] = {}
    entries: Counter[KeyPath] = Counter()
    table: KeyPath = ()
    key: KeyPath = ()
    for number, line in enumerate(text.split("\n"), start=1):
        if header := _HEADER.match(line):
            table = _keys(header[2])
            lines.setdefault(table[:1], number)
            if header[1]:
                entries[table] += 1
                table = (*table, entries[table] - 1)
            lines.setdefault(table, number)
        elif assignment := _ASSIGNMENT.match(line):
            key = (*table, *_keys(assignment[1]))
            lines.setdefault(key, number)
            line = line[assignment.end() :].lstrip(" \t[")
        if line.lstrip().startswith("{"):
            for _ in range(line.partition("#")[0].count("{")):
                lines.setdefault((*key, entries[key]), number)
                entries[key] += 1
    around = (path[:length] for length in range(len(path), 0, -1))
    return next((lines[place] for place in around if place in lines), None)
