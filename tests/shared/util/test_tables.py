from neatrumble_shared.util.tables import columns


def test_wide_characters_line_up_and_control_characters_go():
    table = columns(("name", "score"), [("花子花", 1), ("a\x1b[2J", None)])
    assert table.splitlines() == ["name    score", "花子花  1", "a[2J    -"]
