import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_shared.errors import UserError
from neatrumble_shared.util.toml import parse_toml

DEEP = "a." * 40 + "a"


def refusal(text):
    with pytest.raises(UserError) as caught:
        parse_toml(text, "my.toml")
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("x = -0,25 # less", "write -0.25,"),
        ("x = { y = 0,3 }", "write 0.3,"),
        ("x = 1,000", "write 1000 or 1.000"),
        ("x = 1 000 000", "between its thousands"),
        ("x = [.5, 1]", "write 0.5,"),
        ("x = 25%", "write 0.25,"),
        ("x = −1", "plain -"),
        ("x = 007", "leading zeros"),
        ("x = { y = 1, z = TRUE }", "write true"),
        ("x = no", "write false"),
        ("x = None", "leave the line out"),
        ("x =", "give a value"),
        ("x: 1", "not a colon"),
        ("admin code = 'a'", "write admin_code"),
        ("```toml", "remove the ``` lines"),
        ("; note", "comment with #"),
        ("x = 1 // note", "comment with #"),
        ("x = word", "in straight quotes"),
        ('x = "word”', "closing quote"),
        ("x = 'word", "closing quote"),
        ("first = 2", "stands twice"),
        ("[my table]", "name with spaces in quotes"),
    ],
)
def test_a_slip_gets_its_line_and_what_to_type(line, advice):
    message = refusal(f"first = '“True” = 0,3'\r\n{line}\r\nlast = 1\r\n")
    assert message.startswith("my.toml, line 2: ") and advice in message


def test_a_refusal_shows_no_secret():
    for line in ("db = postgresql://ann:secret@host/bots", "code = secret", 'code = "secret'):
        assert "secret" not in refusal(line)


def test_invisible_spaces_count_only_in_text():
    assert parse_toml('\ufeffa\xa0=\u200b "b\xa0c"\rd = 1', "").table == {"a": "b\xa0c", "d": 1}


@pytest.mark.parametrize(
    "text",
    [f"{DEEP} = 1", f"[{DEEP}]", f"x = {{ {DEEP} = 1 }}", "\"a\" . 'b' .\t" * 20 + "c = 1"],
)
def test_a_deep_key_is_refused_in_any_form(text):
    assert "at most 16 parts" in refusal(text)


@settings(max_examples=500)
@given(
    st.sampled_from(['"', "'", '"""', "'''"]),
    st.lists(st.sampled_from([*"\"'\\#\n[ ", DEEP, '""', "''"]), max_size=6).map("".join),
)
def test_strings_end_where_tomllib_ends_them(quote, inside):
    """Else a deep key could hide in what was taken for a string."""
    text = f"x = {quote}{inside}{quote}\n"
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return
    assert parse_toml(text, "").table == table
    assert "at most 16 parts" in refusal(f"{text}{DEEP} = 1")
