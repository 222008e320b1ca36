import pytest

from neatrumble_client.preferences import Preferences, load_preferences, save_preferences
from neatrumble_shared.errors import UserError


def test_preferences_come_back_also_after_an_editor_on_windows(tmp_path):
    path = tmp_path / "new" / "window.json"
    assert load_preferences(path) == Preferences()
    chosen = Preferences(name="Zoë", colour=3, keys={"up": 8})
    for address in (*"abcdefghij", "c"):
        chosen.remember_server(address)
    assert chosen.recent == list("cjihgfed")
    save_preferences(chosen, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_preferences(path) == chosen


@pytest.mark.parametrize("text", [b"{", b'{"colour": 99}', b"\xff\xfe{\0"])
def test_damaged_file_is_named_and_left_alone(tmp_path, text):
    path = tmp_path / "window.json"
    path.write_bytes(text)
    with pytest.raises(UserError, match=r"window\.json.*mend or delete"):
        load_preferences(path)
    assert path.read_bytes() == text
