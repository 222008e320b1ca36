"""Requests that put saved bots in place of live ones, or take that back."""

from neatrumble_server.host.game.coaching import Coaching
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.groups import Groups
from neatrumble_server.host.game.steering import Steering
from neatrumble_server.host.game.undo import Move, Replacement
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import group_jobs
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done


async def load(
    ctx: RequestContext, request: requests.Load, game: Game, groups: Groups, library: LibraryClient
) -> Done:
    async with groups.lock:
        group, target = game.target(request.bot, request.squad)
        group.require("own", ctx.author)
        opener = ctx.author if group.owner else None  # shared bots are shown to everybody
        save = await library.call(LibraryService.load, request.save, opener)
        name = target.name if target else group.name
        text = f"loaded {save.label} into {name}" if name else f"loaded {save.label}"
        undo = f"{ctx.sender.name}'s load of {save.info.ref}"
        kept = await groups.load(group, target, save, ctx.author, text, undo)
        return ctx.announce("load", f"{text}{kept.words}")


async def roll_back(
    ctx: RequestContext,
    request: requests.RollBack,
    game: Game,
    groups: Groups,
    library: LibraryClient,
) -> Done:
    if request.squad is None:
        ctx.require_admin()
    async with groups.lock:
        group = game.find_group(request.squad)
        group.require("remove", ctx.author)
        save = await library.call(group_jobs.load_older, group.record.id, request.seconds)
        return ctx.announce("rollback", await groups.roll_back(group, save, ctx.author))


async def undo(
    ctx: RequestContext,
    request: requests.Undo,
    game: Game,
    steering: Steering,
    coaching: Coaching,
    groups: Groups,
) -> Done:
    group = game.find_group(request.squad)
    group.require("train", ctx.author)
    ctx.announcer.log_moves(everything=True)
    if not group.steps:
        raise UserError("there is no load, advice or move of the sliders to undo")
    if not isinstance(step := group.steps[-1], Replacement):
        if isinstance(step, Move):
            steering.undo(group, step)
        else:
            coaching.undo(group, step)
        text = f"undid {step.deed}"
        ctx.announcer.mark(ctx.sender.name, text, group.touched_by(step), private=True)
        ctx.announcer.group_changed(group)
        return ctx.tell(group, "undo", text)
    async with groups.lock:
        group.require("own", ctx.author)
        if group not in game.groups or not group.steps or group.steps[-1] is not step:
            raise UserError("somebody has changed the bots meanwhile, so nothing was undone")
        ctx.spend("loads")
        kept = await groups.undo(group, step, ctx.author)
        return ctx.announce("undo", f"undid {step.deed}{kept.words}")
