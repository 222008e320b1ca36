"""Which desk takes each request, and who may make it."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from typing import Any, cast

from neatrumble_server.host.handlers import admin, loads, presence, saves, training
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests as asked
from neatrumble_shared.wire.messages import Ask, Refusal, Reply
from neatrumble_shared.wire.results import AnyResult
from neatrumble_shared.wire.text import plain_line

_log = logging.getLogger(__name__)
Handler = Callable[[RequestContext, Any], AnyResult | Awaitable[AnyResult]]

FOR_ANYONE: dict[type, Handler] = {
    asked.GetStatus: presence.status,
    asked.Say: presence.say,
    asked.Look: presence.look,
    asked.Inspect: presence.inspect,
    asked.Play: presence.play,
    asked.SetColour: presence.set_colour,
    asked.BeHero: presence.be_hero,
    asked.Elevate: presence.elevate,
    asked.ReadLog: presence.read_log,
    asked.ListExamples: training.list_examples,
    asked.Save: saves.save,
    asked.Browse: saves.browse,
    asked.Lineage: saves.lineage,
    asked.ListMembers: saves.list_members,
    asked.Branch: saves.branch,
    asked.Mix: saves.mix,
    asked.Pull: saves.pull,
    asked.Fetch: saves.fetch,
    asked.Upload: saves.upload,
    asked.Push: saves.push,
}
UNLESS_LOCKED: dict[type, Handler] = {
    asked.Steer: training.steer,
    asked.Undo: training.undo,
    asked.Praise: training.praise,
    asked.Adopt: training.adopt,
    asked.PlaceBeacon: training.place_beacon,
    asked.AddBot: training.add_bot,
    asked.AddPartner: training.add_partner,
    asked.Remove: training.remove,
    asked.Load: loads.load,
}
FOR_ADMINS: dict[type, Handler] = {
    asked.Kick: admin.kick,
    asked.Unban: admin.unban,
    asked.ListBans: admin.list_bans,
    asked.Lock: admin.lock,
    asked.SetPace: admin.set_pace,
    asked.SetPractice: admin.set_practice,
    asked.SetMode: admin.set_mode,
    asked.SetCodes: admin.set_codes,
    asked.RollBack: loads.roll_back,
    asked.Delete: admin.delete,
}
_HANDLERS = FOR_ANYONE | UNLESS_LOCKED | FOR_ADMINS
# Each of these sends something to everybody, so they share a lower rate.
_BROADCASTING = (
    *(asked.Say, asked.Play, asked.SetColour, asked.BeHero, asked.Undo, asked.Praise),
    *(asked.Adopt, asked.PlaceBeacon, asked.AddPartner, asked.Remove),
)
_CHUNKS = (asked.Fetch, asked.Upload)
_MOST_UNANSWERED = 32


class Dispatcher:
    """Quick requests are answered at once. Slow ones are finished even if the asker leaves."""

    def __init__(self) -> None:
        self.pending: set[asyncio.Task[None]] = set()

    def take(self, context: RequestContext, ask: Ask) -> None:
        handler = _HANDLERS[type(ask.request)]
        try:
            _check_rate(context, ask.request)
            if inspect.iscoroutinefunction(handler):
                context.unanswered += 1
                task = asyncio.create_task(_answer_slowly(context, ask, handler))
                self.pending.add(task)
                task.add_done_callback(self.pending.discard)
            else:
                _check_rights(context, ask.request)
                context.link.send(Reply(ask.id, cast(AnyResult, handler(context, ask.request))))
        except Exception as failure:
            _refuse(context, ask, failure)


def _check_rate(context: RequestContext, request: object) -> None:
    if (
        context.unanswered >= _MOST_UNANSWERED
        or not context.requests.take()
        or (isinstance(request, _BROADCASTING) and not context.announcements.take())
    ):
        raise UserError("too many requests at once; slow down")


def _check_rights(context: RequestContext, request: object) -> None:
    if context.hall.stopping:
        raise UserError("the server is stopping")
    if context.link.dropped.done() and context.link.dropped.result().cause in ("kicked", "banned"):
        raise UserError("you have been sent away")
    if context.participant.admin:
        return
    if type(request) in FOR_ADMINS:
        raise UserError("only an admin can do that; it needs the admin code")
    if type(request) in UNLESS_LOCKED and context.hall.store.record.locked:
        raise UserError("an admin has locked the bots")


async def _answer_slowly(
    context: RequestContext,
    ask: Ask,
    handler: Callable[[RequestContext, Any], Awaitable[AnyResult]],
) -> None:
    try:
        async with context.turn:
            _check_rights(context, ask.request)
            context.link.send(Reply(ask.id, await handler(context, ask.request)))
        if isinstance(ask.request, _CHUNKS):  # a file goes as fast as the network lets it
            context.messages.give_back()
            context.requests.give_back()
    except Exception as failure:
        _refuse(context, ask, failure)
    finally:
        context.unanswered -= 1
        if context.participant.link is not context.link:
            context.limits.transfers.discard(context.link)


def _refuse(context: RequestContext, ask: Ask, failure: Exception) -> None:
    if isinstance(failure, UserError):
        context.link.send(Refusal(ask.id, plain_line(str(failure))))
    else:
        _log.error("A %s request failed", type(ask.request).__name__, exc_info=failure)
        context.link.send(Refusal(ask.id, "the server ran into an error, which its log describes"))
