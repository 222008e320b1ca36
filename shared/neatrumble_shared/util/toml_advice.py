"""What to type instead, for a line that is not TOML.

Text is never quoted back, since it may be a code or a database's password.
"""

import re
from collections.abc import Mapping

_BOOLEANS = {"true": "true", "yes": "true", "on": "true"}
_BOOLEANS |= {"false": "false", "no": "false", "off": "false"}
_STRAIGHT_QUOTES = 'use straight quotes, "like these", not curly ones'
SINGLE_QUOTES = r"put a path in single quotes, as in 'C:\Users\ann', which keep its backslashes"
# By the start of what `tomllib` says.
_USUAL = {
    "Invalid hex": SINGLE_QUOTES,
    "Unescaped": SINGLE_QUOTES,
    "Escaped character": SINGLE_QUOTES,
    "Invalid value": 'put text in straight quotes, as in name = "text"',
    "Cannot overwrite": "a key stands twice; remove one",
    "Duplicate inline": "a key stands twice; remove one",
    "Cannot declare": "a [table] stands twice; put its lines together",
    "Illegal character": "is a closing quote missing?",
    "Found invalid character": "is a closing quote missing?",
    'Expected "\'"': "is a closing quote missing?",
    "Unterminated": "is a closing quote missing?",
    "Unclosed": "is a comma or a closing bracket missing?",
    "Expected ']": "close the table's name with ], and put a name with spaces in quotes",
    "Expected newline": "give each line one value, put text in quotes, and begin a comment with #",
}
_VALUE = r"[=\[,] *"
_END = r" *(?:[,\]}]|$)"


def advice_for(complaint: str, line: str, own: Mapping[str, str]) -> str:
    """`line` has its strings and comments blanked. `own` is the format's advice, by complaint."""
    known = (say for start, say in {**_USUAL, **own}.items() if complaint.startswith(start))
    usual = next(known, "each line is key = value, a [table] or a # comment")
    return usual if usual == SINGLE_QUOTES else _slip_in(line[:500].strip()) or usual


def _slip_in(line: str) -> str | None:
    if line.startswith("```"):
        return "remove the ``` lines that were copied with the text"
    if re.search("[\u2018-\u201f«»`]", line):
        return _STRAIGHT_QUOTES
    if line.startswith((";", "//")):
        return "begin a comment with #"
    if re.match(r"[\w.-]+ *:", line):
        return "write key = value, with = and not a colon"
    if key := re.match(r"([a-zA-Z]\w*(?: +\w+)+) *=", line):
        return f"write {'_'.join(key[1].split())}, with no spaces"
    if re.fullmatch(r"[^=]*=", line):
        return "give a value after the =, or leave the line out"
    if line.startswith("[") and "=" not in line:
        return None
    for word in re.findall(rf"{_VALUE}([a-zA-Z]+)(?={_END})", line):
        if _BOOLEANS.get(word.lower(), word) != word:
            return f"write {_BOOLEANS[word.lower()]}, in small letters and without quotes"
        if word.lower() in ("none", "null"):
            return "leave the line out, to keep the default"
    return _number_slip_in(line)


def _number_slip_in(line: str) -> str | None:
    if re.search(rf"{_VALUE}[−–—]", line):
        return "write a minus sign as a plain -"
    if found := re.search(rf"= *([-+]?\d+),(\d+){_END}", line):
        whole, part = found.groups()
        if len(part) == 3 and int(whole):
            return f"write {whole}{part} or {whole}.{part}: a number has no commas"
        return f"write {whole}.{part}, with a decimal point"
    if found := re.search(rf"{_VALUE}([-+]?(?:\.\d+|\d+\.)){_END}", line):
        return f"write {float(found[1])}, with a digit on each side of the point"
    if found := re.search(r"= *([-+]?\d+(?:\.\d+)?) *%$", line):
        return f"write {float(found[1]) / 100:g}, not a percentage"
    if re.search(rf"= *0\d+{_END}", line):
        return "put it in quotes if it is text; a number has no leading zeros"
    if re.search(r"= *[-+]?\d{1,3}(?:[ ,.']\d{3})+(?:[.,]\d+)?$", line):
        return "write the number with nothing between its thousands"
    return None
