"""Requests that found a squad, share its training, pass it on or end it."""

from collections.abc import Mapping
from itertools import count

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.groups import Groups
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.saver import Saver
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.records import BotMetadata, Owner, Recruits
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.worker import group_jobs
from neatrumble_server.host.worker.lineups import teach_bot
from neatrumble_server.library.names import STARTER
from neatrumble_shared.courses import CourseRewards
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.limits import MAX_NAME, MAX_TRAINERS, USUAL_SQUAD
from neatrumble_shared.wire.results import Done
from neatrumble_shared.wire.text import clean_name, name_key


async def found(
    ctx: RequestContext,
    request: requests.FoundSquad,
    game: Game,
    lobby: Lobby,
    groups: Groups,
    library: LibraryClient,
) -> Done:
    sender = ctx.sender
    name = clean_name(request.name) if request.name and request.name.strip() else None
    if request.flying and request.save:
        raise UserError("found a squad from a save or from your flying, not from both")
    shown = lobby.recording_of(sender).packed() if request.flying else None
    async with groups.lock:
        if name and game.squad_called(name):
            raise UserError(f"there is already a squad called {name}")
        groups.require_room(groups.new_squad(sender, "", {}), request.size or 1, [], ctx.author)
        if shown is None:
            source, rewards, recruits, resumed = await library.call(
                group_jobs.recruit, ctx.author, request.save or STARTER, request.size, game.seed()
            )
        else:
            bot = (await library.call(teach_bot, shown, None, game.seed())).bot
            source, rewards, resumed = "their flying", dict(bot.rewards), None
            recruits = [
                (clone_bot(bot, bot.name, game.seed()), BotMetadata())
                for _ in range(request.size or USUAL_SQUAD)
            ]
        if resumed is None:
            _number(recruits, name or sender.name, [*game.names(), *lobby.names()])
        usual = resumed or f"{sender.name[: MAX_NAME - 8].strip()}'s squad"
        squad = groups.new_squad(sender, name or usual, rewards)
        bots = "1 bot" if len(recruits) == 1 else f"{len(recruits)} bots"
        text = f"founded {squad.name}, with {bots} from {source}"
        await groups.replace(squad, [], recruits, ctx.author, text)
    ctx.announce("squad", text)
    return Done(squad.name)


def _number(recruits: Recruits, stem: str, taken: list[str]) -> None:
    used, stem = set(map(name_key, taken)), stem[: MAX_NAME - 3].strip()
    names = (name for n in count(1) if name_key(name := f"{stem}-{n}") not in used)
    for (bot, _), name in zip(recruits, names, strict=False):
        bot.name = name


async def adopt(
    ctx: RequestContext, request: requests.Adopt, game: Game, groups: Groups, saver: Saver
) -> Done:
    """What it has learned so far is first kept for those who taught it."""
    async with groups.lock:
        await saver.catch_up()
        live = game.find(request.bot)
        group = live.group
        group.require("own" if request.keep else "remove", ctx.author)
        if request.keep == (group.owner is not None):
            return Done()
        if request.keep:
            game.require_spare(live)
            ctx.spend("loads")
            to, text = groups.new_squad(ctx.sender, live.name, live.bot.rewards), "adopted"
            to.record.beacon, coming = group.record.beacon, (live.bot.copy(), replace(live.meta))
        else:
            to, text = game.shared, "gave back"
            coming = _with_sliders(live.bot, to.rewards), BotMetadata(live.meta.origin)
        text = f"{text} {live.name}"
        kept, _ = await groups.replace(group, [live], [coming], ctx.author, text, to=to)
        group.steps.rename(live.name, None)
        if not request.keep:
            live.history = History()  # its marks name the squad's sliders
            game.refit(live.seat, game.loadout())
        return ctx.announce("adopt", f"{text}{kept.words if kept.private else ''}")


def _with_sliders(bot: Bot, rewards: Mapping[str, float]) -> Bot:
    """A copy with no trace of its old sliders, under which its champions were filed."""
    champion, bot = bot.best_entry(), bot.copy()
    bot.archive, bot.draft, bot.teachers = (), None, {}
    bot.steer(rewards)
    if champion:
        bot.crown(champion._replace(rewards=bot.rewards, hours=0.0))
    bot.courses = tuple(replace(course, rewards=CourseRewards()) for course in bot.courses)
    return bot


async def disband(
    ctx: RequestContext, request: requests.Disband, game: Game, groups: Groups
) -> Done:
    async with groups.lock:
        squad = game.find_group(request.squad)
        squad.require("remove", ctx.author)
        kept = await groups.remove(squad.bots, ctx.author, "disbanded it")
    return ctx.announce("squad", f"disbanded the squad {squad.name}{kept.words}")


async def hand_over(
    ctx: RequestContext, request: requests.HandOver, game: Game, groups: Groups, store: ServerStore
) -> Done:
    async with groups.lock:
        squad, heir = game.find_group(request.squad), _person(store, request.person)
        if heir.id in store.bans:
            raise UserError(f"{heir.name} is banned; lift the ban first")
        if squad.is_owned_by(heir.id):
            return Done()
        text = f"handed the squad {squad.name} over to {heir.name}"
        kept = await groups.keep(squad, squad.bots, ctx.author, text)
        _end_invitation(squad, heir.id)
        squad.record.owner = heir
    ctx.announcer.game_changed()
    return ctx.announce("squad", f"{text}{kept.words}")


def invite(ctx: RequestContext, request: requests.Invite, game: Game, store: ServerStore) -> Done:
    text = invitation(ctx, game.find_group(request.squad), request.person, request.invited, store)
    ctx.announcer.game_changed()
    return ctx.announce("squad", text) if text else Done()


def invitation(
    ctx: RequestContext, squad: Group, person: str, invited: bool, store: ServerStore
) -> str:
    """Begin or end one. Return what was done, if anything."""
    trainers, key = squad.record.trainers, name_key(person)
    if not invited:
        leaving = next((trainer for trainer in trainers if name_key(trainer.name) == key), None)
        if leaving is None or leaving.id != ctx.sender.id:
            squad.require("own", ctx.author)
        if leaving is None:
            raise UserError(f"{clean_name(person)} does not train {squad.name}")
        _end_invitation(squad, leaving.id)
        text = f"ended {leaving.name}'s training of the squad {squad.name}"
    else:
        squad.require("own", ctx.author)
        if squad.trains((guest := _person(store, person)).id):
            return ""
        if len(trainers) >= MAX_TRAINERS:
            raise UserError(f"at most {MAX_TRAINERS} people can be invited to one squad")
        squad.record.trainers = [*trainers, guest]
        text = f"invited {guest.name} to train the squad {squad.name}"
    return text


def _person(store: ServerStore, name: str) -> Owner:
    if (use := store.names.last_use(name)) is None:
        raise unknown("person", name, store.names.recent())
    return Owner(use.person, use.name)


def _end_invitation(squad: Group, person: str) -> None:
    squad.record.trainers = [one for one in squad.record.trainers if one.id != person]
