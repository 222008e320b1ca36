import re
from pathlib import Path

import msgspec
import pytest

from neatrumble_server.host.settings import Practice, Quotas, Settings, load_settings
from neatrumble_shared.errors import UserError

MANUAL = (Path(__file__).parents[3] / "docs" / "settings.md").read_text()


def read(tmp_path, text, **given):
    (tmp_path / "settings.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(tmp_path / "settings.toml", given)


def test_options_win_over_a_file_as_notepad_saves_it(tmp_path):
    text = '\ufeffport = 9000\r\nBots = 4\r\nMODE = " Hero"\r\ncertificate = "tls.pem"\r\n'
    settings = read(tmp_path, text, bots=0, port=None)
    assert (settings.port, settings.bots, settings.mode) == (9000, 0, "hero")
    assert settings.certificate == str(tmp_path / "tls.pem")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("bot = 3", "did you mean 'bots'"),
        ("[practice]\nshares = 1", "did you mean 'share'"),
        ("port = 70000", "<= 65535 - at `port`"),
        ("code = 1234", "got `int` - at `code`"),
        ("autosave_seconds = nan", "autosave_seconds"),
        ("bots = 9\nseats = 8", "do not fit in 8 seats"),
        ("[rewards]\nspeed = 2", "between -1 and 1"),
        ("[recipe]\nepsilon = 2", "epsilon"),
        ('partners = ["acee"]', "did you mean 'ace'"),
        ('host = ""', "host is empty"),
        ("port = ", "not valid TOML"),
        ("port = 1".encode("utf-16"), "save it as UTF-8"),
        pytest.param("#" * 100_001, "longer than", id="long"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, reason):
    with pytest.raises(UserError, match=re.escape(reason)):
        read(tmp_path, text)


def test_the_manual_has_every_setting_and_its_examples_load(tmp_path):
    for struct in (Settings, Practice, Quotas):
        for field in msgspec.structs.fields(struct):
            assert re.search(rf"`\[?{field.encode_name}\]?`", MANUAL), field.encode_name
    for example in re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL):
        assert read(tmp_path, example) != Settings()
