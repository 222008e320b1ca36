"""Requests about being in the game: watching, talking and taking a seat."""

from neatrumble_server.bots.sensing import sense
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.net.page_links import PageLinks
from neatrumble_server.host.net.rate_limits import LoginThrottle
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.views.reports import Reports
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import Chat
from neatrumble_shared.wire.results import Done, Entries, PageLink, Sensed, Status
from neatrumble_shared.wire.text import plain_line

_SENSORS_A_REQUEST = 64  # a longer list counts as several toward the rate


async def status(
    ctx: RequestContext, _: requests.GetStatus, reports: Reports, links: PageLinks, idle: IdleTime
) -> Status:
    await idle.turn()
    return reports.status(ctx.sender.id, links.link_for(ctx.link.connection))


def get_page(ctx: RequestContext, _: requests.GetPage, links: PageLinks) -> PageLink:
    return PageLink(links.link_for(ctx.link.connection))


def say(ctx: RequestContext, request: requests.Say) -> Done:
    if not (text := plain_line(request.text)):
        raise UserError("there is nothing to say")
    ctx.announcer.broadcast(Chat(ctx.sender.name, text))
    return Done()


def look(ctx: RequestContext, request: requests.Look) -> Done:
    ctx.sender.look = request
    return Done()


def read_sensors(ctx: RequestContext, request: requests.Sense, game: Game) -> Sensed:
    if ctx.sender.seat is None:
        raise UserError("only a player has sensors")
    if not all(ctx.requests.take() for _ in range(len(request.sensors) // _SENSORS_A_REQUEST)):
        raise UserError("too many sensors at once; slow down")
    values, ahead = sense(game.match.arena, ctx.sender.seat, request.sensors, request.frame)
    return Sensed(values.tolist(), (ahead.real, ahead.imag))


def inspect(ctx: RequestContext, request: requests.Inspect, game: Game) -> Done:
    ctx.sender.inspecting, ctx.sender.shown = None, {}
    if request.bot is not None:
        live = game.find(request.bot)
        live.group.require("train", ctx.author)  # its senses and its ranking tell its sliders
        ctx.sender.inspecting = live.name
    return Done()


def play(ctx: RequestContext, request: requests.Play, lobby: Lobby) -> Done:
    ctx.require_present()
    if not request.flying:
        lobby.unseat(ctx.sender)
    elif ctx.sender.seat is None:
        lobby.seat(ctx.sender)
    ctx.announcer.roster_changed = True
    return Done()


def set_colour(ctx: RequestContext, request: requests.SetColour) -> Done:
    ctx.sender.colour, ctx.announcer.roster_changed = request.colour, True
    return Done()


def be_hero(ctx: RequestContext, request: requests.BeHero, game: Game, lobby: Lobby) -> Done:
    ctx.require_present()
    if not game.has_hero:
        raise UserError("there is a hero only in hero mode, which an admin can switch on")
    if request.hero == (lobby.hero is ctx.sender):
        return Done()
    if request.hero and lobby.hero:
        raise UserError(f"{lobby.hero.name} is the hero at present")
    if ctx.sender.seat is None:
        lobby.seat(ctx.sender)
    lobby.set_hero(ctx.sender if request.hero else None)
    ctx.announcer.roster_changed = True
    return ctx.announce("hero", "became the hero" if request.hero else "joined the swarm")


async def elevate(
    ctx: RequestContext, request: requests.Elevate, store: ServerStore, throttle: LoginThrottle
) -> Done:
    address = ctx.link.address
    if not await throttle.wait_turn(address):
        raise UserError("too many wrong codes from your address; wait a few seconds")
    if store.rights(request.admin_code) != "admin":
        throttle.wrong(address)
        raise UserError("that is not the admin code")
    ctx.sender.admin = ctx.announcer.roster_changed = True
    return ctx.announce("admin", "became an admin")


async def read_log(
    ctx: RequestContext, request: requests.ReadLog, store: ServerStore, idle: IdleTime
) -> Entries:
    await idle.turn()
    ctx.announcer.log_moves(everything=True)
    return Entries(list(store.log)[-request.limit :])
