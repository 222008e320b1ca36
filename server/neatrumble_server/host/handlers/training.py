"""Requests that teach the bots, or change who flies."""

from neatrumble_server.host.game import lineup_loader
from neatrumble_server.host.game.steering import Replacement, require_say
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.handlers.loads import undo_load
from neatrumble_server.host.records import Owner
from neatrumble_server.host.worker import jobs, lineups
from neatrumble_server.library.names import AUTO
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import TEMPERAMENTS, check_rewards
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, Names
from neatrumble_shared.wire.text import clean_name, name_key


def steer(context: RequestContext, request: requests.Steer) -> Done:
    hall, changes, label = context.hall, check_rewards(request.changes), None
    if request.preset is not None:
        preset = name_key(request.preset)
        if preset not in TEMPERAMENTS:
            raise unknown("preset", request.preset, TEMPERAMENTS)
        changes, label = TEMPERAMENTS[preset] | changes, None if changes else preset
    if not changes:
        raise UserError("name a slider to move, such as speed=-0.5")
    target = None if request.bot is None else hall.game.find(request.bot)
    move = hall.steering.steer(
        context.participant.id, context.participant.name, changes, target, label
    )
    hall.sliders_changed = True
    return Done(f"set {move.text}")


async def undo(context: RequestContext, _: requests.Undo) -> Done:
    hall = context.hall
    hall.log_moves(everything=True)
    move = hall.steering.last_undoable(context.participant.id)
    if isinstance(move, Replacement):
        return await undo_load(context, move)
    hall.steering.undo(move)
    for live in move.bots:
        live.history.mark(hall.seconds, f"undid {move.what}")
    hall.game_changed()
    return context.announce("undo", f"undid {move.name}'s setting of {move.text}")


def praise(context: RequestContext, request: requests.Praise) -> Done:
    live = context.hall.game.find(request.bot)
    require_say(live, context.participant.id)
    context.hall.game.match.praise(live.seat, 1.0 if request.good else -1.0)
    live.meta.checkpoint = None
    word = "praised" if request.good else "scolded"
    return context.announce("praise", f"{word} {live.name}", logged=False)


def adopt(context: RequestContext, request: requests.Adopt) -> Done:
    hall, participant = context.hall, context.participant
    live = hall.game.find(request.bot)
    if request.keep or not participant.admin:
        require_say(live, participant.id)
    if request.keep == (live.meta.owner is not None):
        return Done()
    if request.keep:
        most = hall.settings.quotas.adoptions
        owners = [r.meta.owner.id for r in hall.game.bots if r.meta.owner]
        if owners.count(participant.id) >= most and not participant.admin:
            raise UserError(f"one person can adopt at most {most} bots; give one back first")
        live.meta.owner = Owner(participant.id, participant.name)
    else:
        live.meta.owner = None
    hall.game_changed()
    return context.announce("adopt", f"{'adopted' if request.keep else 'gave back'} {live.name}")


def place_beacon(context: RequestContext, request: requests.PlaceBeacon) -> Done:
    context.hall.game.place_beacon(request.spot)
    context.hall.keep_setup()
    text = "placed the beacon" if request.spot else "removed the beacon"
    return context.announce("beacon", text, logged=False)


async def add_bot(context: RequestContext, request: requests.AddBot) -> Done:
    hall, game = context.hall, context.hall.game
    name = clean_name(request.name) if request.name and request.name.strip() else ""
    context.spend("loads")
    async with hall.lineup_lock:
        game.require_seats(1)
        if name_key(name) in map(name_key, (*game.names(), *hall.lobby.names())):
            raise UserError(f"somebody here is already called {name}")
        bot, meta = await hall.library.call(
            lineups.make_bot, request, game.written_setup(), dict(game.rewards), game.seed()
        )
        bot.name = name
        live = game.add_bot(bot, meta, hall.lobby.names())
        hall.game_changed()
        typed = name_key(request.save or "")
        origin = typed if typed.startswith(AUTO) else meta.origin
        source = f" from {origin}" if origin else ""
        context.announce("add", f"added the bot {live.name}{source}")
    return Done(live.name)


async def list_examples(context: RequestContext, _: requests.ListExamples) -> Names:
    return await context.hall.library.call(jobs.examples)


async def add_partner(context: RequestContext, request: requests.AddPartner) -> Done:
    hall, pilot = context.hall, name_key(request.pilot)
    if pilot not in SCRIPTED_PILOTS:
        raise unknown("sparring partner", request.pilot, SCRIPTED_PILOTS)
    async with hall.lineup_lock:
        name = hall.game.add_partner(pilot, hall.lobby.names())
        hall.game_changed()
    context.announce("add", f"added the sparring partner {name}")
    return Done(name)


async def remove(context: RequestContext, request: requests.Remove) -> Done:
    hall, game = context.hall, context.hall.game
    async with hall.lineup_lock:
        if (name := name_key(request.name)) in game.partners:
            game.remove_partner(name)
            hall.game_changed()
            return context.announce("remove", f"removed the sparring partner {name}")
        live = game.find(request.name)
        if not context.participant.admin:
            require_say(live, context.participant.id)
        if game.has_hero and (live is game.hero or len(game.bots) == 2):
            raise UserError("hero mode needs its hero, and one bot in the swarm")
        context.spend("loads")
        saved = await lineup_loader.set_aside(hall, [live], context.author, f"removed {live.name}")
        assert saved is not None
        lineup_loader.dismiss(hall, live)
        hall.game_changed()
        place = "kept in" if saved.kept else "which had no unsaved work, and is for now in"
        return context.announce("remove", f"removed {live.name}, {place} {saved.ref}")
