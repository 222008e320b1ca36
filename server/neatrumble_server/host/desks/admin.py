"""Requests that need the admin code."""

from contextlib import suppress

from neatrumble_server.host import errands, keeping, resuming
from neatrumble_server.host.desks.call import Call
from neatrumble_server.library.database import Unavailable
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Codes, Done, Names
from neatrumble_shared.wire.text import name_key, plain_line

_SUGGESTED = 100  # of the latest names: comparing with all would hold up a tick


async def _store(call: Call) -> None:
    """Answer only when it would outlast a crash. While it cannot, players have been told."""
    call.hall.register.house_changed()
    call.hall.roster_changed = True
    if not call.hall.trouble:
        with suppress(Unavailable):
            await call.hall.register.write()


async def kick(call: Call, request: requests.Kick) -> Done:
    hall, key = call.hall, name_key(request.name)
    named = [v for v in hall.lobby.visitors if name_key(v.name) == key and v is not call.visitor]
    absent = hall.register.names.last_use(request.name) if request.ban else None
    person = named[0].id if named else absent.person if absent else None
    if person is None:
        if key == name_key(call.visitor.name):
            raise UserError("you cannot kick yourself")
        names = hall.register.names.known()[:_SUGGESTED] if request.ban else hall.lobby.names()
        raise unknown("person", request.name, names) if names else UserError("nobody is here")
    name, verb = named[0].name if named else plain_line(request.name), "kicked"
    if request.ban:
        verb = "banned"
        hall.register.ban(person, name)
        named += [v for v in hall.lobby.visitors if v.id == person and not v.admin]
        for resident in hall.game.residents:
            if resident.notes.owner and resident.notes.owner.id == person:
                resident.notes.owner = None
        hall.game_changed()
    why = f": {reason}" if (reason := plain_line(request.reason)) else ""
    for visitor in named:
        if visitor.link:
            visitor.link.drop(
                "banned" if request.ban else "kicked", f"{call.visitor.name} {verb} you{why}"
            )
        hall.see_off(visitor, None)
    done = call.announce("ban" if request.ban else "kick", f"{verb} {name}{why}")
    await _store(call)
    return done


async def unban(call: Call, request: requests.Unban) -> Done:
    call.hall.register.unban(request.name)
    done = call.announce("ban", f"lifted the ban on {plain_line(request.name)}")
    await _store(call)
    return done


def list_bans(call: Call, _: requests.ListBans) -> Names:
    return Names(sorted(call.hall.register.bans.values()))


async def lock(call: Call, request: requests.Lock) -> Done:
    call.hall.register.house.locked = request.locked
    done = call.announce("lock", f"{'locked' if request.locked else 'unlocked'} the bots")
    await _store(call)
    return done


def set_pace(call: Call, request: requests.SetPace) -> Done:
    call.hall.game.speed = speed = request.speed
    words = {0: "paused the game", 1: "set the game to real time"}
    return call.announce("pace", words.get(speed, f"set the game to {speed} times real time"))


async def set_practice(call: Call, request: requests.SetPractice) -> Done:
    call.hall.register.house.practice = share = request.share
    text = f"let practice run {share:.0%} of the time" if share else "stopped practice"
    done = call.announce("practice", text)
    await _store(call)
    return done


async def set_mode(call: Call, request: requests.SetMode) -> Done:
    """Each mode has its own bots, which wait in its autosaves."""
    hall, game = call.hall, call.hall.game
    async with hall.lineup_lock:
        if request.mode == game.mode:
            return Done()
        lineup = await hall.clerk.do(resuming.switch, request.mode, game.seed())
        await keeping.autosave(hall, f"before {call.visitor.name} changed the mode")
        hall.keep_setup()
        await keeping.install(hall, request.mode, lineup)
        name = "hero and swarm" if request.mode == "hero" else "free-for-all"
        done = call.announce("mode", f"switched to {name}")
        await _store(call)
    return done


async def set_codes(call: Call, request: requests.SetCodes) -> Codes:
    hall, house = call.hall, call.hall.register.house
    if (request.code, request.admin_code) != (None, None):
        old_admin_code = house.admin_code
        hall.register.set_codes(request.code, request.admin_code)
        if house.admin_code != old_admin_code:
            for visitor in hall.lobby.visitors:
                visitor.admin &= visitor.id == call.visitor.id
        call.announce("codes", "changed the codes")
        await _store(call)
    return Codes(house.code, house.admin_code, hall.addresses)


async def delete(call: Call, request: requests.Delete) -> Done:
    ref = await call.hall.clerk.do(errands.delete, request.save)
    return call.announce("delete", f"deleted {ref}")
