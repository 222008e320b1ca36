from contextlib import closing

from msgspec.structs import replace

from neatrumble_server.host.settings import Settings
from neatrumble_server.host.worker.library_service import AutosaveData, LibraryService
from neatrumble_server.library.provenance import Provenance
from neatrumble_server.library.records import Save
from neatrumble_shared.rewards import DEFAULT_REWARDS
from tests.server.library.test_soundness import spoil_weights
from tests.support.saves import small_bot


def test_one_unsound_bot_neither_stops_autosaves_nor_loses_its_last_sound_state(sqlite_url, caplog):
    bots = [small_bot(1), small_bot(2, name="Odd")]
    live = AutosaveData(
        "free", bots, dict(bots[0].rewards), {bot.name: Provenance() for bot in bots}
    )
    with closing(LibraryService(Settings(db=sqlite_url))) as service:
        sound = service.autosave(live, "")
        spoil_weights(bots[1])
        later = service.autosave(live, "")
        assert [bot.name for bot in service.load(later.ref).bots] == ["Vega"]
        assert service.library.info(sound.ref).kept
    assert "Odd cannot be saved" in caplog.text


def test_a_save_that_is_older_than_a_reward_term_gets_its_default(sqlite_url):
    with closing(LibraryService(Settings(db=sqlite_url))) as service:
        info, bots = service.library.load("starter-easy")
        older = Save(replace(info, rewards={"speed": 0.5}), bots)
        assert service.traced(older).info.rewards == DEFAULT_REWARDS | {"speed": 0.5}
