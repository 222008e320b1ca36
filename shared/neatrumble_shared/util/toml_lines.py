"""Where in a TOML text a value stands. `tomllib` keeps no positions."""

import re
from collections import Counter

from neatrumble_shared.util.mistakes import KeyPath
from neatrumble_shared.util.spelling import fold

# Of dotted keys, and of brackets. No setting lies half as deep.
MAX_DEPTH = 16

_KEY = r"""(?:[\w.\- \t]|"[^"]*+"|'[^']*+')++"""
_HEADER = re.compile(rf"\s*\[(\[?)({_KEY})\]")
_ASSIGNMENT = re.compile(rf"({_KEY})=")


def _keys(dotted: str) -> KeyPath:
    return tuple(fold(part.strip(" \t\"'")) for part in dotted.split(".")[:MAX_DEPTH])


def line_of(text: str, path: KeyPath) -> int | None:
    """The line that sets a value or, failing that, the nearest table or array around it."""
    lines: dict[KeyPath, int] = {}
    entries: Counter[KeyPath] = Counter()
    table: KeyPath = ()
    key: KeyPath = ()

    def note(place: KeyPath, number: int) -> None:
        for length in range(1, len(place) + 1):
            lines.setdefault(place[:length], number)

    for number, line in enumerate(text.split("\n"), start=1):
        if header := _HEADER.match(line):
            table = _keys(header[2])
            note(table, number)
            if header[1]:
                entries[table] += 1
                table = (*table, entries[table] - 1)
            lines.setdefault(table, number)
        elif assignment := _ASSIGNMENT.match(line):
            key = (*table, *_keys(assignment[1]))
            note(key, number)
            line = line[assignment.end() :].lstrip(" \t[")
        if line.lstrip().startswith("{"):
            for _ in range(line.partition("#")[0].count("{")):
                lines.setdefault((*key, entries[key]), number)
                entries[key] += 1
    path = tuple(key for part in path for key in (_keys(part) if isinstance(part, str) else [part]))
    around = (path[:length] for length in range(len(path), 0, -1))
    return next((lines[place] for place in around if place in lines), None)
