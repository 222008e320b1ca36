"""What is legal in a machine but probably not meant: dead rules, and states out of reach.

A condition is a box with one interval for each variable. A rule can fire in a state only if the
boxes of the earlier rules leave some of its own uncovered.
"""

import math
from collections.abc import Iterable, Iterator, Mapping

from neatrumble_server.knowledge.machine import Comparison, Machine, Range
from neatrumble_shared.rules import FIRE_THRESHOLD

Box = Mapping[str, Range]  # both ends belong to it

# Covering can take exponential time. Past this many boxes, a rule gets the benefit of the doubt.
_PATIENCE = 500
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def narrowed(box: Box, comparisons: Iterable[Comparison]) -> Box | None:
    """The part of a box in which all the comparisons hold, if there is any."""
    part = dict(box)
    for name, operator, constant in comparisons:
        low, high = part[name]
        if operator in (">", "<"):
            constant = math.nextafter(constant, math.inf if operator == ">" else -math.inf)
        part[name] = (max(low, constant), high) if ">" in operator else (low, min(high, constant))
        if part[name][0] > part[name][1]:
            return None
    return part


def _outside(box: Box, comparisons: tuple[Comparison, ...]) -> Iterator[Box]:
    """Cut the part of a box in which not all the comparisons hold into boxes."""
    if narrowed(box, comparisons) is None:
        yield box
        return
    for index, test in enumerate(comparisons):
        failed = test._replace(operator=_OPPOSITE[test.operator])
        if (part := narrowed(box, (*comparisons[:index], failed))) is not None:
            yield part


def _can_fire(machine: Machine, index: int, state: str) -> bool:
    earlier = [rule.comparisons for rule in machine.rules[:index] if state in rule.sources]
    own = narrowed(machine.variables, machine.rules[index].comparisons)
    pending = [] if own is None else [(own, 0)]
    for _ in range(_PATIENCE):
        if not pending:
            return False
        box, passed = pending.pop()
        if passed == len(earlier):
            return True
        pending += ((part, passed + 1) for part in _outside(box, earlier[passed]))
    return True


def advice(machine: Machine) -> list[str]:
    reached, fired = [machine.start], set()
    for state in reached:
        for index, rule in enumerate(machine.rules):
            if index not in fired and state in rule.sources and _can_fire(machine, index, state):
                fired.add(index)
                if rule.target not in reached:
                    reached.append(rule.target)
    notes = []
    for index, rule in enumerate(machine.rules):
        dead = f"transition {index + 1} (to {rule.target}) never fires"
        if narrowed(machine.variables, rule.comparisons) is None:
            notes.append(f"{dead}: no value in range meets its condition; check the signs")
        elif index not in fired and not set(reached).isdisjoint(rule.sources):
            notes.append(f"{dead}: earlier transitions always come first; move it up")
    for name, settings in zip(machine.names, machine.states, strict=True):
        if name not in reached:
            notes.append(
                f"state {name} is unreachable from {machine.start}; "
                "add a transition to it that can fire, or remove it"
            )
        if 0 < math.hypot(*settings.fire) <= FIRE_THRESHOLD:
            notes.append(f"state {name} never shoots: push its fire stick past {FIRE_THRESHOLD}")
    return notes
