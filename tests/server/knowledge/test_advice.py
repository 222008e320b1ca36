from itertools import product

import pytest
from hypothesis import given

from neatrumble_server.knowledge.advice import advice
from neatrumble_server.knowledge.files import examples
from neatrumble_server.knowledge.reader import parse_machine
from tests.support.machines import HEAD, machine_of, machines, telling_values


@pytest.mark.parametrize("name", examples())
def test_examples_need_no_advice(name):
    assert advice(parse_machine(examples()[name])) == []


def test_a_state_that_only_the_unreachable_lead_to_is_unreachable():
    first, second = advice(machine_of(("b", "c", None), ("c", "b", None)))
    assert first.startswith("state b is unreachable")
    assert second.startswith("state c is unreachable")


def test_an_impossible_condition_leads_nowhere():
    rule, state = advice(machine_of(("a", "b", None), ("b", "c", "x > 5 and x <= 5")))
    assert rule.startswith("transition 2 (to c) never fires: no value")
    assert state.startswith("state c is unreachable")


def test_two_earlier_rules_can_hide_a_third_between_them():
    rule, _ = advice(machine_of(("a", "b", "x < 5"), ("a", "b", "x >= 5"), ("a", "c", "y > 0")))
    assert rule.startswith("transition 3 (to c) never fires: earlier")
    assert advice(machine_of(("a", "b", "x < 5"), ("a", "b", "x > 5"), ("a", "c", "y > 0"))) == []


def test_a_slack_fire_stick_is_pointed_out():
    head = HEAD + "[sticks]\nb = { fire = [0.5, 0] }\n"
    (note,) = advice(machine_of(("a", "b", None), ("b", "c", None), head=head))
    assert note.startswith("state b never shoots")


@given(machines())
def test_unreachable_states_are_those_that_no_inputs_lead_to(machine):
    grid = product(*(telling_values(machine, name) for name in machine.variables))
    inputs = [dict(zip(machine.variables, values, strict=True)) for values in grid]
    reached = [machine.start]
    for state in reached:
        reached += {machine.step(state, values) for values in inputs} - set(reached)
    named = {note.split()[1] for note in advice(machine) if "unreachable" in note}
    assert named == set(machine.names) - set(reached)
