"""TOML as it is after careless edits."""

from hypothesis import strategies as st

_PIECES = [*"\"'[]{}=.,#\\\n\r\t -_0“\xa0\x00\x1b", '"""', "'''", "[[", "]]", "True", "9" * 400]
_VALUES = [
    *("1", "-1", "0.5", "1e400", "nan", "0x" + "f" * 90, "true", "2020-01-01", "07:30:00"),
    *('""', '"x"', '"1"', '"\\u001b"', '"\\u0000"', '"~nobody/x.toml"', "[]", "[[1]]", "[{}]"),
    *("{}", "{a = 1}", '{"\\u001b" = 1}', '["a", 1]'),
]


@st.composite
def mangled(draw, text):
    lines = text.split("\n")
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(lines) - 1))
        line, edit = lines[place], draw(st.sampled_from(["value", "value", "splice", "move"]))
        if edit == "value" and "=" in line:
            lines[place] = f"{line.partition('=')[0]}= {draw(st.sampled_from(_VALUES))}"
        elif edit == "splice":
            start = draw(st.integers(0, len(line)))
            piece = draw(st.sampled_from(_PIECES) | st.text(max_size=3))
            lines[place] = line[:start] + piece + line[start + draw(st.integers(0, 3)) :]
        else:
            lines.insert(draw(st.integers(0, len(lines) - 1)), lines.pop(place))
    return "\n".join(lines)
