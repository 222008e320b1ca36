"""Requests that replace live bots. Each saves them first."""

from neatrumble_server.host.game import lineup_loader
from neatrumble_server.host.game.game import LiveBot
from neatrumble_server.host.game.steering import Replacement, has_say, require_say
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.worker import jobs, lineups
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done


async def load(context: RequestContext, request: requests.Load) -> Done:
    hall, game, person = context.hall, context.hall.game, context.participant.id
    context.spend("loads")
    async with hall.lineup_lock:
        target = None if request.bot is None else game.find(request.bot)
        found = await hall.library.call(LibraryService.load, request.save)
        if target:
            require_say(target, person)
        targets = [target] if target else [r for r in game.bots if has_say(r, person)]
        ref = found.info.ref
        if not targets and (game.has_hero or not lineups.is_lineup(found)):
            raise UserError(f"there is no bot that you could load {ref} into; add one from it")
        saved = await lineup_loader.set_aside(hall, targets, context.author, f"loaded {ref}")
        # Somebody may have adopted one meanwhile.
        targets = [live for live in targets if has_say(live, person)]
        before, movers = set(game.bots), None if target else game.setup.movers
        if target:
            require_say(target, person)
            await lineup_loader.load_one(hall, found, target, found.bots[0])
        else:
            await lineup_loader.load_all(hall, found, targets)
        came = _mark_new(context, before, f"loaded {ref}")
        if saved:
            left = {live.name: live.meta for live in targets}
            step = Replacement(context.participant.name, ref, saved.ref, left, came, movers)
            hall.steering.moves.append(step)
        into = f" into {target.name}" if target else ""
        return context.announce("load", f"loaded {ref}{into}{_whereabouts(saved)}")


async def roll_back(context: RequestContext, request: requests.RollBack) -> Done:
    hall, game = context.hall, context.hall.game
    async with hall.lineup_lock:
        found = await hall.library.call(jobs.load_older, game.mode, request.seconds)
        text, before = f"rolled back to {found.info.ref}", set(game.bots)
        saved = await lineup_loader.set_aside(hall, game.bots, context.author, text)
        await lineup_loader.load_all(hall, found, game.bots)
        hall.steering.moves.clear()  # a player's Undo must not overrule an admin
        _mark_new(context, before, f"loaded {found.info.ref}")
        return context.announce("rollback", f"{text}{_whereabouts(saved)}")


async def undo_load(context: RequestContext, step: Replacement) -> Done:
    hall, game, person = context.hall, context.hall.game, context.participant.id
    context.spend("loads")
    async with hall.lineup_lock:
        if hall.steering.last_undoable(person) is not step:
            raise UserError("somebody has changed the bots meanwhile, so nothing was undone")
        try:
            found = await hall.library.call(LibraryService.load, step.autosave)
        except Unavailable:
            raise
        except UserError as fault:
            hall.steering.moves.remove(step)
            raise UserError(f"the load of {step.loaded} cannot be undone: {fault}") from None
        came = [r for r in game.bots if r.name in step.came and has_say(r, person)]
        text, before = f"undid {step.name}'s load of {step.loaded}", set(game.bots)
        saved = await lineup_loader.set_aside(hall, came, context.author, text)
        await lineup_loader.put_back(hall, step, found, [r for r in came if has_say(r, person)])
        if step in hall.steering.moves:
            hall.steering.moves.remove(step)
        _mark_new(context, before, f"undid {step.loaded}")
        return context.announce("undo", f"{text}{_whereabouts(saved)}")


def _whereabouts(saved: SaveInfo | None) -> str:
    if saved is None:
        return ""
    if saved.kept:
        return f"; what it replaced is in {saved.ref}"
    return f"; what it replaced had no unsaved work, and is for now in {saved.ref}"


def _mark_new(context: RequestContext, before: set[LiveBot], text: str) -> list[str]:
    """Mark the curves of the bots that have just come, and return their names."""
    came = [live for live in context.hall.game.bots if live not in before]
    for live in came:
        live.history.mark(context.hall.seconds, text)
    return [live.name for live in came]
