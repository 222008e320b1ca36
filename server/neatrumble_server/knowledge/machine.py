"""A state machine as its author wrote it, and its plain meaning, with no network involved."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from neatrumble_shared.layouts import Frame, State
from neatrumble_shared.rules import SIGHT

# Together these keep every compiled machine inside a genome's limit of nodes.
MAX_RULES = 128
MAX_COMPARISONS = 200
MAX_VARIABLES = 64
MAX_MAGNITUDE = 100_000

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

Range = tuple[float, float]


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


class Comparison(NamedTuple):
    variable: str
    operator: str
    constant: float

    def holds(self, values: Mapping[str, float]) -> bool:
        return bool(OPERATORS[self.operator](values[self.variable], self.constant))

    def __str__(self) -> str:
        return f"{self.variable} {self.operator} {number_text(self.constant)}"


class Rule(NamedTuple):
    """A transition. With no comparisons it always applies."""

    sources: tuple[str, ...]
    target: str
    comparisons: tuple[Comparison, ...]

    def applies(self, state: str, values: Mapping[str, float]) -> bool:
        return state in self.sources and all(test.holds(values) for test in self.comparisons)


@dataclass(frozen=True)
class Machine:
    states: tuple[State, ...]  # the start first
    variables: Mapping[str, Range]
    rules: tuple[Rule, ...]
    frame: Frame = "target"
    radius: float = SIGHT

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(state.name for state in self.states)

    @property
    def start(self) -> str:
        return self.states[0].name

    def step(self, state: str, values: Mapping[str, float]) -> str:
        """The first rule that applies gives the next state. If none does, the state stays."""
        return next((rule.target for rule in self.rules if rule.applies(state, values)), state)
