"""Fly like me: requests that teach a bot by showing, and name it."""

from msgspec.structs import replace

from neatrumble_server.bots.factory import unused_name
from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.game.squads import Squads
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.handlers.squads import saved_as
from neatrumble_server.host.handlers.training import require_free_name
from neatrumble_server.host.records import BotMetadata
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker.lineups import teach_bot
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, Taught
from neatrumble_shared.wire.text import clean_name, name_key


async def teach(
    ctx: RequestContext,
    request: requests.Teach,
    game: Game,
    lobby: Lobby,
    squads: Squads,
    library: LibraryClient,
    lineups: LineupStore,
) -> Taught:
    sender = ctx.sender
    name = clean_name(request.name) if request.name and request.name.strip() else ""
    recording = lobby.recording_of(sender)
    shown, seconds = recording.packed(), recording.seconds
    async with lineups.lock:
        old = next((r for r in game.all_bots if name_key(r.name) == name_key(name)), None)
        if old:
            _own_squad(old, sender.id)
        else:
            require_free_name(name, game, lobby)
            squads.require_quota(sender, 1)
            game.require_seats(1)
        ctx.spend("loads")
        await lineups.catch_up()
        pupil = await library.call(teach_bot, shown, old.bot if old else None, game.seed())
        if old:
            name, meta = old.name, replace(old.meta, checkpoint=None)
            ref = await lineups.put_away(_own_squad(old, sender.id), ctx.author, f"taught {name}")
            squads.swap(old, pupil.bot, meta, f"the teaching of {sender.name}'s flying")
            ctx.announce("teach", f"taught {name} to fly more like them{saved_as(ref)}", bots=[old])
        else:
            pupil.bot.name = name or unused_name([*game.names(), *lobby.names()])
            record = squads.new_record(sender, pupil.bot.name, pupil.bot.rewards)
            squad = await squads.install(record, [(pupil.bot, BotMetadata())])
            name = squad.bots[0].name
            ctx.announce("teach", f"added the bot {name}, which flies like them", bots=squad.bots)
            await squads.store()
    return Taught(name, old is None, seconds, pupil.likeness, pupil.reaction)


async def rename(
    ctx: RequestContext,
    request: requests.Rename,
    game: Game,
    lobby: Lobby,
    squads: Squads,
    lineups: LineupStore,
) -> Done:
    name = clean_name(request.name)
    ctx.spend("loads")
    async with lineups.lock:
        live = game.find(request.bot)
        squad = _own_squad(live, ctx.sender.id)
        if name_key(name) != name_key(live.name):
            require_free_name(name, game, lobby)
        former, live.bot.name = live.name, name
        squad.record.former_names = {name: former}
        if squad.name == former and squads.is_free(name):
            squad.record.name = name
        ctx.announce("rename", f"renamed {former} to {name}")
        await squads.store()
    return Done(name)


def _own_squad(live: LiveBot, person: str) -> Squad:
    if live.squad is None:
        raise UserError(f"{live.name} is everybody's; adopt it first")
    live.squad.require_owner(person)
    return live.squad
