"""Requests that teach the bots, or change who flies."""

from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lineup_loader import LineupLoader
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.game.praise import give_praise
from neatrumble_server.host.game.steering import Steering, require_may_steer
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.records import Owner
from neatrumble_server.host.settings import Quotas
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


def steer(ctx: RequestContext, request: requests.Steer, game: Game, steering: Steering) -> Done:
    changes, label = check_rewards(request.changes), None
    if request.preset is not None:
        preset = name_key(request.preset)
        if preset not in TEMPERAMENTS:
            raise unknown("preset", request.preset, TEMPERAMENTS)
        changes, label = TEMPERAMENTS[preset] | changes, None if changes else preset
    if not changes:
        raise UserError("name a slider to move, such as speed=-0.5")
    target = None if request.bot is None else game.find(request.bot)
    move = steering.steer(ctx.sender.id, ctx.sender.name, changes, target, label)
    ctx.announcer.sliders_changed = True
    return Done(f"set {move.text}")


def praise(ctx: RequestContext, request: requests.Praise, game: Game) -> Done:
    live = game.find(request.bot)
    require_may_steer(live, ctx.sender.id)
    effect = give_praise(game.match, live.seat, good=request.good)
    live.meta.checkpoint = None
    word = "praised" if request.good else "scolded"
    return ctx.announce("praise", f"{word} {live.name}: {effect}", logged=False)


def require_may_adopt(user: Participant, game: Game, quotas: Quotas) -> None:
    most, owners = quotas.adoptions, [r.meta.owner.id for r in game.bots if r.meta.owner]
    if owners.count(user.id) >= most and not user.admin:
        raise UserError(f"one person can adopt at most {most} bots; give one back first")


def require_free_name(name: str, game: Game, lobby: Lobby) -> None:
    if name_key(name) in map(name_key, (*game.names(), *lobby.names())):
        raise UserError(f"somebody here is already called {name}")


def adopt(ctx: RequestContext, request: requests.Adopt, game: Game, quotas: Quotas) -> Done:
    sender, live = ctx.sender, game.find(request.bot)
    if request.keep or not sender.admin:
        require_may_steer(live, sender.id)
    if request.keep == (live.meta.owner is not None):
        return Done()
    if request.keep:
        require_may_adopt(sender, game, quotas)
        live.meta.owner = Owner(sender.id, sender.name)
    else:
        live.meta.owner = None
    ctx.announcer.game_changed()
    return ctx.announce("adopt", f"{'adopted' if request.keep else 'gave back'} {live.name}")


def place_beacon(ctx: RequestContext, request: requests.PlaceBeacon, game: Game) -> Done:
    game.place_beacon(request.spot)
    ctx.announcer.keep_setup()
    text = "placed the beacon" if request.spot else "removed the beacon"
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
        live = game.add_bot(bot, meta, lobby.names())
        ctx.announcer.game_changed()
        typed = name_key(request.save or "")
        origin = typed if typed.startswith(AUTO) else meta.origin
        source = f" from {origin}" if origin else ""
        ctx.announce("add", f"added the bot {live.name}{source}")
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
) -> Done:
    async with lineups.lock:
        if (name := name_key(request.name)) in game.partners:
            game.remove_partner(name)
            ctx.announcer.game_changed()
            return ctx.announce("remove", f"removed the sparring partner {name}")
        live = game.find(request.name)
        if not ctx.sender.admin:
            require_may_steer(live, ctx.sender.id)
        if game.has_hero and (live is game.hero or len(game.bots) == 2):
            raise UserError("hero mode needs its hero, and one bot in the swarm")
        ctx.spend("loads")
        saved = await lineups.set_aside([live], ctx.author, f"removed {live.name}")
        assert saved is not None
        loader.dismiss(live)
        ctx.announcer.game_changed()
        place = "kept in" if saved.kept else "which had no unsaved work, and is for now in"
        return ctx.announce("remove", f"removed {live.name}, {place} {saved.ref}")
