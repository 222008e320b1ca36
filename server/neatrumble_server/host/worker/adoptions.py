"""Release 0.1.0 kept adopted bots among the shared ones. Each becomes a squad of one."""

from itertools import count

from neatrumble_server.host.records import (
    BotMetadata,
    Loaded,
    SquadRecord,
    StoredSquad,
    lineup_of,
)
from neatrumble_server.host.worker import squad_jobs
from neatrumble_server.host.worker.library_service import AutosaveData, LibraryService
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.limits import COLOURS, MAX_NAME
from neatrumble_shared.wire.text import name_key


def upgrade(service: LibraryService) -> None:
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
    squads = squad_jobs.resume(service)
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
        squad_jobs.autosave(
            service, AutosaveData.of(None, recruits), [squad.record for squad in squads]
        )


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
