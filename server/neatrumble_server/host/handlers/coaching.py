"""Requests that advise, praise, choose and test the bots."""

from neatrumble_server.host.background.ballots import Ballots
from neatrumble_server.host.background.scheduler import Scheduler
from neatrumble_server.host.game.coaching import Coaching
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker import challenge_jobs
from neatrumble_server.training.comparison import Team, compare
from neatrumble_server.training.environments import environment_of
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done, Tested


def advise(ctx: RequestContext, request: requests.Advise, game: Game, coaching: Coaching) -> Done:
    rule, (group, target) = parse_rule(request.text), game.target(request.bot, request.squad)
    group.require("train", ctx.author, *([target] if target else group.bots))
    pinned = None if request.withdraw else request.pinned
    step = coaching.advise(group, target, ctx.author, rule, pinned)
    whom = target.name if target else group.name or "the bots"
    verb = {None: "withdrew the advice to", False: "advised", True: "pinned advice for"}[pinned]
    text = f'{verb} {whom}: "{rule}"'
    ctx.announcer.mark(ctx.sender.name, text, group.touched_by(step), private=True)
    ctx.announcer.group_changed(group)
    return ctx.tell(group, "advice", text)


def praise(ctx: RequestContext, request: requests.Praise, game: Game, coaching: Coaching) -> Done:
    live = game.find(request.bot)
    live.group.require("train", ctx.author, live)
    if live.at_ground:
        raise UserError(f"{live.name} is at its training ground; praise it when it is back")
    species = live.flying(game.match)
    liking, moved = coaching.judge(live, ctx.author, good=request.good)
    text = f"{'praised' if request.good else 'scolded'} {live.name}"
    if liking:
        text += f". {live.group.name or live.name} leans to {liking.words}"
    elif species:
        text += f", whose {species} {'breeds' if request.good else 'makes way'}"
    if moved:
        ctx.announcer.group_changed(live.group)
    if learned := moved and liking is not None:
        ctx.announcer.mark(ctx.sender.name, text, [live], private=True)
    return ctx.tell(live.group, "praise", text, logged=learned)


def vote(ctx: RequestContext, request: requests.Vote, ballots: Ballots) -> Done:
    return Done(f"voted for the {ballots.vote(ctx.author, request.species)}s")


async def fight_for_a_test(
    ctx: RequestContext,
    request: requests.TestFight,
    game: Game,
    library: LibraryClient,
    scheduler: Scheduler,
) -> Tested:
    if squad := game.squad_called(request.rival):
        rival = Team(squad.name, [live.bot.champion for live in squad.bots])
    else:
        name, pilots = await library.call(challenge_jobs.champions, request.rival, ctx.author)
        rival = Team(name, [pilot for _, pilot in pilots])
    group, target = game.target(request.bot, request.squad)
    group.require("train", ctx.author)
    if not (bots := [target] if target else group.bots):
        raise UserError("there are no bots to test")
    now = Team(target.name if target else group.name or "The bots", [b.bot.champion for b in bots])
    before, environment = None, environment_of(game.match, bots[0].seat)
    if group.steps and group.steps[-1] is (step := group.changed_by) and step:
        earlier = [group.before[live.name] for live in bots if live.name in group.before]
        if earlier and not set(bots).isdisjoint(group.touched_by(step)):
            before = Team(step.deed, earlier)
    return await scheduler.call_first(compare, now, before, rival, game.seed(), environment)
