"""KB-NEAT: a machine becomes an ordinary genome that takes exactly the same transitions.

As in Cornelius's thesis there are three layers: a node for each threshold, an AND node for each
rule, and an OR output for each state. Exactness takes three changes to his recipe:

- Hidden nodes are steps, since sigmoids disagree with a rule near its thresholds.
- Every threshold node asks `x > c` or `x < c`, with weights of exactly ±1 and ∓c. The sign of
  x − c is never rounded away. `x <= c` and `x >= c` are those nodes, negated in the AND, so a
  test and its opposite move together. The thesis gives `>` and `>=` one bias, and weights of ±50,
  with which an ordinary mutation would hardly shift a threshold.
- A rule that fires silences the later rules that would lead elsewhere. The thesis does not order
  rules that fire together.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from neatrumble_server.compiled import Floats
from neatrumble_server.knowledge.machine import Comparison, Machine, Rule
from neatrumble_server.neat.genes import SIGMOID, STEP
from neatrumble_server.neat.genome import BIAS, Genome, NodeSpec, build_genome

STATE_THRESHOLD = 0.6

_NEGATION = {"<=": ">", ">=": "<"}
# Logic has a margin of half this weight. The nudge that moves a threshold leaves it whole.
_LOGIC = 2.0
_THRESHOLD_DEPTH, _FIRST_RULE_DEPTH, _LAST_RULE_DEPTH = 0.2, 0.4, 0.7

_Link = tuple[str, str, float]


class Plasticity(NamedTuple):
    """How far mutation moves each part, as a share of what it does to an ordinary weight.

    Below 1, a part's links are also never removed or split.
    """

    thresholds: float = 1.0
    logic: float = 1.0


def threshold_of(comparison: Comparison) -> tuple[Comparison, bool]:
    """The strict comparison that a node makes, and whether the rule wants it to be true."""
    strict = _NEGATION.get(comparison.operator, comparison.operator)
    return comparison._replace(operator=strict), strict == comparison.operator


def thresholds(machine: Machine) -> list[Comparison]:
    """In the order of the first hidden nodes. A test and its opposite share one, and so move
    together when it mutates."""
    tests = (threshold_of(test)[0] for rule in machine.rules for test in rule.comparisons)
    return list(dict.fromkeys(tests))


def compile_machine(
    machine: Machine,
    variables: Sequence[str] | None = None,
    actions: Sequence[NodeSpec] = (),
    plasticity: Plasticity = Plasticity(),  # noqa: B008
    linked: Callable[[str, str], bool] = lambda source, action: True,
) -> Genome:
    """The inputs are `variables`, which include the machine's, and then one for each state.

    The outputs are one for each state, and then `actions`. The `linked` pairs of an input and an
    action get a link of weight 0, so that evolution can take up what the machine never used.
    """
    inputs = [
        *(machine.variables if variables is None else variables),
        *(f"state.{name}" for name in machine.names),
    ]
    hidden, links = [], []
    for test in thresholds(machine):
        # At the end of its range a test asks "any at all?". The least shift would make it always
        # true, so it stays put.
        pinned = test.constant in machine.variables[test.variable]
        share = 0.0 if pinned else plasticity.thresholds
        hidden.append(NodeSpec(str(test), STEP, _THRESHOLD_DEPTH, share))
        sign = 1.0 if test.operator == ">" else -1.0
        links += [(test.variable, str(test), sign), (BIAS, str(test), -sign * test.constant)]
    depths = np.linspace(_FIRST_RULE_DEPTH, _LAST_RULE_DEPTH, len(machine.rules)).tolist()
    for index, depth in enumerate(depths):
        hidden.append(NodeSpec(_rule_name(machine, index), STEP, depth, plasticity.logic))
        links += _rule_links(machine, index)
    outputs = [NodeSpec(f"next.{name}", SIGMOID, 1.0, plasticity.logic) for name in machine.names]
    links += [(BIAS, output.name, -_LOGIC / 2) for output in outputs]
    pairs = product((BIAS, *inputs), (action.name for action in actions))
    links += [(*pair, 0.0) for pair in pairs if linked(*pair)]
    return build_genome(inputs, [*outputs, *actions], links, hidden)


def _rule_name(machine: Machine, index: int) -> str:
    return f"rule {index + 1} to {machine.rules[index].target}"


def _rule_links(machine: Machine, index: int) -> list[_Link]:
    rule, node = machine.rules[index], _rule_name(machine, index)
    votes: dict[str, int] = {}
    needed = 0
    for comparison in set(rule.comparisons):
        test, wanted = threshold_of(comparison)
        votes[str(test)] = votes.get(str(test), 0) + (1 if wanted else -1)
        needed += wanted
    if len(rule.sources) < len(machine.states):
        votes |= {f"state.{source}": 1 for source in rule.sources}  # only one of them can be on
        needed += 1
    for earlier in range(index):
        if _compete(machine.rules[earlier], rule):
            votes[_rule_name(machine, earlier)] = -1
    return [
        *((source, node, _LOGIC * vote) for source, vote in votes.items()),
        (BIAS, node, _LOGIC * (0.5 - needed)),
        (node, f"next.{rule.target}", _LOGIC),
    ]


def _compete(first: Rule, second: Rule) -> bool:
    return first.target != second.target and not set(first.sources).isdisjoint(second.sources)


def next_state(outputs: Floats, state: int) -> int:
    """Decode the outputs of the states: the highest, if it is high enough, or else no change."""
    highest = int(outputs.argmax())
    return highest if outputs[highest] > STATE_THRESHOLD else state


def perturbed(genome: Genome, spread: float, rng: np.random.Generator) -> Genome:
    """A copy with each weight moved uniformly by up to `spread` times its plasticity."""
    links = genome.links.copy()
    reach = spread * genome.nodes["plasticity"][links["target"]]
    links["weight"][:] += rng.uniform(-reach, reach)
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)
