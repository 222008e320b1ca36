"""Requests that open, enter, train in and close a cup.

One that waits for a worker checks the rules again afterwards, and then changes all at once.
"""

from msgspec.structs import replace

from neatrumble_server.host.background.cup_runner import CupRunner, environment_in
from neatrumble_server.host.background.scheduler import Scheduler
from neatrumble_server.host.cup_records import Cup, Order
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.handlers.squads import invitation
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.views.cups import cup_status
from neatrumble_server.host.worker import course_jobs, cup_jobs
from neatrumble_server.host.worker.lineups import make_bot, teach_bot
from neatrumble_server.modes.headless import HEADLESS_MODES
from neatrumble_server.training.cup_steps import Task
from neatrumble_shared import cups
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import check_map
from neatrumble_shared.maps import OPEN
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.util.spelling import known
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Clips, CupStatus, Done
from neatrumble_shared.wire.text import clean_name, name_key


def get_cup(ctx: RequestContext, _: requests.GetCup, competition: Competition) -> CupStatus:
    return cup_status(competition, ctx.author)


async def watch_entrant(
    ctx: RequestContext, request: requests.WatchEntrant, competition: Competition, runner: CupRunner
) -> Clips:
    entry = competition.find(request.name)
    if not (own := entry is competition.entry_of(ctx.sender.id)):
        ctx.require_admin()
    if training := competition.training.get(entry.group.id):
        squad = training[0]
    elif entry.save and entry.key() not in competition.squads:
        return Clips([])
    else:
        squad = await runner.squad(entry.key())
    return Clips(squad.clips[0 if own else 1 :])


async def open_cup(
    ctx: RequestContext,
    request: requests.OpenCup,
    competition: Competition,
    game: Game,
    library: LibraryClient,
    scheduler: Scheduler,
) -> Done:
    competition.require_none()
    if request.rival is not None and request != requests.OpenCup(rival=request.rival):
        raise UserError("a cup with a built-in rival has the usual start, mode, map and budget")
    check_map(map := request.map or OPEN)
    mode, seed = known("mode", request.mode, HEADLESS_MODES), game.seed()
    start, bot = await library.call(cup_jobs.start_of, request.start, seed)
    cup = Cup(0, start, mode, map, request.arena_hours, seed, rival=request.rival)
    squad = await scheduler.call_first(cup_jobs.shown, bot, Task(environment_in(cup)), seed)
    stored = await library.call(cup_jobs.stored, squad)
    competition.open(cup, request.minutes, squad, stored)
    ctx.announcer.roster_changed = True
    return ctx.announce("cup", f"opened cup {cup.number}: {cup.budget:g} arena-hours from {start}")


def close_cup(
    ctx: RequestContext, _: requests.CloseCup, competition: Competition, runner: CupRunner
) -> Done:
    return Done(runner.close(competition.while_open(), ctx.sender.name))


async def give_course(
    ctx: RequestContext,
    request: requests.GiveCourse,
    competition: Competition,
    library: LibraryClient,
) -> Done:
    course = (await library.call(course_jobs.load, request.course)).course
    competition.while_open().course = course
    competition.changed()
    return ctx.announce("cup", f"gave everybody in the cup the course {course.name}")


def enter_cup(ctx: RequestContext, request: requests.EnterCup, competition: Competition) -> Done:
    competition.enter(ctx.author, name := clean_name(request.name), ctx.sender.colour)
    return ctx.announce("cup", f"entered the cup with {name}")


def remove_entrant(
    ctx: RequestContext, request: requests.RemoveEntrant, competition: Competition
) -> Done:
    competition.remove(entry := competition.find(request.name))
    return ctx.announce("cup", f"took {entry.group.name} out of the cup")


def invite_to_cup(
    ctx: RequestContext, request: requests.InviteToCup, competition: Competition, store: ServerStore
) -> Done:
    entry, use = competition.own(ctx.author), store.names.last_use(request.person)
    if request.invited and use and competition.entry_of(use.person) not in (None, entry):
        raise UserError(f"{use.name} has another squad in the cup")
    text = invitation(ctx, Group(entry.group), request.person, request.invited, store)
    competition.changed()
    return ctx.announce("cup", f"{text} in the cup") if text else Done()


async def train_in_cup(
    ctx: RequestContext,
    request: requests.TrainInCup,
    competition: Competition,
    library: LibraryClient,
) -> Done:
    plan, course = request.plan, None
    competition.idle(ctx.author)
    if plan.course is not None and name_key(plan.course) == cups.TEACHERS_COURSE:
        if (course := competition.while_open().course) is None:
            raise UserError("the teacher has given no course")
    elif plan.course is not None:
        course = (await library.call(course_jobs.load, plan.course)).course
    if bool(course) == bool(plan.against):
        raise UserError("a step needs either somebody to fight, such as turret, or a course")
    entry = competition.idle(ctx.author)
    opponents = dict(competition.opponent(entry, typed) for typed in plan.against)
    keys = {name: key for name, key in opponents.items() if key}
    advice, withdrawn = (
        tuple(str(parse_rule(r)) for r in each) for each in (plan.advice, plan.withdrawn)
    )
    rewards, name = check_rewards(plan.rewards), course.name if course else None
    plan = cups.Plan(round(plan.arena_hours, 2), tuple(opponents), name, rewards, advice, withdrawn)
    competition.spend(entry, plan.arena_hours)
    entry.orders.append(Order(plan, ctx.sender.name, keys, course))
    competition.changed()
    return Done(f"{entry.group.name} trains {plan}")


async def begin_in_cup(
    ctx: RequestContext,
    request: requests.BeginInCup,
    competition: Competition,
    runner: CupRunner,
    lobby: Lobby,
    library: LibraryClient,
    scheduler: Scheduler,
) -> Done:
    entry, cup = competition.idle(ctx.author), competition.while_open()
    if cup.start != cups.BLANK:
        raise UserError(f"in this cup everybody begins from {cup.start}")
    if request.machine is None and request.example is None:
        shown = lobby.recording_of(ctx.sender).packed()
        bot = (await library.call(teach_bot, shown, None, entry.seed)).bot
        source = f"{ctx.sender.name}'s flying"
    else:
        wish = requests.AddBot(machine=request.machine, example=request.example)
        usual = replace(entry.group, rewards=DEFAULT_REWARDS)
        bot, _ = await library.call(make_bot, wish, usual, entry.seed)
        source = f"the state machine {name_key(request.example or 'of a file')}"
    steps, task = len(entry.steps), Task(environment_in(cup))
    squad = await scheduler.call_first(cup_jobs.shown, bot, task, entry.seed)
    step = await runner.tested(cup, entry, await runner.squad(entry.key()), squad)
    stored = await library.call(cup_jobs.stored, squad)
    if competition.idle(ctx.author) is not entry or len(entry.steps) != steps:
        raise UserError("somebody has trained the squad meanwhile, so nothing was done")
    competition.spend(entry, hours := cup.budget * cups.HEAD_START_SHARE)
    step.parent, step.plan, step.curve = 0, f"{hours:g} h to begin from {source}", [(hours, 0.0)]
    competition.add_step(entry, step, squad, stored)
    return Done(f"{entry.group.name} spent {step.plan}. {step.tested}")


def go_back(ctx: RequestContext, request: requests.GoBackInCup, competition: Competition) -> Done:
    entry = competition.idle(ctx.author)
    if request.step >= len(entry.steps):
        raise UserError(f"{entry.group.name} has only steps 0 to {len(entry.steps) - 1}")
    if entry.at:
        competition.squads.pop(entry.key(), None)
    entry.at = request.step
    competition.changed()
    return Done(f"{entry.group.name} is back at step {entry.at}; what was spent stays spent")
