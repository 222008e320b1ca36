"""Requests to the library."""

import asyncio

from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.saver import Saver, checkpoint
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.net.transfer import Transfers
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import jobs
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.names import check_save_name
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests, results
from neatrumble_shared.wire.results import Done, SaveInfo

_SAVE_TRIES = 3
_RETRY_SECONDS = 1.0


async def save(
    ctx: RequestContext, request: requests.Save, game: Game, saver: Saver, library: LibraryClient
) -> SaveInfo:
    check_save_name(request.name)
    for tries_left in reversed(range(_SAVE_TRIES)):
        await saver.catch_up()
        try:
            return await _save_now(ctx, request, game, library)
        except Unavailable as failure:
            reason = str(failure)
            await asyncio.sleep(_RETRY_SECONDS if tries_left else 0)
    raise UserError(f"not saved: {reason}")


async def _save_now(
    ctx: RequestContext, request: requests.Save, game: Game, library: LibraryClient
) -> SaveInfo:
    group, target = game.target(request.bot, request.squad)
    group.require("train", ctx.author)
    if not (chosen := [target] if target else group.bots):
        raise UserError(f"there are no bots to save{', but for squads' if game.squads else ''}")
    what = target.name if target else f"the squad {group.name}" if group.owner else "the bots"
    bots, metadata = [live.bot for live in chosen], [live.meta for live in chosen]
    rewards = dict(target.bot.rewards if target else group.rewards)
    parents, saved_as = sorted({m.origin for m in metadata if m.origin}), checkpoint(chosen)
    private = group.owner is not None
    info = await library.call(jobs.save, ctx.author, request, bots, rewards, parents, private)
    if not private or group.is_owned_by(ctx.sender.id):  # its owner cannot open a trainer's save
        saved_as(info.ref)
        for meta in metadata:
            meta.origin = info.ref
    ctx.announce("save", f"saved {what} as {info.ref}")
    return info


async def browse(
    ctx: RequestContext, request: requests.Browse, game: Game, library: LibraryClient
) -> results.Saves:
    group = game.find_group(request.squad)
    group.require("own", ctx.author)
    series = group.record.id if request.autosaves or group.owner else None
    return await library.call(jobs.browse, series, request.after, ctx.author)


async def lineage(
    ctx: RequestContext, request: requests.Lineage, library: LibraryClient
) -> results.Saves:
    return await library.call(jobs.lineage, request.save, ctx.author)


async def list_members(
    ctx: RequestContext, request: requests.ListMembers, library: LibraryClient
) -> results.Members:
    return await library.call(jobs.members, ctx.author, request)


async def branch(ctx: RequestContext, request: requests.Branch, library: LibraryClient) -> SaveInfo:
    info = await library.call(jobs.branch, ctx.author, request)
    ctx.announce("save", f"branched {' and '.join(info.parents)} as {info.ref}")
    return info


async def save_machine(
    ctx: RequestContext, request: requests.SaveMachine, library: LibraryClient
) -> SaveInfo:
    return await library.call(jobs.save_machine, ctx.author, request.name, request.machine)


async def mix(ctx: RequestContext, request: requests.Mix, library: LibraryClient) -> SaveInfo:
    info = await library.call(jobs.mix, ctx.author, request)
    ctx.announce("save", f"mixed {' and '.join(info.parents)} as {info.ref}")
    return info


async def pull(
    ctx: RequestContext, request: requests.Pull, library: LibraryClient, transfers: Transfers
) -> results.Parcel:
    async with transfers.preparing(ctx.link) as path:
        return await library.call(jobs.export, request.save, path, ctx.author)


async def fetch(
    ctx: RequestContext, request: requests.Fetch, transfers: Transfers
) -> results.Chunk:
    return results.Chunk(await transfers.read(ctx.link, request.offset))


async def upload(ctx: RequestContext, request: requests.Upload, transfers: Transfers) -> Done:
    if request.offset == 0:
        ctx.spend("saves")
    await transfers.write(ctx.link, request.offset, request.data)
    return Done()


async def push(
    ctx: RequestContext, request: requests.Push, library: LibraryClient, transfers: Transfers
) -> SaveInfo:
    with transfers.consuming(ctx.link) as path:
        info = await library.call(jobs.import_, ctx.author, request.name, path)
    ctx.announce("save", f"brought {info.ref}")
    return info
