"""Requests that need the admin code."""

from contextlib import suppress

from neatrumble_server.host.game import lineup_loader
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.worker import jobs, resuming
from neatrumble_server.library.database import Unavailable
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.scenarios import MODES
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Codes, Done, Names
from neatrumble_shared.wire.text import name_key, plain_line

_SUGGESTED = 100  # of the latest names: comparing with all would hold up a tick


async def _store(context: RequestContext) -> None:
    """Answer only when it would outlast a crash. While it cannot, players have been told."""
    context.hall.store.record_changed()
    context.hall.roster_changed = True
    if not context.hall.trouble:
        with suppress(Unavailable):
            await context.hall.store.write()


async def kick(context: RequestContext, request: requests.Kick) -> Done:
    hall, key = context.hall, name_key(request.name)
    named = [
        v
        for v in hall.lobby.participants
        if name_key(v.name) == key and v is not context.participant
    ]
    absent = hall.store.names.last_use(request.name) if request.ban else None
    person = named[0].id if named else absent.person if absent else None
    if person is None:
        if key == name_key(context.participant.name):
            raise UserError("you cannot kick yourself")
        names = hall.store.names.known()[:_SUGGESTED] if request.ban else hall.lobby.names()
        raise unknown("person", request.name, names) if names else UserError("nobody is here")
    name, verb = named[0].name if named else plain_line(request.name), "kicked"
    if request.ban:
        verb = "banned"
        hall.store.ban(person, name)
        named += [v for v in hall.lobby.participants if v.id == person and not v.admin]
        for live in hall.game.bots:
            if live.meta.owner and live.meta.owner.id == person:
                live.meta.owner = None
        hall.game_changed()
    why = f": {reason}" if (reason := plain_line(request.reason)) else ""
    for participant in named:
        if participant.link:
            participant.link.drop(
                "banned" if request.ban else "kicked", f"{context.participant.name} {verb} you{why}"
            )
        hall.see_off(participant, None)
    done = context.announce("ban" if request.ban else "kick", f"{verb} {name}{why}")
    await _store(context)
    return done


async def unban(context: RequestContext, request: requests.Unban) -> Done:
    context.hall.store.unban(request.name)
    done = context.announce("ban", f"lifted the ban on {plain_line(request.name)}")
    await _store(context)
    return done


def list_bans(context: RequestContext, _: requests.ListBans) -> Names:
    return Names(sorted(context.hall.store.bans.values()))


async def lock(context: RequestContext, request: requests.Lock) -> Done:
    context.hall.store.record.locked = request.locked
    done = context.announce("lock", f"{'locked' if request.locked else 'unlocked'} the bots")
    await _store(context)
    return done


def set_pace(context: RequestContext, request: requests.SetPace) -> Done:
    context.hall.game.speed = speed = request.speed
    words = {0: "paused the game", 1: "set the game to real time"}
    return context.announce("pace", words.get(speed, f"set the game to {speed} times real time"))


async def set_practice(context: RequestContext, request: requests.SetPractice) -> Done:
    context.hall.store.record.practice = share = request.share
    text = f"let practice run {share:.0%} of the time" if share else "stopped practice"
    done = context.announce("practice", text)
    await _store(context)
    return done


async def set_mode(context: RequestContext, request: requests.SetMode) -> Done:
    """Each mode has its own bots, which wait in its autosaves."""
    hall, game = context.hall, context.hall.game
    async with hall.lineup_lock:
        if request.mode == game.mode:
            return Done()
        lineup = await hall.library.call(resuming.switch, request.mode, game.seed())
        await lineup_loader.autosave(hall, f"before {context.participant.name} changed the mode")
        hall.keep_setup()
        await lineup_loader.install(hall, request.mode, lineup)
        done = context.announce("mode", f"switched to {MODES[request.mode].label.lower()}")
        await _store(context)
    return done


async def set_codes(context: RequestContext, request: requests.SetCodes) -> Codes:
    hall, record = context.hall, context.hall.store.record
    if (request.code, request.admin_code) != (None, None):
        old_admin_code = record.admin_code
        hall.store.set_codes(request.code, request.admin_code)
        if record.admin_code != old_admin_code:
            for participant in hall.lobby.participants:
                participant.admin &= participant.id == context.participant.id
        context.announce("codes", "changed the codes")
        await _store(context)
    return Codes(record.code, record.admin_code, hall.addresses)


async def delete(context: RequestContext, request: requests.Delete) -> Done:
    ref = await context.hall.library.call(jobs.delete, request.save)
    return context.announce("delete", f"deleted {ref}")
