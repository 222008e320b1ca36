"""Training grounds on the host's parts, without their workers."""

import asyncio
from types import SimpleNamespace

import pytest

from neatrumble_server.host.game.grounds import Grounds
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.handlers.grounds import set_pace
from neatrumble_server.host.metrics import Metrics
from neatrumble_server.host.records import BotMetadata, Owner, SquadRecord
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.requests import SetGroundPace
from tests.server.host.test_parts import BOT, parts
from tests.support.servers import hello

__all__ = ["parts"]


@pytest.fixture
def grounds(parts):
    return Grounds(parts.game, parts.lobby, parts.store.record)


def admit(parts, name):
    link = SimpleNamespace(send=lambda _: None, send_bytes=lambda _: None)
    return parts.lobby.admit(hello(name), link, admin=False)[0]


@pytest.mark.parametrize("locked", [False, True])
def test_one_who_may_only_watch_cannot_keep_a_bot_from_its_practice(parts, grounds, locked):
    ann, eve = admit(parts, "Ann"), admit(parts, "Eve")
    squad = None if locked else Squad(SquadRecord("Reds", Owner(ann.id, "Ann"), 0, {}))
    live = parts.game.add_bot(BOT.copy(), BotMetadata(), [], squad)
    parts.store.record.locked = ann.admin = locked
    for user in (ann, eve):
        grounds.enter(user, live.name)
    grounds.tidy()
    assert parts.scheduler.next_trainee() is None
    grounds.leave(ann)
    grounds.tidy()
    assert (parts.scheduler.next_trainee(), grounds.next_to_place()) == (live, None)


def test_go_for_a_bot_that_leaves_meanwhile_takes_no_worker(parts, grounds):
    ann, live = admit(parts, "Ann"), parts.game.add_bot(BOT.copy(), BotMetadata(), [])
    grounds.enter(ann, live.name).backed_up = True

    async def press_go():
        lineups, ctx = LineupStore(parts.game, None, Metrics()), SimpleNamespace(sender=ann)
        async with lineups.lock:
            go = asyncio.create_task(set_pace(ctx, SetGroundPace("fast"), grounds, lineups))
            await asyncio.sleep(0)
            parts.game.remove_bot(live)
            grounds.tidy()
        await go

    with pytest.raises(UserError, match="not at a training ground"):
        asyncio.run(press_go())
    assert grounds.next_to_place() is None


def test_a_bot_that_has_been_back_in_practice_is_saved_again_before_go(parts, grounds):
    ann, live = admit(parts, "Ann"), parts.game.add_bot(BOT.copy(), BotMetadata(), [])
    grounds.enter(ann, live.name).backed_up = True
    assert grounds.visit_of(ann).ground.backed_up
    grounds.leave(ann)
    assert not grounds.enter(ann, live.name).backed_up
