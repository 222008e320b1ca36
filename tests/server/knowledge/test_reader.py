import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.knowledge.conditions import parse_condition
from neatrumble_server.knowledge.files import examples, load_machine
from neatrumble_server.knowledge.machine import Comparison, Rule
from neatrumble_server.knowledge.reader import MAX_CHARACTERS, parse_machine
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import State
from tests.support.machines import HEAD, machine_of, text_of
from tests.support.typing_slips import mangled

SENTRY = examples()["sentry"]


def refusal(text):
    with pytest.raises(UserError) as caught:
        parse_machine(text, "my.toml")
    message = str(caught.value)
    assert message.isprintable()
    assert len(message) < 400
    return message


def test_reader_keeps_rules_in_order_and_puts_the_start_first():
    machine = machine_of(
        ("*", "b", "x >= 3 and y < -0.5"),
        (["c", "a"], "c", None),
        head=HEAD.replace('start = "a"', 'start = "b"'),
    )
    assert machine.names == ("b", "a", "c")
    assert machine.variables == {"x": (0, 10), "y": (-1, 1)}
    assert machine.rules == (
        Rule(("a", "b", "c"), "b", (Comparison("x", ">=", 3), Comparison("y", "<", -0.5))),
        Rule(("a", "c"), "c", ()),
    )


def test_sensors_need_no_declaration_and_states_hold_sticks():
    machine = parse_machine(SENTRY)
    assert machine.variables["ship1.vy"] == (-3, 3)
    assert machine.states[0] == State("wait")
    assert machine.states[-1] == State("retreat", (-1, 0.3), (1, 0), True)


@pytest.mark.parametrize("line", ["ship1.seen = [0, 1]", '"ship1.seen" = [0, 1]'])
def test_a_sensor_may_be_declared_all_the_same(line):
    assert parse_machine(f"{SENTRY}\n[inputs]\n{line}") == parse_machine(SENTRY)


@pytest.mark.parametrize(
    "when",
    [
        "x>=2 AND x<5",
        "  X >= 2.0   and\\tx < +5 ",
        "2 <= x < 5",
        "2 <= x and 5e0 > x",
        "x ≥ 2 and x < 5",
        "x > = 2 and x < 5 and x < 5",
    ],
)
def test_ways_of_typing_a_condition_agree(when):
    assert machine_of(("a", "b", when)) == machine_of(("a", "b", "x >= 2 and x < 5"))


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SENTRY.encode(),
        SENTRY.replace("\n", "\r\n").encode(),
        SENTRY.upper().replace("TRUE", "true").encode(),
        SENTRY.replace('"aim"', '" aim "').encode(),
        SENTRY.replace(" ", "\xa0").encode(),
    ],
    ids=["bom", "crlf", "capitals", "padding", "no-break spaces"],
)
def test_ways_of_saving_a_file_agree(tmp_path, saved):
    (tmp_path / "m.toml").write_bytes(saved)
    assert load_machine(tmp_path / "m.toml") == parse_machine(SENTRY)


@pytest.mark.parametrize(
    ("when", "advice"),
    [
        ("ship1.distanse < 0.5", "did you mean 'ship1.distance'?"),
        ("x > 11", "from 0 to 10"),
        ("x > 1e999", "from 0 to 10"),
        ("ship1.distance < 250", "not pixels"),
        ("x => 1", "did you mean '>='?"),
        ("x == 1", "use >= and <="),
        ("x > 1 or y > 0", "one transition for each"),
        ("x > 1 && y > 0", "the word 'and'"),
        ("x > 1 y > 0", "'and' missing"),
        ("x > 1 and", "each side"),
        ("(x > 1)", "brackets"),
        ("x > 1,5", "decimal point"),
        ("x > y", "one name with one number"),
        ("x > nan", "one name with one number"),
        ("x >", "a name and a number"),
        ("ship1.seen", "'ship1.seen > 0'"),
        ("", "leave 'when' out"),
    ],
)
def test_a_bad_condition_gets_its_place_and_advice(when, advice):
    message = refusal(text_of(("a", "b", "x > 1"), ("b", "c", when)))
    assert message.startswith("my.toml, line 16 (transition 2): ")
    assert advice in message


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ('start = "wait"', 'start = "wiat"', "did you mean 'wait'?"),
        ('start = "wait"', 'strat = "wait"', "did you mean 'start'?"),
        ('start = "wait"', "start = wait", "quotes"),
        ('start = "wait"', "start = “wait”", "straight quotes"),
        ('start = "wait"', 'start = "wait', "closing quote"),
        ('start = "wait"', 'frame = "shop"', "did you mean 'ship'?"),
        ('start = "wait"', "radius = 5000", "from 50 to 1000"),
        ('"wait", "aim"', '"wait", "Wait", "aim"', "listed twice"),
        ('"wait", "aim"', '"wait here", "aim"', "begin with a letter"),
        ("aim = { fire = [1, 0] }", "aims = { fire = [1, 0] }", "did you mean 'aim'?"),
        ("aim = { fire = [1, 0] }", "aim = { fyre = [1, 0] }", "did you mean 'fire'?"),
        ("aim = { fire = [1, 0] }", "aim = { fire = [2, 0] }", "from -1 to 1"),
        ("aim = { fire = [1, 0] }", "aim = { fire = [nan, 0] }", "from -1 to 1"),
        ("aim = { fire = [1, 0] }", "aim = { fire = true }", "fire = [ahead, right]"),
        ("aim = { fire = [1, 0] }", "radius = 600", "above the first [table]"),
        ("mine = true", "mine = True", "write true"),
        ("mine = true", 'mine = "yes"', "mine = true or"),
        ('to = "lead_left"', 'to = "leadleft"', "did you mean 'lead_left'?"),
        ('to = "lead_left"', 'to = "*"', "choose from"),
        ('from = "retreat"', 'from = ["aim", "retraet"]', "did you mean 'retreat'?"),
        ('when = "self.shield < 0.9"', 'whn = "self.shield < 0.9"', "did you mean 'when'?"),
        ('when = "self.shield < 0.9"', "when = true", "in quotes"),
    ],
)
def test_a_mistake_gets_its_line_and_advice(old, new, advice):
    line = SENTRY[: SENTRY.index(old)].count("\n") + 1
    message = refusal(SENTRY.replace(old, new).replace("\n", "\r\n"))
    assert message.startswith(tuple(f"my.toml, line {line}{after}" for after in ",: "))
    assert advice in message


@pytest.mark.parametrize(
    ("text", "start", "advice"),
    [
        ("", "my.toml: ", "states = ["),
        (HEAD + "z = [3, 1]", "my.toml, line 7: ", "lower number first"),
        (HEAD + "X = [0, 1]", "my.toml, line 5: ", "twice"),
        (HEAD + "bias = [0, 1]", "my.toml, line 7: ", "cannot name an input"),
        (HEAD + "ship1.distance = [0, 500]", "my.toml, line 7: ", "always reads 0 to 1"),
        (HEAD + '[[transitions]]\nfrom = "a"', "my.toml, line 7 (transition 1): ", "to is missing"),
        (HEAD + '[transitions]\nfrom = "a"', "my.toml, line 7: ", "double brackets"),
        (
            'states = ["a"]\ntransitions = [\n{from = "a", to = "a"},\n{from = "a", to = "z"},\n]',
            "my.toml, line 4 (transition 2): ",
            "unknown state 'z'",
        ),
        (text_of(*[("a", "b", None)] * 129), "my.toml, line 8: ", "at most 128 transitions"),
        (f"states = {[f's{n}' for n in range(33)]}", "my.toml, line 1: ", "at most 32 states"),
        ("#" * (MAX_CHARACTERS + 1), "my.toml: ", "at most"),
        ("states = " + "[" * 5000, "my.toml, line 1: ", "not valid TOML"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_shape_is_refused(text, start, advice):
    message = refusal(text)
    assert message.startswith(start)
    assert advice in message


@given(st.data())
def test_a_mangled_file_is_read_or_refused_but_never_crashes(data):
    values = st.sampled_from(["1", "[]", "{}", '""', "[[1]]", "[{}]", "true", "2020-01-01", "inf"])
    lines = text_of(("*", "b", "x > 1"), head=HEAD + "[sticks.a]\nmove = [1, 0]\n").split("\n")
    for place in range(len(lines)):
        key = lines[place].partition("=")[0]
        for line in (f"{key}= {data.draw(values)}", data.draw(st.text(max_size=12)), ""):
            with suppress(UserError):
                assert parse_machine("\n".join([*lines[:place], line, *lines[place + 1 :]])).states


def test_a_deep_key_is_refused_before_it_costs_memory():
    tracemalloc.start()
    try:
        message = refusal("a." * 4000 + "a = 1")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1_000_000
    assert "at most 16 parts" in message


@pytest.mark.timeout(30)
@pytest.mark.parametrize("piece", ["1", "1.", "1e", "x", " ", "<", "x > 1 and ", "and", "x < 1 < "])
def test_a_long_condition_does_not_hang(piece):
    """Far past the limit of a file, so that work by the square of the length would take hours."""
    with pytest.raises(UserError):
        parse_condition(f"x > {piece * (500_000 // len(piece))}?", {"x": (0, 10)})


_WORDS = ["x", "y", "and", "or", "<", ">=", "=", "!", "≤", "1", "-", ".", "e", "٣", "1e999", " "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(_WORDS) | st.text(max_size=2), max_size=12).map("".join))
def test_any_condition_is_refused_or_read_as_it_prints(text):
    variables = {"x": (0, 10), "y": (-1, 1)}
    for condition in (text, f"x > {text}", f"y < 1 and {text} < x"):
        try:
            read = parse_condition(condition, variables)
        except UserError as error:
            assert str(error).isprintable()
        else:
            assert parse_condition(" and ".join(map(str, read)), variables) == read


@settings(max_examples=200)
@given(mangled(SENTRY))
def test_any_edit_of_a_machine_is_read_or_refused_in_one_line(text):
    try:
        assert parse_machine(text, "my.toml").states
    except UserError:
        assert refusal(text).startswith("my.toml")


def test_a_file_comes_before_the_example_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_machine("Sentry.toml") == parse_machine(SENTRY)
    (tmp_path / "sentry.toml").write_text(HEAD)
    assert load_machine("sentry.toml").names == ("a", "b", "c")


def test_unreadable_files_are_refused(tmp_path):
    (tmp_path / "wide.toml").write_text(SENTRY, "utf-16")
    cases = {
        tmp_path / "wide.toml": "save it as UTF-8",
        tmp_path / "sentry.toml": "cannot read",
        tmp_path: "cannot read",
        "duelist.toml": "did you mean 'duellist'",
    }
    for source, advice in cases.items():
        with pytest.raises(UserError, match=advice):
            load_machine(source)
