"""The language of `when`: comparisons of a variable with a number, joined by `and`."""

import re
from collections.abc import Mapping
from itertools import pairwise

from neatrumble_server.knowledge.machine import OPERATORS, Comparison, Range, number_text
from neatrumble_shared.errors import UserError, unknown

NAME = re.compile(r"[a-z_][a-z0-9_.]{0,63}")
_NUMBER = re.compile(r"[-+]?(\d++(\.\d*+)?|\.\d++)(e[-+]?\d++)?")
_SIGNS = re.compile(r"([<>=!]+)")
_TYPESET = str.maketrans({"≤": "<=", "≥": ">=", "−": "-"})
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MEANT = {"=>": ">=", "=<": "<=", "<<": "<", ">>": ">"}
_NOT_IN_THE_LANGUAGE = {
    r"\bor\b|\|": "there is no 'or'; write one transition for each alternative",
    r"&": "join comparisons with the word 'and'",
    r"\bnot\b": "there is no 'not'; turn the comparison round, as from > to <=",
    r"[()]": "leave the brackets out; comparisons are only joined by 'and'",
    r"\d,\d": "write numbers with a decimal point and no commas",
}
_SHOWN = 60


def parse_condition(text: str, variables: Mapping[str, Range]) -> tuple[Comparison, ...]:
    """Read a condition, or raise UserError. `4 <= x <= 6` is two comparisons."""
    text = " ".join(text.lower().translate(_TYPESET).split())
    for pattern, advice in _NOT_IN_THE_LANGUAGE.items():
        if re.search(pattern, text):
            raise UserError(f"cannot read {text[:_SHOWN]!r}: {advice}")
    if not text:
        raise UserError("the condition is empty; leave 'when' out for a rule that always applies")
    comparisons = []
    for clause in re.split(r"(?<![\w.])and(?![\w.])", text):
        comparisons += _parse_clause(clause.strip(), variables)
    return tuple(dict.fromkeys(comparisons))


def _parse_clause(clause: str, variables: Mapping[str, Range]) -> list[Comparison]:
    if not clause:
        raise UserError("'and' needs a comparison on each side")
    parts = [part.strip() for part in _SIGNS.split(re.sub(r"(?<=[<>]) =", "=", clause))]
    operands, signs = parts[::2], parts[1::2]
    if not signs:
        example = f"{clause} > 0" if clause in variables else "name >= 1"
        raise _unreadable(clause, f"expected a comparison, such as {example!r}")
    for sign in signs:
        if sign in _MEANT:
            raise _unreadable(clause, f"did you mean {_MEANT[sign]!r}?")
        if sign not in OPERATORS:
            raise _unreadable(clause, "compare with <, <=, > or >=; for 'equal', use >= and <=")
    for operand in operands:
        if not operand:
            raise _unreadable(clause, "a comparison needs a name and a number")
        if not (NAME.fullmatch(operand) or _NUMBER.fullmatch(operand)):
            raise _unreadable(
                clause,
                f"{operand[:_SHOWN]!r} is not one name or one plain number; is an 'and' missing?",
            )
    comparisons = []
    for (left, right), sign in zip(pairwise(operands), signs, strict=True):
        if _NUMBER.fullmatch(left):
            left, sign, right = right, _MIRRORED[sign], left
        if _NUMBER.fullmatch(left) or not _NUMBER.fullmatch(right):
            raise _unreadable(clause, "compare one name with one number")
        comparisons.append(_in_range(Comparison(left, sign, float(right) + 0.0), variables))
    return comparisons


def _unreadable(clause: str, advice: str) -> UserError:
    return UserError(f"cannot read {clause[:_SHOWN]!r}: {advice}")


def _in_range(comparison: Comparison, variables: Mapping[str, Range]) -> Comparison:
    name, _, constant = comparison
    if name not in variables:
        raise unknown("input or sensor", name, variables)
    low, high = variables[name]
    if not low <= constant <= high:
        span = f"{number_text(low)} to {number_text(high)}"
        shares = "; sensors read shares, not pixels or points" if "." in name else ""
        raise UserError(
            f"{number_text(constant)} is out of range for {name}: use a number from {span}{shares}"
        )
    return comparison
