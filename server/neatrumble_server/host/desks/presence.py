"""Requests about being in the game: watching, talking and taking a seat."""

from neatrumble_server.host import reports
from neatrumble_server.host.desks.call import Call
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Chat
from neatrumble_shared.wire.results import Done, Entries, Status
from neatrumble_shared.wire.text import plain_line


async def status(call: Call, _: requests.GetStatus) -> Status:
    await call.hall.slack.turn()
    return reports.status(call.hall)


def say(call: Call, request: requests.Say) -> Done:
    if not (text := plain_line(request.text)):
        raise UserError("there is nothing to say")
    call.hall.broadcast(Chat(call.visitor.name, text))
    return Done()


def look(call: Call, request: requests.Look) -> Done:
    call.visitor.look = request
    return Done()


def inspect(call: Call, request: requests.Inspect) -> Done:
    name = None if request.bot is None else call.hall.game.find(request.bot).name
    call.visitor.inspecting, call.visitor.shown = name, {}
    return Done()


def play(call: Call, request: requests.Play) -> Done:
    call.require_present()
    if not request.flying:
        call.hall.lobby.unseat(call.visitor)
    elif call.visitor.seat is None:
        call.hall.lobby.seat(call.visitor)
    call.hall.roster_changed = True
    return Done()


def set_colour(call: Call, request: requests.SetColour) -> Done:
    call.visitor.colour, call.hall.roster_changed = request.colour, True
    return Done()


def be_hero(call: Call, request: requests.BeHero) -> Done:
    call.require_present()
    hall, visitor, lobby = call.hall, call.visitor, call.hall.lobby
    if hall.game.mode != "hero":
        raise UserError("there is a hero only in hero mode, which an admin can switch on")
    if request.hero == (lobby.hero is visitor):
        return Done()
    if request.hero and lobby.hero:
        raise UserError(f"{lobby.hero.name} is the hero at present")
    if visitor.seat is None:
        lobby.seat(visitor)
    lobby.crown(visitor if request.hero else None)
    hall.roster_changed = True
    return call.announce("hero", "became the hero" if request.hero else "joined the swarm")


async def elevate(call: Call, request: requests.Elevate) -> Done:
    guesses, address = call.limits.guesses, call.link.address
    if not await guesses.wait_turn(address):
        raise UserError("too many wrong codes from your address; wait a few seconds")
    if call.hall.register.rights(request.admin_code) != "admin":
        guesses.wrong(address)
        raise UserError("that is not the admin code")
    call.visitor.admin = call.hall.roster_changed = True
    return call.announce("admin", "became an admin")


async def read_log(call: Call, request: requests.ReadLog) -> Entries:
    await call.hall.slack.turn()
    call.hall.log_moves(everything=True)
    return Entries(list(call.hall.register.log)[-request.limit :])
