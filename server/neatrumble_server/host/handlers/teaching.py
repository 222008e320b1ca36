"""Fly like me: requests that teach a bot by showing, and name it."""

from msgspec.structs import replace

from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.steering import Replacement, Steering, require_may_steer
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.handlers.loads import whereabouts
from neatrumble_server.host.handlers.training import require_free_name, require_may_adopt
from neatrumble_server.host.records import BotMetadata, Owner
from neatrumble_server.host.settings import Quotas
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
    steering: Steering,
    library: LibraryClient,
    lineups: LineupStore,
    quotas: Quotas,
) -> Taught:
    sender = ctx.sender
    name = clean_name(request.name) if request.name and request.name.strip() else ""
    if sender.seat is None:
        raise UserError("only somebody who is flying can teach a bot")
    recording = game.match.recordings[sender.seat]
    shown, seconds = recording.packed(), recording.seconds
    async with lineups.lock:
        old = next((live for live in game.bots if name_key(live.name) == name_key(name)), None)

        def check() -> None:
            """Made again after the wait, in which people may join and adopt."""
            if old:
                _require_owner(old, sender.id)
            else:
                require_free_name(name, game, lobby)
                require_may_adopt(sender, game, quotas)
                game.require_seats(1)

        check()
        ctx.spend("loads")
        pupil = await library.call(teach_bot, shown, old.bot if old else None, game.seed())
        saved = await lineups.set_aside([old] if old else [], ctx.author, f"taught {name}")
        check()
        if old and saved:
            name = old.name
            pupil.bot.steer(old.bot.rewards)
            game.replace_bot(old, pupil.bot, replace(old.meta, checkpoint=None))
            steering.forget(old)
            what = f"{sender.name}'s flying"
            steering.moves.append(
                Replacement(sender.name, what, saved.ref, {name: old.meta}, [name], None)
            )
            ctx.announcer.mark_curves([old], f"taught by {sender.name}")
            text = f"taught {name} to fly more like them{whereabouts(saved)}"
        else:
            pupil.bot.name = name
            meta = BotMetadata(owner=Owner(sender.id, sender.name))
            name = game.add_bot(pupil.bot, meta, lobby.names()).name
            text = f"added the bot {name}, which flies like them"
        ctx.announcer.game_changed()
        ctx.announce("teach", text)
    return Taught(name, old is None, seconds, pupil.likeness, pupil.reaction)


async def rename(
    ctx: RequestContext, request: requests.Rename, game: Game, lobby: Lobby, lineups: LineupStore
) -> Done:
    name = clean_name(request.name)
    ctx.spend("loads")
    async with lineups.lock:
        live = game.find(request.bot)
        _require_owner(live, ctx.sender.id)
        if name_key(name) != name_key(live.name):
            require_free_name(name, game, lobby)
        former, live.bot.name = live.name, name
        ctx.announcer.game_changed()
        ctx.announce("rename", f"renamed {former} to {name}")
        await lineups.autosave()  # a resumed game finds each bot's owner by the bot's name
    return Done(name)


def _require_owner(live: LiveBot, person: str) -> None:
    require_may_steer(live, person)
    if live.meta.owner is None:
        raise UserError(f"{live.name} is everybody's; adopt it first")
