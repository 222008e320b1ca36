"""Requests that teach the bots, or change who flies."""

from neatrumble_server.host import errands, founding, keeping
from neatrumble_server.host.desks.call import Call
from neatrumble_server.host.desks.loads import undo_load
from neatrumble_server.host.records import Owner
from neatrumble_server.host.steering import Replacement, require_say
from neatrumble_server.library.names import AUTO
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import TEMPERAMENTS, check_rewards
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, Names
from neatrumble_shared.wire.text import clean_name, name_key


def steer(call: Call, request: requests.Steer) -> Done:
    hall, changes, label = call.hall, check_rewards(request.changes), None
    if request.preset is not None:
        preset = name_key(request.preset)
        if preset not in TEMPERAMENTS:
            raise unknown("preset", request.preset, TEMPERAMENTS)
        changes, label = TEMPERAMENTS[preset] | changes, None if changes else preset
    if not changes:
        raise UserError("name a slider to move, such as speed=-0.5")
    target = None if request.bot is None else hall.game.find(request.bot)
    move = hall.steering.steer(call.visitor.id, call.visitor.name, changes, target, label)
    hall.sliders_changed = True
    return Done(f"set {move.text}")


async def undo(call: Call, _: requests.Undo) -> Done:
    hall = call.hall
    hall.log_moves(everything=True)
    move = hall.steering.last_undoable(call.visitor.id)
    if isinstance(move, Replacement):
        return await undo_load(call, move)
    hall.steering.undo(move)
    for resident in move.bots:
        resident.history.mark(hall.seconds, f"undid {move.what}")
    hall.game_changed()
    return call.announce("undo", f"undid {move.name}'s setting of {move.text}")


def praise(call: Call, request: requests.Praise) -> Done:
    resident = call.hall.game.find(request.bot)
    require_say(resident, call.visitor.id)
    call.hall.game.match.praise(resident.seat, 1.0 if request.good else -1.0)
    resident.notes.checkpoint = None
    word = "praised" if request.good else "scolded"
    return call.announce("praise", f"{word} {resident.name}", logged=False)


def adopt(call: Call, request: requests.Adopt) -> Done:
    hall, visitor = call.hall, call.visitor
    resident = hall.game.find(request.bot)
    if request.keep or not visitor.admin:
        require_say(resident, visitor.id)
    if request.keep == (resident.notes.owner is not None):
        return Done()
    if request.keep:
        most = hall.settings.quotas.adoptions
        owners = [r.notes.owner.id for r in hall.game.residents if r.notes.owner]
        if owners.count(visitor.id) >= most and not visitor.admin:
            raise UserError(f"one person can adopt at most {most} bots; give one back first")
        resident.notes.owner = Owner(visitor.id, visitor.name)
    else:
        resident.notes.owner = None
    hall.game_changed()
    return call.announce("adopt", f"{'adopted' if request.keep else 'gave back'} {resident.name}")


def place_beacon(call: Call, request: requests.PlaceBeacon) -> Done:
    call.hall.game.place_beacon(request.spot)
    call.hall.keep_setup()
    text = "placed the beacon" if request.spot else "removed the beacon"
    return call.announce("beacon", text, logged=False)


async def add_bot(call: Call, request: requests.AddBot) -> Done:
    hall, game = call.hall, call.hall.game
    name = clean_name(request.name) if request.name and request.name.strip() else ""
    call.spend("loads")
    async with hall.lineup_lock:
        game.require_seats(1)
        if name_key(name) in map(name_key, (*game.names(), *hall.lobby.names())):
            raise UserError(f"somebody here is already called {name}")
        bot, notes = await hall.clerk.do(
            founding.make_bot, request, game.written_setup(), dict(game.rewards), game.seed()
        )
        bot.name = name
        resident = game.add_bot(bot, notes, hall.lobby.names())
        hall.game_changed()
        typed = name_key(request.save or "")
        origin = typed if typed.startswith(AUTO) else notes.origin
        source = f" from {origin}" if origin else ""
        call.announce("add", f"added the bot {resident.name}{source}")
    return Done(resident.name)


async def list_examples(call: Call, _: requests.ListExamples) -> Names:
    return await call.hall.clerk.do(errands.examples)


async def add_partner(call: Call, request: requests.AddPartner) -> Done:
    hall, pilot = call.hall, name_key(request.pilot)
    if pilot not in SCRIPTED_PILOTS:
        raise unknown("sparring partner", request.pilot, SCRIPTED_PILOTS)
    async with hall.lineup_lock:
        name = hall.game.add_partner(pilot, hall.lobby.names())
        hall.game_changed()
    call.announce("add", f"added the sparring partner {name}")
    return Done(name)


async def remove(call: Call, request: requests.Remove) -> Done:
    hall, game = call.hall, call.hall.game
    async with hall.lineup_lock:
        if (name := name_key(request.name)) in game.partners:
            game.remove_partner(name)
            hall.game_changed()
            return call.announce("remove", f"removed the sparring partner {name}")
        resident = game.find(request.name)
        if not call.visitor.admin:
            require_say(resident, call.visitor.id)
        if game.mode == "hero" and (resident is game.hero or len(game.residents) == 2):
            raise UserError("hero mode needs its hero, and one bot in the swarm")
        call.spend("loads")
        saved = await keeping.set_aside(hall, [resident], call.author, f"removed {resident.name}")
        assert saved is not None
        keeping.dismiss(hall, resident)
        hall.game_changed()
        place = "kept in" if saved.kept else "which had no unsaved work, and is for now in"
        return call.announce("remove", f"removed {resident.name}, {place} {saved.ref}")
