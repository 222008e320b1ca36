"""Machines for tests: small texts, and a Hypothesis strategy."""

import math

from hypothesis import strategies as st

from neatrumble_server.knowledge.reader import parse_machine

HEAD = 'states = ["a", "b", "c"]\nstart = "a"\n\n[inputs]\nx = [0, 10]\ny = [-1, 1]\n'


def text_of(*rules, head=HEAD):
    """Each rule is (from, to, when). With the usual head, the first takes lines 8 to 11."""
    return head + "".join(
        f'\n[[transitions]]\nfrom = {source!r}\nto = "{target}"\n'
        + (f'when = "{when}"\n' if when is not None else "")
        for source, target, when in rules
    )


def machine_of(*rules, head=HEAD):
    return parse_machine(text_of(*rules, head=head))


@st.composite
def machines(draw):
    """Few variables and few constants, so that rules often share thresholds and overlap."""
    names = [f"s{number}" for number in range(draw(st.integers(1, 6)))]
    head = f'states = {names}\nstart = "{draw(st.sampled_from(names))}"\n[inputs]\n'
    tests = []
    for number in range(draw(st.integers(1, 3))):
        low, high = sorted(
            draw(st.lists(st.floats(-1e5, 1e5), min_size=2, max_size=2, unique=True))
        )
        head += f"v{number} = [{low!r}, {high!r}]\n"
        for constant in draw(st.lists(st.floats(low, high), min_size=1, max_size=3)):
            tests += [f"v{number} {sign} {constant!r}" for sign in ("<", "<=", ">", ">=")]
    state = st.sampled_from(names)
    source = st.just("*") | state | st.lists(state, min_size=1, max_size=3)
    when = st.lists(st.sampled_from(tests), max_size=4).map(lambda all: " and ".join(all) or None)
    return machine_of(*draw(st.lists(st.tuples(source, state, when), max_size=12)), head=head)


def telling_values(machine, variable):
    """One value from every stretch in which a variable's comparisons come out alike."""
    low, high = machine.variables[variable]
    edges = {low, high}
    for rule in machine.rules:
        edges |= {test.constant for test in rule.comparisons if test.variable == variable}
    near = {math.nextafter(edge, way) for edge in edges for way in (-math.inf, edge, math.inf)}
    return sorted(value for value in near if low <= value <= high)
