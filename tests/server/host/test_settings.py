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
        ("[practice]\nshares = 1", "did you mean 'practice.share'"),
        ("port = 70000", "line 1: port must be a whole number from 0 to 65535"),
        ("code = 1234", "line 1: code is text: put it in quotes"),
        ("[rewards]\napproach = 0,3", "line 2: not valid TOML: write 0.3"),
        ("name = “club”", "line 1: not valid TOML: use straight quotes"),
        ("discovery = False", "line 1: not valid TOML: write false"),
        (r'from = "C:\Users\ann\wasp.toml"', "line 1: not valid TOML: put a path in single quotes"),
        (r'from = "C:\new\table.toml"', "line 1: put a path in single quotes"),
        ("[practice]\nbots = 4", "line 2: move bots above the first [table]"),
        ("[rewards]\nbots = 4", "line 2: move bots above the first [table]"),
        ("[recipe]\nbots = 4", "line 2: move bots above the first [table]"),
        ("\nshare = 1", "line 2: move share under [recipe.refinement] or [practice]"),
        ("[recipe.breeding]\n\nsize = 1", "line 3: breeding.size must be a whole number from 2"),
        ("autosave_seconds = nan", "autosave_seconds"),
        ("bots = 9\nseats = 8", "do not fit in 8 seats"),
        ("[rewards]\nspeed = 2", "line 2: speed must be between -1 and 1"),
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


def test_slips_with_one_meaning_are_put_right(tmp_path):
    typed = """
        Winning-Score = "20"
        bots = 4.0
        partners = "Ace"
        discovery = "False"
        [Hero]
        hero_weapon = "Rocket"
        [rewards]
        Shield-Hit = "-0.5"
    """
    clean = """
        winning_score = 20
        bots = 4
        partners = ["ace"]
        discovery = false
        hero.hero_weapon = "rocket"
        rewards.shield_hit = -0.5
    """
    assert read(tmp_path, typed) == read(tmp_path, clean)


def test_a_bad_option_is_not_blamed_on_the_file(tmp_path):
    with pytest.raises(UserError, match=r"^unknown preset 'papre'"):
        read(tmp_path, 'preset = "paper"', preset="papre")


def test_the_manual_has_every_setting_and_its_examples_load(tmp_path):
    for struct in (Settings, Practice, Quotas):
        for field in msgspec.structs.fields(struct):
            assert re.search(rf"`\[?{field.encode_name}\]?`", MANUAL), field.encode_name
    for example in re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL):
        assert read(tmp_path, example) != Settings()
