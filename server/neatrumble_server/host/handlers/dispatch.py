"""Which handler takes each request, and who may make it."""

import asyncio
import inspect
import logging
from collections.abc import Iterable
from functools import partial
from typing import Any

from neatrumble_server.host.handlers import (
    admin,
    challenges,
    courses,
    grounds,
    loads,
    matching,
    presence,
    replays,
    saves,
    squads,
    teaching,
    teams,
    training,
)
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.net.transfer import Transfers
from neatrumble_server.host.records import ServerRecord
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests as asked
from neatrumble_shared.wire.messages import Ask, Refusal, Reply
from neatrumble_shared.wire.text import plain_line

_log = logging.getLogger(__name__)
Handler = partial[Any]

FOR_ANYONE = (
    *(presence.status, presence.say, presence.look, presence.inspect, presence.play),
    *(presence.set_colour, presence.be_hero, presence.elevate, presence.read_log),
    teams.choose_team,
    *(saves.save, saves.browse, saves.lineage, saves.list_members, saves.branch, saves.mix),
    *(saves.pull, saves.fetch, saves.upload, saves.push, training.list_examples),
    *(replays.list_replays, replays.pull_replay, replays.record_duel),
    presence.get_page,
    challenges.read_board,
    *(grounds.list_grounds, grounds.visit, grounds.pick_member),
    *(courses.list_courses, courses.get_course, courses.save_course),
)
UNLESS_LOCKED = (
    *(challenges.challenge, challenges.answer),
    *(training.steer, training.praise, training.place_beacon),
    *(training.add_bot, training.add_partner, training.remove, loads.load, loads.undo),
    matching.match_me,
    *(teaching.teach, teaching.rename, squads.found, squads.adopt, squads.invite, squads.disband),
    *(grounds.set_course, grounds.undo_course, grounds.steer_course, grounds.set_pace),
    grounds.judge_member,
)
FOR_ADMINS = (
    *(challenges.round_robin, challenges.call_off, challenges.clear_table),
    *(admin.kick, admin.unban, admin.list_bans, admin.lock, admin.set_pace, admin.set_practice),
    *(admin.set_mode, admin.set_map, admin.set_codes, admin.delete, loads.roll_back),
    admin.new_page_key,
    courses.delete_course,
)
# Each of these sends something to everybody, so they share a lower rate.
_BROADCASTING = (
    *(asked.Say, asked.Play, asked.SetColour, asked.BeHero, asked.Undo, asked.Praise),
    *(
        asked.Adopt,
        asked.PlaceBeacon,
        asked.AddPartner,
        asked.Remove,
        asked.ChooseTeam,
        asked.Invite,
    ),
    *(asked.VisitGround, asked.SetCourse, asked.UndoCourse, asked.JudgeMember),
)
_CHUNKS = (asked.Fetch, asked.Upload)
_MOST_UNANSWERED = 32


class Dispatcher:
    """Quick requests are answered at once. Slow ones are finished even if the asker leaves."""

    def __init__(self, record: ServerRecord, transfers: Transfers, parts: Iterable[object]) -> None:
        """Each handler is bound to those of the `parts` whose types its parameters have."""
        self._record, self._transfers, self.stopping = record, transfers, False
        self._handlers: dict[type, Handler] = {}
        by_type: dict[type, Any] = {type(part): part for part in (*parts, transfers)}
        for function in (*FOR_ANYONE, *UNLESS_LOCKED, *FOR_ADMINS):
            _, request, *uses = inspect.signature(function).parameters.values()
            given = {use.name: by_type[use.annotation] for use in uses}
            self._handlers[request.annotation] = partial(function, **given)
        self.pending: set[asyncio.Task[None]] = set()

    def take(self, ctx: RequestContext, ask: Ask) -> None:
        handler = self._handlers[type(ask.request)]
        try:
            _check_rate(ctx, ask.request)
            if inspect.iscoroutinefunction(handler):
                ctx.unanswered += 1
                task = asyncio.create_task(self._answer_slowly(ctx, ask, handler))
                self.pending.add(task)
                task.add_done_callback(self.pending.discard)
            else:
                self._check_rights(ctx, handler)
                ctx.link.send(Reply(ask.id, handler(ctx, ask.request)))
        except Exception as failure:
            _refuse(ctx, ask, failure)

    def _check_rights(self, ctx: RequestContext, handler: Handler) -> None:
        if self.stopping:
            raise UserError("the server is stopping")
        if ctx.link.dropped.done() and ctx.link.dropped.result().cause in ("kicked", "banned"):
            raise UserError("you have been sent away")
        if ctx.sender.admin:
            return
        if handler.func in FOR_ADMINS:
            raise UserError("only an admin can do that; it needs the admin code")
        if handler.func in UNLESS_LOCKED and self._record.locked:
            raise UserError("an admin has locked the bots")

    async def _answer_slowly(self, ctx: RequestContext, ask: Ask, handler: Handler) -> None:
        try:
            async with ctx.turn:
                self._check_rights(ctx, handler)
                ctx.link.send(Reply(ask.id, await handler(ctx, ask.request)))
            if isinstance(ask.request, _CHUNKS):  # a file goes as fast as the network lets it
                ctx.messages.give_back()
                ctx.requests.give_back()
        except Exception as failure:
            _refuse(ctx, ask, failure)
        finally:
            ctx.unanswered -= 1
            if ctx.sender.link is not ctx.link:
                self._transfers.discard(ctx.link)


def _check_rate(ctx: RequestContext, request: object) -> None:
    if (
        ctx.unanswered >= _MOST_UNANSWERED
        or not ctx.requests.take()
        or (isinstance(request, _BROADCASTING) and not ctx.announcements.take())
    ):
        raise UserError("too many requests at once; slow down")


def _refuse(ctx: RequestContext, ask: Ask, failure: Exception) -> None:
    if isinstance(failure, UserError):
        ctx.link.send(Refusal(ask.id, plain_line(str(failure))))
    else:
        _log.error("A %s request failed", type(ask.request).__name__, exc_info=failure)
        ctx.link.send(Refusal(ask.id, "the server ran into an error, which its log describes"))
