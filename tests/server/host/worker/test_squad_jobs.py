"""What becomes of squads when a server starts."""

import gzip
from contextlib import closing

import pytest

from neatrumble_server.bots.stored import digest_of
from neatrumble_server.host.records import BotMetadata, Owner, ServerRecord, SquadRecord
from neatrumble_server.host.settings import Settings
from neatrumble_server.host.worker import resuming, squad_jobs
from neatrumble_server.host.worker.library_service import Author, AutosaveData, LibraryService
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_shared.rewards import DEFAULT_REWARDS
from tests.server.library.make_fixtures import FOLDER
from tests.support.saves import small_bot


def test_adopted_bots_of_format_1_come_back_as_squads_of_one(tmp_path):
    path = tmp_path / "old.sqlite"
    path.write_bytes(gzip.decompress((FOLDER / "format1-schema0001.sqlite.gz").read_bytes()))
    with closing(LibraryService(Settings(db=f"sqlite:///{path}"))) as service:
        vega, mira, rigel = service.library.load("Café@1").bots[:3]
        rigel.steer({"speed": -0.5})
        Autosaves(service.library, "main").write([vega, mira, rigel])
        owner = {"id": "ann", "name": "Ann"}
        notes = {"origin": "Café@1", "owner": owner, "movers": {"speed": "Ann"}, "rest": 0.0}
        bots = {vega.name: notes, mira.name: notes | {"owner": None}, rigel.name: notes}
        service.journal.remember("setup", {"free": {"preset": "default", "bots": bots}})
        for _ in range(2):
            _, lineup = resuming.begin(service, ServerRecord(), False, False, 0)
            squads, remarks = squad_jobs.begin(service, False, 64)
            assert ([bot.name for bot in lineup.bots], remarks) == ([mira.name], [])
            for (record, [(bot, _)]), was in zip(squads, (vega, rigel), strict=True):
                assert (record.name, record.owner) == (was.name, Owner("ann", "Ann"))
                assert record.rewards == bot.rewards == was.rewards
                assert digest_of([bot]) == digest_of([was])


def test_squads_without_seats_or_in_a_new_game_are_saved_for_their_owners(database_url):
    with closing(LibraryService(Settings(db=database_url))) as service:
        members = [(small_bot(n, name=name), BotMetadata()) for n, name in enumerate("ABC")]
        records = [
            SquadRecord("#1/two", Owner("ann", "Ann"), 0, {"kill": 0.5}, bots=["A", "B"]),
            SquadRecord("ace", Owner("bob", "Bob"), 1, {}, bots=["C", "lost in a crash"]),
        ]
        squad_jobs.autosave(service, AutosaveData.of(None, members), records)
        [flying], [remark] = squad_jobs.begin(service, False, 1)
        assert flying.record.name == "ace" and remark.endswith("Ann can resume it from 1two@1")
        flying, [remark] = squad_jobs.begin(service, True, 64)
        assert not flying and remark.endswith("new game; Bob can resume it from squad ace@1")
        assert squad_jobs.begin(service, False, 64) == ([], [])
        resumed = squad_jobs.recruit(service, Author("Ann", "ann", False), "1two", None, 0)
        assert [bot.name for bot, _ in resumed.recruits] == ["A", "B"]
        assert resumed.rewards == DEFAULT_REWARDS | {"kill": 0.5}


@pytest.mark.parametrize("autosaved", ["Former", "New"])
def test_a_bot_outlasts_a_crash_in_the_middle_of_its_renaming(tmp_path, autosaved):
    with closing(LibraryService(Settings(db=f"sqlite:///{tmp_path / 'db'}"))) as service:
        record = SquadRecord("Reds", Owner("ann", "Ann"), 0, {}, bots=["New"])
        record.former_names = {"New": "Former"}
        members = [(small_bot(name=autosaved), BotMetadata())]
        squad_jobs.autosave(service, AutosaveData.of(None, members), [record])
        [(_, [(bot, _)])], _ = squad_jobs.begin(service, False, 64)
        assert bot.name == "New"
