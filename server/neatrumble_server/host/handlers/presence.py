"""Requests about being in the game: watching, talking and taking a seat."""

from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.views import reports
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Chat
from neatrumble_shared.wire.results import Done, Entries, Status
from neatrumble_shared.wire.text import plain_line


async def status(context: RequestContext, _: requests.GetStatus) -> Status:
    await context.hall.idle.turn()
    return reports.status(context.hall)


def say(context: RequestContext, request: requests.Say) -> Done:
    if not (text := plain_line(request.text)):
        raise UserError("there is nothing to say")
    context.hall.broadcast(Chat(context.participant.name, text))
    return Done()


def look(context: RequestContext, request: requests.Look) -> Done:
    context.participant.look = request
    return Done()


def inspect(context: RequestContext, request: requests.Inspect) -> Done:
    name = None if request.bot is None else context.hall.game.find(request.bot).name
    context.participant.inspecting, context.participant.shown = name, {}
    return Done()


def play(context: RequestContext, request: requests.Play) -> Done:
    context.require_present()
    if not request.flying:
        context.hall.lobby.unseat(context.participant)
    elif context.participant.seat is None:
        context.hall.lobby.seat(context.participant)
    context.hall.roster_changed = True
    return Done()


def set_colour(context: RequestContext, request: requests.SetColour) -> Done:
    context.participant.colour, context.hall.roster_changed = request.colour, True
    return Done()


def be_hero(context: RequestContext, request: requests.BeHero) -> Done:
    context.require_present()
    hall, participant, lobby = context.hall, context.participant, context.hall.lobby
    if not hall.game.has_hero:
        raise UserError("there is a hero only in hero mode, which an admin can switch on")
    if request.hero == (lobby.hero is participant):
        return Done()
    if request.hero and lobby.hero:
        raise UserError(f"{lobby.hero.name} is the hero at present")
    if participant.seat is None:
        lobby.seat(participant)
    lobby.set_hero(participant if request.hero else None)
    hall.roster_changed = True
    return context.announce("hero", "became the hero" if request.hero else "joined the swarm")


async def elevate(context: RequestContext, request: requests.Elevate) -> Done:
    throttle, address = context.limits.throttle, context.link.address
    if not await throttle.wait_turn(address):
        raise UserError("too many wrong codes from your address; wait a few seconds")
    if context.hall.store.rights(request.admin_code) != "admin":
        throttle.wrong(address)
        raise UserError("that is not the admin code")
    context.participant.admin = context.hall.roster_changed = True
    return context.announce("admin", "became an admin")


async def read_log(context: RequestContext, request: requests.ReadLog) -> Entries:
    await context.hall.idle.turn()
    context.hall.log_moves(everything=True)
    return Entries(list(context.hall.store.log)[-request.limit :])
