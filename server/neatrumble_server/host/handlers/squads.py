"""Requests that found a squad, share its training or end it."""

from itertools import count

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.squads import Squads
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.records import BotMetadata, Owner, Recruits
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.worker import squad_jobs
from neatrumble_server.host.worker.lineups import teach_bot
from neatrumble_server.library.names import STARTER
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
    squads: Squads,
    library: LibraryClient,
    lineups: LineupStore,
) -> Done:
    sender = ctx.sender
    name = clean_name(request.name) if request.name and request.name.strip() else None
    if request.flying and request.save:
        raise UserError("found a squad from a save or from your flying, not from both")
    shown = lobby.recording_of(sender).packed() if request.flying else None
    async with lineups.lock:
        if name and not squads.is_free(name):
            raise UserError(f"there is already a squad called {name}")
        squads.require_quota(sender, request.size or 1)
        ctx.spend("loads")
        if shown is None:
            save, seed = request.save or STARTER, game.seed()
            source, rewards, recruits, resumed = await library.call(
                squad_jobs.recruit, ctx.author, save, request.size, seed
            )
        else:
            bot = (await library.call(teach_bot, shown, None, game.seed())).bot
            source, rewards, resumed = "their flying", dict(bot.rewards), None
            recruits = [
                (clone_bot(bot, bot.name, game.seed()), BotMetadata())
                for _ in range(request.size or USUAL_SQUAD)
            ]
        squads.require_quota(sender, len(recruits))
        if not resumed:
            _number(recruits, name or sender.name, [*game.names(), *lobby.names()])
        usual = resumed or f"{sender.name[: MAX_NAME - 8].strip()}'s squad"
        squad = await squads.install(squads.new_record(sender, name or usual, rewards), recruits)
        bots = f"{len(recruits)} bot{'s' * (len(recruits) != 1)}"
        text = f"founded {squad.name}, with {bots} from {source}"
        ctx.announce("squad", text, bots=squad.bots)
        await squads.store()
    return Done(squad.name)


def _number(recruits: Recruits, stem: str, taken: list[str]) -> None:
    used, stem = set(map(name_key, taken)), stem[: MAX_NAME - 3].strip()
    names = (name for n in count(1) if name_key(name := f"{stem}-{n}") not in used)
    for (bot, _), name in zip(recruits, names, strict=False):
        bot.name = name


async def adopt(
    ctx: RequestContext, request: requests.Adopt, game: Game, squads: Squads, lineups: LineupStore
) -> Done:
    sender = ctx.sender
    async with lineups.lock:
        live = game.find(request.bot)
        if live.squad and (request.keep or not sender.admin):
            live.squad.require_owner(sender.id)
        if request.keep == (live.squad is not None):
            return Done()
        ref = None
        if live.squad is None:
            game.require_spare(live)
            squads.require_quota(sender, 1)
            ctx.spend("loads")
            # What everybody has taught it so far stays everybody's.
            await lineups.set_aside([live], ctx.author, f"adopted {live.name}")
            squads.adopt(sender, live)
        else:
            ref = await lineups.put_away(live.squad, ctx.author, f"gave back {live.name}")
            squads.give_back(live)
        verb = "adopted" if request.keep else "gave back"
        done = ctx.announce("adopt", f"{verb} {live.name}{saved_as(ref)}")
        await squads.store()
    return done


async def disband(
    ctx: RequestContext, request: requests.Disband, game: Game, squads: Squads, lineups: LineupStore
) -> Done:
    async with lineups.lock:
        squad = game.find_squad(request.squad)
        if not ctx.sender.admin:
            squad.require_owner(ctx.sender.id)
        ref = await lineups.put_away(squad, ctx.author, "disbanded it")
        for live in list(squad.bots):
            squads.dismiss(live)
    return ctx.announce("squad", f"disbanded the squad {squad.name}{saved_as(ref)}")


def saved_as(ref: str | None) -> str:
    return f"; the squad as it was is saved as {ref}" if ref else ""


def invite(ctx: RequestContext, request: requests.Invite, game: Game, store: ServerStore) -> Done:
    squad = game.find_squad(request.squad)
    trainers, key = squad.record.trainers, name_key(request.person)
    if not request.invited:
        leaving = next((trainer for trainer in trainers if name_key(trainer.name) == key), None)
        if leaving is None or leaving.id != ctx.sender.id:
            squad.require_owner(ctx.sender.id)
        if leaving is None:
            raise UserError(f"{clean_name(request.person)} does not train {squad.name}")
        trainers.remove(leaving)
        text = f"ended {leaving.name}'s training of the squad {squad.name}"
    else:
        squad.require_owner(ctx.sender.id)
        if (use := store.names.last_use(request.person)) is None:
            raise unknown("person", request.person, store.names.recent())
        if squad.trains(use.person):
            return Done()
        if len(trainers) >= MAX_TRAINERS:
            raise UserError(f"at most {MAX_TRAINERS} people can be invited to one squad")
        trainers.append(Owner(use.person, use.name))
        text = f"invited {use.name} to train the squad {squad.name}"
    ctx.announcer.roster_changed = True
    ctx.announcer.squad_changed()
    return ctx.announce("squad", text)
