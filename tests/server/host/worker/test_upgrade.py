"""Games that earlier releases stored resume whole.

`format2-game.sqlite.gz` is a library as a server of release 0.2.0 left it, without the built-in
saves. Its JSON file has what that server told each person, and the digests of each champion.
"""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.backup import restore
from neatrumble_server.library.history import History
from neatrumble_server.library.journal import Journal
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from tests.server.library.make_fixtures import FOLDER
from tests.support.hosts import Host, ask

GAME = Path(__file__).parent / "fixtures" / "format2-game"


def unpacked(source, path):
    path.write_bytes(gzip.decompress(source.read_bytes()))
    return path


def digests(server):
    return {live.name: live.bot.champion.digests for live in server.parts.game.all_bots}


def told(server, person):
    status = server.status(person)
    bots = [(b.name, b.owner, b.squad, b.rewards, b.matched) for b in status.bots]
    squads = [(s.name, s.owner, s.trainers, s.rewards, s.beacon, s.colour) for s in status.squads]
    return json.loads(msgspec.json.encode([status.rewards, status.partners, bots, squads]))


def test_a_game_of_format_2_resumes_with_the_same_owners(tmp_path, database_url):
    expected = json.loads(GAME.with_suffix(".json").read_text())
    server = Host(tmp_path, db=database_url, hero={"swarm": 2})
    with server.library() as library:
        restore(library.database, unpacked(GAME.with_suffix(".sqlite.gz"), tmp_path / "old"))
    with server:
        for _ in range(2):
            assert digests(server) == expected["digests"]
            assert {name: told(server, name) for name in expected["told"]} == expected["told"]
            server.crash()
        ann, bob, admin = server.console("Ann"), server.console("Bob"), server.admin()
        assert ask(ann, requests.Pull("reds")).save.rewards["kill"] == 0.3
        for link, ref in ((bob, "reds"), (admin, "reds"), (admin, "auto:main:squads")):
            with pytest.raises(UserError, match=r"private|that you can open"):
                ask(link, requests.Pull(ref))
        with pytest.raises(UserError, match="banned"):
            server.console("Eve")
        with server.library() as library:
            history = History(library.database, "main")
            curves = history.curves(server.parts.store.history.strengths, 0, expected["ended"], 9)
            assert len(curves) == 2 and all(curves.values())
        ask(admin, requests.SetMode("hero"))
        assert server.status().rewards["mine"] == 0.4
        assert ask(admin, requests.Browse(autosaves=True)).saves[-1].ref == "auto:main:hero@1"


def test_adopted_bots_of_format_1_come_back_as_squads_of_one(tmp_path):
    unpacked(FOLDER / "format1-schema0001.sqlite.gz", tmp_path / "library.sqlite")
    server = Host(tmp_path)
    with server.library() as library:
        vega, mira, rigel = bots = library.load("Café@1").bots[:3]
        rigel.steer({"speed": -0.5})
        Autosaves(library, "main").write(bots)
        owner = {"id": "ann", "name": "Ann"}
        notes = {"origin": "Café@1", "owner": owner, "movers": {"speed": "Ann"}, "rest": 0.0}
        stored = {vega.name: notes, mira.name: notes | {"owner": None}, rigel.name: notes}
        setup = {"preset": "default", "bots": stored}
        Journal(library.database, "main").remember("setup", {"free": setup})
    with server:
        for _ in range(2):
            groups = server.parts.game.groups
            assert [group.owner and group.owner.id for group in groups] == [None, "ann", "ann"]
            assert [group.rewards for group in groups[1:]] == [vega.rewards, rigel.rewards]
            assert digests(server) == {bot.name: bot.champion.digests for bot in bots}
            server.crash()
