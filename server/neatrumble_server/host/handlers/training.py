"""Requests that teach the bots, or change who flies."""

from neatrumble_server.bots.factory import unused_name
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.groups import Groups
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import jobs
from neatrumble_server.host.worker.lineups import make_bot
from neatrumble_server.library.names import AUTO
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import TEMPERAMENT_COSTS, TEMPERAMENTS, check_rewards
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
    group, target = game.target(request.bot, request.squad)
    group.require("train", ctx.author)
    move = steering.steer(group, target, ctx.author, changes, label)
    ctx.announcer.group_changed(group)
    cost = f". {TEMPERAMENT_COSTS[label]}" if label in TEMPERAMENT_COSTS else ""
    return Done(f"set {move.text}{_of_squad(group, 'for')}{cost}")


def _of_squad(group: Group, preposition: str) -> str:
    return f" {preposition} the squad {group.name}" if group.owner else ""


def require_free_name(name: str, game: Game, lobby: Lobby) -> None:
    if name_key(name) in map(name_key, (*game.names(), *lobby.names())):
        raise UserError(f"somebody here is already called {name}")


def place_beacon(ctx: RequestContext, request: requests.PlaceBeacon, game: Game) -> Done:
    group = game.find_group(request.squad)
    group.require("train", ctx.author)
    group.record.beacon = request.spot
    game.place_beacons()
    ctx.announcer.group_changed(group)
    text = f"{'placed' if request.spot else 'removed'} the beacon{_of_squad(group, 'of')}"
    return ctx.tell(group, "beacon", text, logged=False)


async def add_bot(
    ctx: RequestContext,
    request: requests.AddBot,
    game: Game,
    lobby: Lobby,
    library: LibraryClient,
    groups: Groups,
) -> Done:
    name = clean_name(request.name) if request.name and request.name.strip() else ""
    async with groups.lock:
        require_free_name(name, game, lobby)
        groups.require_room(game.shared, 1, [], ctx.author)
        bot, meta = await library.call(make_bot, request, game.shared.record, game.seed())
        bot.name = name or unused_name([*game.names(), *lobby.names()])
        if request.save is None:
            meta.matched = game.matched
        typed = name_key(request.save or "")
        origin = typed if typed.startswith(AUTO) else meta.origin
        text = f"added the bot {bot.name}{f' from {origin}' if origin else ''}"
        await groups.replace(game.shared, [], [(bot, meta)], ctx.author, text)
    ctx.announce("add", text)
    return Done(bot.name)


async def list_examples(
    ctx: RequestContext, _: requests.ListExamples, library: LibraryClient
) -> Names:
    return await library.call(jobs.examples)


def add_partner(
    ctx: RequestContext, request: requests.AddPartner, game: Game, lobby: Lobby
) -> Done:
    pilot = name_key(request.pilot)
    if pilot not in SCRIPTED_PILOTS:
        raise unknown("sparring partner", request.pilot, SCRIPTED_PILOTS)
    name = game.add_partner(pilot, lobby.names())
    ctx.announcer.game_changed()
    ctx.announce("add", f"added the sparring partner {name}")
    return Done(name)


async def remove(ctx: RequestContext, request: requests.Remove, game: Game, groups: Groups) -> Done:
    async with groups.lock:
        if (name := name_key(request.name)) in game.partners:
            game.remove_partner(name)
            ctx.announcer.game_changed()
            return ctx.announce("remove", f"removed the sparring partner {name}")
        live = game.find(request.name)
        live.group.require("remove", ctx.author)
        if not live.group.owner:
            game.require_spare(live)
            ctx.spend("loads")
        kept = await groups.remove([live], ctx.author, text := f"removed {live.name}")
        return ctx.announce("remove", f"{text}{kept.words.replace('what it replaced', 'it')}")
