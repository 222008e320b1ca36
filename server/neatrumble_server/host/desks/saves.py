"""Requests to the library."""

import asyncio

from neatrumble_server.host import errands, keeping
from neatrumble_server.host.desks.call import Call
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.names import check_save_name
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests, results
from neatrumble_shared.wire.results import Done, SaveInfo

_SAVE_TRIES = 3
_RETRY_SECONDS = 1.0


async def save(call: Call, request: requests.Save) -> SaveInfo:
    check_save_name(request.name)
    call.spend("saves")
    for _ in range(_SAVE_TRIES - 1):
        try:
            return await _save_once(call, request)
        except Unavailable:
            await asyncio.sleep(_RETRY_SECONDS)
    try:
        return await _save_once(call, request)
    except Unavailable as failure:
        raise UserError(f"not saved: {failure}") from None


async def _save_once(call: Call, request: requests.Save) -> SaveInfo:
    hall, game = call.hall, call.hall.game
    async with hall.lineup_lock:
        chosen = list(game.residents) if request.bot is None else [game.find(request.bot)]
        if not chosen:
            raise UserError("there are no bots to save")
        rewards = dict(game.rewards if request.bot is None else chosen[0].bot.rewards)
        bots, parents = [resident.bot for resident in chosen], keeping.parents_of(chosen)
        checkpoints = keeping.checkpoints_of(chosen)
        info = await hall.clerk.do(errands.save, call.author, request, bots, rewards, parents)
        keeping.mark_saved(checkpoints, info.ref)
        for resident in chosen:
            resident.notes.origin = info.ref
        hall.keep_setup()
    call.announce(
        "save", f"saved {'the bots' if request.bot is None else chosen[0].name} as {info.ref}"
    )
    return info


async def browse(call: Call, request: requests.Browse) -> results.Saves:
    hall = call.hall
    return await hall.clerk.do(errands.browse, hall.game.mode, request.autosaves, request.after)


async def lineage(call: Call, request: requests.Lineage) -> results.Saves:
    return await call.hall.clerk.do(errands.lineage, request.save)


async def list_members(call: Call, request: requests.ListMembers) -> results.Members:
    return await call.hall.clerk.do(errands.members, request)


async def branch(call: Call, request: requests.Branch) -> SaveInfo:
    call.spend("saves")
    info = await call.hall.clerk.do(errands.branch, call.author, request)
    call.announce("save", f"branched {' and '.join(info.parents)} as {info.ref}")
    return info


async def mix(call: Call, request: requests.Mix) -> SaveInfo:
    call.spend("saves")
    info = await call.hall.clerk.do(errands.mix, call.author, request)
    call.announce("save", f"mixed {' and '.join(info.parents)} as {info.ref}")
    return info


async def pull(call: Call, request: requests.Pull) -> results.Parcel:
    call.spend("loads")
    with call.limits.transfers.preparing(call.link) as path:
        return await call.hall.clerk.do(errands.export, request.save, path)


async def fetch(call: Call, request: requests.Fetch) -> results.Chunk:
    return results.Chunk(await call.limits.transfers.read(call.link, request.offset))


async def upload(call: Call, request: requests.Upload) -> Done:
    if request.offset == 0:
        call.spend("saves")
    await call.limits.transfers.write(call.link, request.offset, request.data)
    return Done()


async def push(call: Call, request: requests.Push) -> SaveInfo:
    with call.limits.transfers.consuming(call.link) as path:
        info = await call.hall.clerk.do(errands.import_, call.author, request.name, path)
    call.announce("save", f"brought {info.ref}")
    return info
