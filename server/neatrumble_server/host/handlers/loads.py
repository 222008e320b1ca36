"""Requests that replace live bots. Each saves them first."""

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.lineup_loader import LineupLoader
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.squads import Squads
from neatrumble_server.host.game.steering import Replacement, Steering
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.handlers.squads import saved_as
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import jobs
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done


async def load(
    ctx: RequestContext,
    request: requests.Load,
    game: Game,
    steering: Steering,
    lineups: LineupStore,
    loader: LineupLoader,
    squads: Squads,
) -> Done:
    ctx.spend("loads")
    async with lineups.lock:
        target = None if request.bot is None else game.find(request.bot)
        if target and target.squad:
            target.squad.require_owner(ctx.sender.id)
            found = await lineups.load(request.save, ctx.author)
            bot, text = found.bots[0], f"loaded {found.info.ref} into {target.name}"
            kept = await lineups.put_away(target.squad, ctx.author, text)
            clone, meta = clone_bot(bot, target.name, game.seed()), found.metadata_for(bot)
            squads.swap(target, clone, meta, f"{ctx.sender.name}'s load of {found.info.ref}")
            return ctx.announce("load", f"{text}{saved_as(kept)}", bots=[target])
        found = await lineups.load(request.save)
        targets = [target] if target else list(game.bots)
        ref = found.info.ref
        if not targets and (game.has_hero or not found.is_lineup):
            raise UserError(f"there is no bot that you could load {ref} into; add one from it")
        saved = await lineups.set_aside(targets, ctx.author, f"loaded {ref}")
        before, movers = set(game.bots), None if target else game.setup.movers
        if target:
            await loader.load_one(found, target, found.bots[0])
        else:
            await loader.load_all(found, targets)
        came = _mark_new(ctx, game, before, f"loaded {ref}")
        if saved:
            left = {live.name: live.meta for live in targets}
            step = Replacement(ctx.sender.name, ref, saved.ref, left, came, movers)
            steering.moves.append(step)
        into = f" into {target.name}" if target else ""
        return ctx.announce("load", f"loaded {found.label}{into}{whereabouts(saved)}")


async def roll_back(
    ctx: RequestContext,
    request: requests.RollBack,
    game: Game,
    library: LibraryClient,
    lineups: LineupStore,
    loader: LineupLoader,
) -> Done:
    async with lineups.lock:
        found = await library.call(jobs.load_older, game.mode, request.seconds)
        text, before = f"rolled back to {found.info.ref}", set(game.bots)
        saved = await lineups.set_aside(game.bots, ctx.author, text)
        await loader.roll_back(found)
        _mark_new(ctx, game, before, f"loaded {found.info.ref}")
        return ctx.announce("rollback", f"{text}{whereabouts(saved)}")


async def undo(
    ctx: RequestContext,
    request: requests.Undo,
    game: Game,
    steering: Steering,
    lineups: LineupStore,
    loader: LineupLoader,
    squads: Squads,
) -> Done:
    """Take back the last load or move of the sliders."""
    if request.squad is not None:
        async with lineups.lock:
            squad = game.find_squad(request.squad)
            squad.require_trainer(ctx.sender.id)
            kept = None
            if squad.undoes_swap:
                ctx.spend("loads")
                kept = await lineups.put_away(squad, ctx.author, "undid a change of its bots")
            done = Done(f"{squads.undo(squad)}{saved_as(kept)}")
            ctx.announcer.mark_history(ctx.sender.name, "undid a change in private", squad.bots)
            return done
    ctx.announcer.log_moves(everything=True)
    step = steering.last_undoable()
    if not isinstance(step, Replacement):
        steering.undo(step)
        ctx.announcer.mark_curves(step.bots, f"undid {step.what}")
        ctx.announcer.game_changed()
        return ctx.announce("undo", f"undid {step.name}'s setting of {step.text}", bots=step.bots)
    ctx.spend("loads")
    async with lineups.lock:
        if steering.last_undoable() is not step:
            raise UserError("somebody has changed the bots meanwhile, so nothing was undone")
        try:
            found = await lineups.load(step.autosave)
        except Unavailable:
            raise
        except UserError as fault:
            steering.moves.remove(step)
            raise UserError(f"the load of {step.loaded} cannot be undone: {fault}") from None
        came = [r for r in game.bots if r.name in step.came]
        text, before = f"undid {step.name}'s load of {step.loaded}", set(game.bots)
        saved = await lineups.set_aside(came, ctx.author, text)
        await loader.put_back(step, found, came)
        if step in steering.moves:
            steering.moves.remove(step)
        _mark_new(ctx, game, before, f"undid {step.loaded}")
        return ctx.announce("undo", f"{text}{whereabouts(saved)}")


def whereabouts(saved: SaveInfo | None) -> str:
    if saved is None:
        return ""
    if saved.kept:
        return f"; what it replaced is in {saved.ref}"
    return f"; what it replaced had no unsaved work, and is for now in {saved.ref}"


def _mark_new(ctx: RequestContext, game: Game, before: set[LiveBot], text: str) -> list[str]:
    """Mark the curves of the bots that have just come, and return their names."""
    came = [live for live in game.bots if live not in before]
    ctx.announcer.mark_curves(came, text)
    ctx.announcer.mark_history(ctx.sender.name, text, came)
    return [live.name for live in came]
