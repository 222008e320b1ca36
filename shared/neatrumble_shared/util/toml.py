"""The reader of every TOML file that people write. Its time and memory follow the text's size."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_text
from neatrumble_shared.util.mistakes import KeyPath, Mistake
from neatrumble_shared.util.toml_advice import advice_for
from neatrumble_shared.util.toml_lines import MAX_DEPTH, line_of

MAX_CHARACTERS = 100_000
_LONGEST_WORD = 100

# Each closing quote is optional, so that no match fails after a long search.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?|#[^\n]*'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?""",
    re.DOTALL,
)
_BLANKED = '"'
_DEEP_KEY = re.compile(rf'(?:\.[ \t]*+[\w"-]++[ \t]*+){{{MAX_DEPTH}}}')
_WORD_OR_BRACKET = re.compile(r"\w+|[\[\]{}]")
# Pasted text brings spaces that TOML refuses and nobody can see.
_ODD_SPACE = re.compile("[\xa0\u2000-\u200f\u202f\u2060\u3000\ufeff]")
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


class Document(NamedTuple):
    origin: str  # names the text in messages
    text: str
    table: dict[str, Any]

    def place(self, path: KeyPath) -> str:
        line = line_of(self.text, path)
        return self.origin if line is None else f"{self.origin}, line {line}"

    @contextmanager
    def located(self) -> Iterator[dict[str, Any]]:
        """Give the table. A `Mistake` found in it is told with its file and line."""
        try:
            yield self.table
        except Mistake as mistake:
            raise UserError(f"{self.place(mistake.path)}: {mistake}") from None


def read_toml(path: Path | None) -> Document:
    """No file reads as an empty one."""
    return parse_toml(read_text(path, MAX_CHARACTERS), str(path)) if path else Document("", "", {})


def parse_toml(text: str, origin: str, advice: Mapping[str, str] = {}) -> Document:
    """`advice` is what this format says for a complaint of `tomllib` that starts in a given way."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    bare = _STRING_OR_COMMENT.sub(_blanked, text)
    text = "".join(" " if _ODD_SPACE.match(b) else t for t, b in zip(text, bare, strict=True))
    bare = _ODD_SPACE.sub(" ", bare)
    if excess := _excess(bare):
        line = text.count("\n", 0, excess[0]) + 1
        raise UserError(f"{origin}, line {line}: not valid TOML here: {excess[1]}")
    try:
        return Document(origin, text, tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        found = _PLACE.fullmatch(str(error))
        complaint = found[1] if found else str(error)
        # `tomllib` looks for a closing single quote right to the end.
        end = text.rfind("'") if complaint.startswith("Expected \"'") else len(text.rstrip())
        line = int(found[2]) if found and found[2] else text.count("\n", 0, end) + 1
        start = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1])
        hint = advice_for(complaint, bare[start:].partition("\n")[0].expandtabs(1), advice)
        raise UserError(f"{origin}, line {line}: not valid TOML: {hint}") from None


def _blanked(found: re.Match[str]) -> str:
    return (" " if found[0][0] == "#" else _BLANKED) * len(found[0])


def _excess(bare: str) -> tuple[int, str] | None:
    """Find what would cost `tomllib` more than its length, or more stack than there is."""
    if key := _DEEP_KEY.search(bare):
        return key.start(), f"a key has at most {MAX_DEPTH} parts"
    depth = 0
    for token in _WORD_OR_BRACKET.finditer(bare):
        depth = max(depth + (token[0] in "[{") - (token[0] in "]}"), 0)
        if depth > MAX_DEPTH:
            return token.start(), f"brackets are at most {MAX_DEPTH} deep"
        if len(token[0]) > _LONGEST_WORD:
            return token.start(), f"a key or a number has at most {_LONGEST_WORD} characters"
    return None
