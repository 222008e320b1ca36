"""Requests that teach the bots, or change who flies."""

from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lineup_loader import LineupLoader
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.praise import give_praise
from neatrumble_server.host.game.squads import Squads
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.handlers.squads import saved_as
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import jobs
from neatrumble_server.host.worker.lineups import make_bot
from neatrumble_server.library.names import AUTO
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import TEMPERAMENTS, check_rewards
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, Names
from neatrumble_shared.wire.text import clean_name, name_key


def steer(
    ctx: RequestContext, request: requests.Steer, game: Game, steering: Steering, squads: Squads
) -> Done:
    changes, label = check_rewards(request.changes), None
    if request.preset is not None:
        preset = name_key(request.preset)
        if preset not in TEMPERAMENTS:
            raise unknown("preset", request.preset, TEMPERAMENTS)
        changes, label = TEMPERAMENTS[preset] | changes, None if changes else preset
    if not changes:
        raise UserError("name a slider to move, such as speed=-0.5")
    if request.bot is not None and request.squad is not None:
        raise UserError("name a bot or a squad, not both")
    target = None if request.bot is None else game.find(request.bot)
    squad = target.squad if target else None
    if request.squad is not None:
        squad = game.find_squad(request.squad)
    if squad:
        squad.require_trainer(ctx.sender.id)
        ctx.announcer.mark_history(ctx.sender.name, "moved its sliders, in private", squad.bots)
        return Done(squads.steer(squad, ctx.sender.name, changes, label))
    move = steering.steer(ctx.sender.id, ctx.sender.name, changes, target, label)
    ctx.announcer.sliders_changed = True
    return Done(f"set {move.text}")


def praise(ctx: RequestContext, request: requests.Praise, game: Game) -> Done:
    live = game.find(request.bot)
    if live.squad:
        live.squad.require_trainer(ctx.sender.id)
    effect = give_praise(game.match, live.seat, good=request.good)
    live.meta.checkpoint = None
    word = "praised" if request.good else "scolded"
    text = f"{word} {live.name}: {effect}"
    return Done(text) if live.squad else ctx.announce("praise", text, logged=False)


def require_free_name(name: str, game: Game, lobby: Lobby) -> None:
    if name_key(name) in map(name_key, (*game.names(), *lobby.names())):
        raise UserError(f"somebody here is already called {name}")


def place_beacon(
    ctx: RequestContext, request: requests.PlaceBeacon, game: Game, squads: Squads
) -> Done:
    text = "placed the beacon" if request.spot else "removed the beacon"
    if request.squad is not None:
        squad = game.find_squad(request.squad)
        squad.require_trainer(ctx.sender.id)
        squads.place_beacon(squad, request.spot)
        return Done(f"{text} of the squad {squad.name}")
    game.place_beacon(request.spot)
    ctx.announcer.keep_setup()
    return ctx.announce("beacon", text, logged=False)


async def add_bot(
    ctx: RequestContext,
    request: requests.AddBot,
    game: Game,
    lobby: Lobby,
    library: LibraryClient,
    lineups: LineupStore,
) -> Done:
    name = clean_name(request.name) if request.name and request.name.strip() else ""
    ctx.spend("loads")
    async with lineups.lock:
        game.require_seats(1)
        require_free_name(name, game, lobby)
        bot, meta = await library.call(
            make_bot, request, game.written_setup(), dict(game.rewards), game.seed()
        )
        bot.name = name
        if request.save is None:
            meta.matched = game.matched
        live = game.add_bot(bot, meta, lobby.names())
        ctx.announcer.game_changed()
        typed = name_key(request.save or "")
        origin = typed if typed.startswith(AUTO) else meta.origin
        source = f" from {origin}" if origin else ""
        ctx.announce("add", f"added the bot {live.name}{source}", bots=[live])
    return Done(live.name)


async def list_examples(
    ctx: RequestContext, _: requests.ListExamples, library: LibraryClient
) -> Names:
    return await library.call(jobs.examples)


async def add_partner(
    ctx: RequestContext,
    request: requests.AddPartner,
    game: Game,
    lobby: Lobby,
    lineups: LineupStore,
) -> Done:
    pilot = name_key(request.pilot)
    if pilot not in SCRIPTED_PILOTS:
        raise unknown("sparring partner", request.pilot, SCRIPTED_PILOTS)
    async with lineups.lock:
        name = game.add_partner(pilot, lobby.names())
        ctx.announcer.game_changed()
    ctx.announce("add", f"added the sparring partner {name}")
    return Done(name)


async def remove(
    ctx: RequestContext,
    request: requests.Remove,
    game: Game,
    lineups: LineupStore,
    loader: LineupLoader,
    squads: Squads,
) -> Done:
    async with lineups.lock:
        if (name := name_key(request.name)) in game.partners:
            game.remove_partner(name)
            ctx.announcer.game_changed()
            return ctx.announce("remove", f"removed the sparring partner {name}")
        live = game.find(request.name)
        if live.squad:
            if not ctx.sender.admin:
                live.squad.require_owner(ctx.sender.id)
            ref = await lineups.put_away(live.squad, ctx.author, f"removed {live.name}")
            squads.dismiss(live)
            return ctx.announce("remove", f"removed {live.name}{saved_as(ref)}")
        game.require_spare(live)
        ctx.spend("loads")
        saved = await lineups.set_aside([live], ctx.author, f"removed {live.name}")
        assert saved is not None
        loader.dismiss(live)
        ctx.announcer.game_changed()
        place = "kept in" if saved.kept else "which had no unsaved work, and is for now in"
        return ctx.announce("remove", f"removed {live.name}, {place} {saved.ref}")
