"""Squads in the library: where their bots come from, and how they outlast a restart.

Their bots are autosaved in a series of their own, which no request can name.
"""

from itertools import count, cycle, islice
from typing import NamedTuple

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.records import (
    BotMetadata,
    ChallengeRecord,
    Loaded,
    Recruits,
    SquadRecord,
    StoredSquad,
    lineup_of,
)
from neatrumble_server.host.worker import jobs
from neatrumble_server.host.worker.library_service import Author, AutosaveData, LibraryService
from neatrumble_server.library.names import nearest_save_name
from neatrumble_server.training.duels import SHIPS_A_SIDE
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.limits import COLOURS, MAX_NAME, MAX_SQUAD, USUAL_SQUAD
from neatrumble_shared.wire.requests import Save
from neatrumble_shared.wire.text import name_key


class Intake(NamedTuple):
    ref: str
    rewards: dict[str, float]
    recruits: Recruits
    name: str | None  # of a squad's save that is resumed whole, whose bots keep their names


def recruit(
    service: LibraryService, author: Author, ref: str, size: int | None, seed: int
) -> Intake:
    save = service.load(ref, author)
    info, saved = save.info, len(save.bots)
    whole = info.private and size in (None, saved) and saved <= MAX_SQUAD
    bots = islice(cycle(save.bots), saved if whole else size or USUAL_SQUAD)
    recruits = [
        (bot if whole else clone_bot(bot, bot.name, seed + number), save.metadata_for(bot))
        for number, bot in enumerate(bots)
    ]
    for _, meta in recruits:
        meta.rest = 0.0  # only a level's shared bots are held back
    rewards = dict(save.bots[0].rewards) if saved < len(info.bots) else info.rewards
    return Intake(info.ref, rewards, recruits, info.name if whole else None)


def autosave(service: LibraryService, live: AutosaveData, records: list[SquadRecord]) -> None:
    """The records go first, since they know a bot by its former name too."""
    service.journal.remember("squads", {"squads": records})
    service.autosave(live, "")


def put_away(
    service: LibraryService, owner: Author, name: str, live: AutosaveData, note: str
) -> str | None:
    """Save a squad for its owner, unless it holds no work. Return the save's ref."""
    traced, has = live.provenance, service.library.has
    if not any(traced[bot.name].has_unsaved_work(bot, has) for bot in live.bots):
        return None
    parents = sorted({each.origin for each in traced.values() if each.origin})
    request = Save(nearest_save_name(name), note)
    return jobs.save(service, owner, request, live.bots, live.rewards, parents, True).ref


def begin(service: LibraryService, afresh: bool, seats: int) -> tuple[list[StoredSquad], list[str]]:
    """The squads that fly on, and remarks for the log about those that are put away."""
    flying, remarks = [], []
    for squad in (stored := _resume(service)):
        record, recruits = squad
        if not afresh and len(recruits) <= seats:
            flying.append(squad)
            seats -= len(recruits)
            continue
        why = "this is a new game" if afresh else "there are no seats for it"
        owner = Author(record.owner.name, record.owner.id, admin=True)
        data = AutosaveData.of(None, recruits, record.rewards)
        ref = put_away(service, owner, record.name, data, f"put away, as {why}")
        place = f"{owner.name} can resume it from {ref}" if ref else "it had no unsaved work"
        remarks.append(f"put away the squad {record.name}, as {why}; {place}")
    if len(flying) < len(stored):
        service.journal.remember("squads", {"squads": [squad.record for squad in flying]})
    return flying, remarks


def _resume(service: LibraryService) -> list[StoredSquad]:
    records: list[SquadRecord] = service.journal.recall("squads", list[SquadRecord]).get(
        "squads", []
    )
    last = service.squad_autosaves.resume() if records else None
    if last is None:
        return []
    save = service.traced(last)
    bots = {bot.name: (bot, save.metadata_for(bot)) for bot in save.bots}
    for name, former in (pair for record in records for pair in record.former_names.items()):
        if name not in bots and former in bots:
            bots[name] = bots.pop(former)
            bots[name][0].name = name
    squads = [StoredSquad(r, [bots[name] for name in r.bots if name in bots]) for r in records]
    for record, recruits in squads:
        record.rewards = DEFAULT_REWARDS | record.rewards
        for bot, _ in recruits:
            bot.steer(record.rewards)  # the record is stored more often than the bots
    return [squad for squad in squads if squad.recruits]


def upgrade_adoptions(service: LibraryService) -> None:
    """Release 0.1.0 kept adopted bots among the shared ones. Make each a squad of one."""
    for mode in dict.fromkeys(map(lineup_of, MODES)):
        setup = service.setup(mode)
        if not (setup and any(meta.owner for meta in setup.bots.values())):
            continue
        if last := service.autosaves[mode].resume():
            save = service.traced(last)
            _add_squads_of_one(service, save, setup.bots)
            setup.empty = not _keep_shared(service, mode, save, setup.bots)
        for meta in setup.bots.values():
            meta.owner = None
        service.journal.remember("setup", {mode: setup})


def _add_squads_of_one(
    service: LibraryService, save: Loaded, stored: dict[str, BotMetadata]
) -> None:
    squads = _resume(service)
    for bot in save.bots:
        was = stored.get(bot.name)
        if was is None or was.owner is None:
            continue
        if any((r.name, r.owner) == (bot.name, was.owner) for r, _ in squads):
            continue  # an upgrade that was cut short has made it
        taken = {name_key(record.name) for record, _ in squads}
        names = (bot.name if n == 1 else f"{bot.name[: MAX_NAME - 4]}-{n}" for n in count(1))
        member = bot.copy()
        name = member.name = next(name for name in names if name_key(name) not in taken)
        colour, rewards = len(squads) % COLOURS, dict(bot.rewards)
        record = SquadRecord(name, was.owner, colour, rewards, was.movers, bots=[name])
        squads.append(StoredSquad(record, [(member, BotMetadata(was.origin))]))
    if recruits := [recruit for squad in squads for recruit in squad.recruits]:
        autosave(service, AutosaveData.of(None, recruits), [squad.record for squad in squads])


def _keep_shared(
    service: LibraryService, mode: Mode, save: Loaded, stored: dict[str, BotMetadata]
) -> bool:
    """Autosave the bots that nobody had adopted. Return whether there are any."""
    adopted = {name for name, meta in stored.items() if meta.owner}
    if MODES[mode].has_hero:
        return True  # it needs its hero and its swarm, so the squads have copies
    shared = [(bot, save.metadata_for(bot)) for bot in save.bots if bot.name not in adopted]
    if shared:
        service.autosave(AutosaveData.of(mode, shared, save.info.rewards), "")
    return bool(shared)


def champions(service: LibraryService, ref: str) -> tuple[str, list[tuple[str, Pilot]]]:
    """A rival in a challenge. A private save may be one, since only its flying is seen."""
    info, bots = service.library.load(service.allowed(ref))
    name = info.ref if len(bots) == len(info.bots) else f"{info.ref}/{bots[0].name}"
    return name, [(bot.name, bot.champion) for bot in bots[:SHIPS_A_SIDE]]


def results(service: LibraryService) -> list[ChallengeRecord]:
    return list(service.journal.recall("result", ChallengeRecord).values())
