"""Squads in the library: where their bots come from, and how they outlast a restart.

Their bots are autosaved in a series of their own, which no request can name.
"""

from itertools import cycle, islice
from typing import NamedTuple

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.records import (
    Recruits,
    SquadRecord,
    StoredSquad,
)
from neatrumble_server.host.worker import jobs
from neatrumble_server.host.worker.library_service import Author, AutosaveData, LibraryService
from neatrumble_server.library.names import nearest_save_name
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire.limits import MAX_SQUAD, USUAL_SQUAD
from neatrumble_shared.wire.requests import Save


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
    for squad in (stored := resume(service)):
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


def resume(service: LibraryService) -> list[StoredSquad]:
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
