"""The words of advice: a rule is something to do, and perhaps when to do it."""

import re
from functools import cache
from typing import NamedTuple

from neatrumble_shared.errors import UserError

ALWAYS = "always"
CONDITIONS = (
    ALWAYS,
    "the enemy is near",
    "the enemy is far",
    "the enemy is weak",
    "the shield is low",
    "the shield is full",
    "it is outnumbered",
    "it is under fire",
)
ACTIONS = (
    "go for power-ups",
    "close in",
    "back off",
    "speed up",
    "slow down",
    "hold fire",
    "lay mines",
    "keep with team-mates",
    "spread out",
    "go for the hill",
)
MAX_RULES = 8  # for one bot
_FILLER = frozenset(
    ("when", "if", "then", "the", "its", "your", "it", "you", "is", "are", "s", "re", ALWAYS)
)


class Rule(NamedTuple):
    condition: str
    action: str

    def __str__(self) -> str:
        return self.action if self.condition == ALWAYS else f"when {self.condition}, {self.action}"


def _key(text: str) -> str:
    return "".join(word for word in re.findall(r"\w+", text.casefold()) if word not in _FILLER)


@cache
def _rules() -> dict[str, Rule]:
    rules = [Rule(condition, action) for condition in CONDITIONS for action in ACTIONS]
    return {_key(" ".join(parts)): rule for rule in rules for parts in (rule, rule[::-1])}


def parse_rule(text: str) -> Rule:
    """Whatever its case, punctuation and small words, and with either half first."""
    if rule := _rules().get(_key(text)):
        return rule
    raise UserError(
        f"{text[:60]!r} is not advice that the bots know. Say one of: {', '.join(ACTIONS)}. "
        f'Before it you can put "when" and one of: {", ".join(CONDITIONS[1:])}'
    )
