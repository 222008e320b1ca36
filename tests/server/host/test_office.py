from contextlib import closing

from neatrumble_server.host.office import LiveBots, Office
from neatrumble_server.host.settings import Settings
from neatrumble_server.library.provenance import Provenance
from tests.server.library.test_soundness import spoil_weights
from tests.support.saves import small_bot


def test_one_unsound_bot_neither_stops_autosaves_nor_loses_its_last_sound_state(sqlite_url, caplog):
    bots = [small_bot(1), small_bot(2, name="Odd")]
    live = LiveBots("free", bots, dict(bots[0].rewards), {bot.name: Provenance() for bot in bots})
    with closing(Office(Settings(db=sqlite_url))) as office:
        sound = office.autosave(live, "")
        spoil_weights(bots[1])
        later = office.autosave(live, "")
        assert [bot.name for bot in office.load(later.ref).bots] == ["Vega"]
        assert office.library.info(sound.ref).kept
    assert "Odd cannot be saved" in caplog.text
