"""Requests that replace live bots. Each saves them first."""

from neatrumble_server.host import errands, founding, keeping
from neatrumble_server.host.desks.call import Call
from neatrumble_server.host.game import Resident
from neatrumble_server.host.office import Office
from neatrumble_server.host.steering import Replacement, has_say, require_say
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done


async def load(call: Call, request: requests.Load) -> Done:
    hall, game, person = call.hall, call.hall.game, call.visitor.id
    call.spend("loads")
    async with hall.lineup_lock:
        target = None if request.bot is None else game.find(request.bot)
        found = await hall.clerk.do(Office.load, request.save)
        if target:
            require_say(target, person)
        targets = [target] if target else [r for r in game.residents if has_say(r, person)]
        ref = found.info.ref
        if not targets and not (game.mode == "free" and founding.is_lineup(found)):
            raise UserError(f"there is no bot that you could load {ref} into; add one from it")
        saved = await keeping.set_aside(hall, targets, call.author, f"loaded {ref}")
        # Somebody may have adopted one meanwhile.
        targets = [resident for resident in targets if has_say(resident, person)]
        before, movers = set(game.residents), None if target else game.setup.movers
        if target:
            require_say(target, person)
            await keeping.load_one(hall, found, target, found.bots[0])
        else:
            await keeping.load_all(hall, found, targets)
        came = _mark_new(call, before, f"loaded {ref}")
        if saved:
            left = {resident.name: resident.notes for resident in targets}
            step = Replacement(call.visitor.name, ref, saved.ref, left, came, movers)
            hall.steering.moves.append(step)
        into = f" into {target.name}" if target else ""
        return call.announce("load", f"loaded {ref}{into}{_whereabouts(saved)}")


async def roll_back(call: Call, request: requests.RollBack) -> Done:
    hall, game = call.hall, call.hall.game
    async with hall.lineup_lock:
        found = await hall.clerk.do(errands.load_older, game.mode, request.seconds)
        text, before = f"rolled back to {found.info.ref}", set(game.residents)
        saved = await keeping.set_aside(hall, game.residents, call.author, text)
        await keeping.load_all(hall, found, game.residents)
        hall.steering.moves.clear()  # a player's Undo must not overrule an admin
        _mark_new(call, before, f"loaded {found.info.ref}")
        return call.announce("rollback", f"{text}{_whereabouts(saved)}")


async def undo_load(call: Call, step: Replacement) -> Done:
    hall, game, person = call.hall, call.hall.game, call.visitor.id
    call.spend("loads")
    async with hall.lineup_lock:
        if hall.steering.last_undoable(person) is not step:
            raise UserError("somebody has changed the bots meanwhile, so nothing was undone")
        try:
            found = await hall.clerk.do(Office.load, step.autosave)
        except Unavailable:
            raise
        except UserError as fault:
            hall.steering.moves.remove(step)
            raise UserError(f"the load of {step.loaded} cannot be undone: {fault}") from None
        came = [r for r in game.residents if r.name in step.came and has_say(r, person)]
        text, before = f"undid {step.name}'s load of {step.loaded}", set(game.residents)
        saved = await keeping.set_aside(hall, came, call.author, text)
        await keeping.put_back(hall, step, found, [r for r in came if has_say(r, person)])
        if step in hall.steering.moves:
            hall.steering.moves.remove(step)
        _mark_new(call, before, f"undid {step.loaded}")
        return call.announce("undo", f"{text}{_whereabouts(saved)}")


def _whereabouts(saved: SaveInfo | None) -> str:
    if saved is None:
        return ""
    if saved.kept:
        return f"; what it replaced is in {saved.ref}"
    return f"; what it replaced had no unsaved work, and is for now in {saved.ref}"


def _mark_new(call: Call, before: set[Resident], text: str) -> list[str]:
    """Mark the curves of the bots that have just come, and return their names."""
    came = [resident for resident in call.hall.game.residents if resident not in before]
    for resident in came:
        resident.history.mark(call.hall.seconds, text)
    return [resident.name for resident in came]
