"""Requests to the library."""

import asyncio

from neatrumble_server.host.game import lineup_loader
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.worker import jobs
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.names import check_save_name
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests, results
from neatrumble_shared.wire.results import Done, SaveInfo

_SAVE_TRIES = 3
_RETRY_SECONDS = 1.0


async def save(context: RequestContext, request: requests.Save) -> SaveInfo:
    check_save_name(request.name)
    context.spend("saves")
    for _ in range(_SAVE_TRIES - 1):
        try:
            return await _save_once(context, request)
        except Unavailable:
            await asyncio.sleep(_RETRY_SECONDS)
    try:
        return await _save_once(context, request)
    except Unavailable as failure:
        raise UserError(f"not saved: {failure}") from None


async def _save_once(context: RequestContext, request: requests.Save) -> SaveInfo:
    hall, game = context.hall, context.hall.game
    async with hall.lineup_lock:
        chosen = list(game.bots) if request.bot is None else [game.find(request.bot)]
        if not chosen:
            raise UserError("there are no bots to save")
        rewards = dict(game.rewards if request.bot is None else chosen[0].bot.rewards)
        bots, parents = [live.bot for live in chosen], lineup_loader.parents_of(chosen)
        checkpoints = lineup_loader.checkpoints_of(chosen)
        info = await hall.library.call(jobs.save, context.author, request, bots, rewards, parents)
        lineup_loader.mark_saved(checkpoints, info.ref)
        for live in chosen:
            live.meta.origin = info.ref
        hall.keep_setup()
    context.announce(
        "save", f"saved {'the bots' if request.bot is None else chosen[0].name} as {info.ref}"
    )
    return info


async def browse(context: RequestContext, request: requests.Browse) -> results.Saves:
    hall = context.hall
    return await hall.library.call(jobs.browse, hall.game.mode, request.autosaves, request.after)


async def lineage(context: RequestContext, request: requests.Lineage) -> results.Saves:
    return await context.hall.library.call(jobs.lineage, request.save)


async def list_members(context: RequestContext, request: requests.ListMembers) -> results.Members:
    return await context.hall.library.call(jobs.members, request)


async def branch(context: RequestContext, request: requests.Branch) -> SaveInfo:
    context.spend("saves")
    info = await context.hall.library.call(jobs.branch, context.author, request)
    context.announce("save", f"branched {' and '.join(info.parents)} as {info.ref}")
    return info


async def mix(context: RequestContext, request: requests.Mix) -> SaveInfo:
    context.spend("saves")
    info = await context.hall.library.call(jobs.mix, context.author, request)
    context.announce("save", f"mixed {' and '.join(info.parents)} as {info.ref}")
    return info


async def pull(context: RequestContext, request: requests.Pull) -> results.Parcel:
    context.spend("loads")
    with context.limits.transfers.preparing(context.link) as path:
        return await context.hall.library.call(jobs.export, request.save, path)


async def fetch(context: RequestContext, request: requests.Fetch) -> results.Chunk:
    return results.Chunk(await context.limits.transfers.read(context.link, request.offset))


async def upload(context: RequestContext, request: requests.Upload) -> Done:
    if request.offset == 0:
        context.spend("saves")
    await context.limits.transfers.write(context.link, request.offset, request.data)
    return Done()


async def push(context: RequestContext, request: requests.Push) -> SaveInfo:
    with context.limits.transfers.consuming(context.link) as path:
        info = await context.hall.library.call(jobs.import_, context.author, request.name, path)
    context.announce("save", f"brought {info.ref}")
    return info
