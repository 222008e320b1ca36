"""A cup's jobs. Those that take no `LibraryService` are for the scheduler's workers."""

from collections.abc import Sequence

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.stored import digest_of, genomes_of, store
from neatrumble_server.host.cup_records import Cup, Cups, Squad, StoredSquad
from neatrumble_server.host.records import Author, Owner
from neatrumble_server.host.worker import jobs
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.library import files
from neatrumble_server.library.journal import MAX_RECORD_BYTES
from neatrumble_server.library.names import MAX_NOTE, nearest_save_name
from neatrumble_server.replays.clips import film
from neatrumble_server.training.cup_steps import Task, taught
from neatrumble_server.training.duels import SHIPS_A_SIDE
from neatrumble_shared.cups import BLANK
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.requests import Save
from neatrumble_shared.wire.results import CupStep, CupWinner
from neatrumble_shared.wire.text import name_key

YARDSTICK = "hunter"
_ROOM_FOR_CLIPS = 2**17


def recall(service: LibraryService) -> Cups:
    journal = service.journal
    cup, steps = journal.recall_one("cup", "cup", Cup), journal.recall("cup-step", CupStep)
    for entry in cup.entries if cup else ():
        while step := steps.get(entry.key(len(entry.steps))):
            entry.steps.append(step)
    return Cups(cup, list(journal.recall("cup-winner", CupWinner).values()))


def start_of(service: LibraryService, ref: str, seed: int) -> tuple[str, Bot]:
    if name_key(ref) == BLANK:
        return BLANK, blank_bot(BLANK, *PRESETS["default"], seed)
    save = service.load(ref)
    return save.info.ref, save.bots[0]


def stored(_: LibraryService, squad: Squad) -> StoredSquad:
    bot, kept = squad.bot, store(squad.bot)
    genomes = list({genome.digest: genome.to_bytes() for genome in genomes_of(bot)}.values())
    label = ("cup", digest_of([kept]), "", 0.0, "", dict(bot.rewards), bot.rules_version)
    file = files.encode(files.SaveFile(*label, [], [kept], genomes))
    if len(file) > MAX_RECORD_BYTES - _ROOM_FOR_CLIPS:
        raise UserError(f"a bot of {len(file) / 1e6:.1f} MB is too large for a cup")
    clips = (
        squad.clips
        if sum(len(f) for c in squad.clips for f in c.frames) < 0.9 * _ROOM_FOR_CLIPS
        else []
    )
    return StoredSquad(file, clips)


def load(service: LibraryService, key: str) -> Squad:
    found: StoredSquad | None = service.journal.recall_one("cup-squad", key, StoredSquad)
    if found is None:
        raise UserError("that step is not stored yet; try again in a moment")
    return Squad(files.bots_in(files.decode(found.file))[0], found.clips)


def publish(service: LibraryService, name: str, bot: Bot, owner: Owner, note: str) -> str:
    author = Author(owner.name, owner.id, admin=True)  # no quota may hold up the close
    request = Save(nearest_save_name(name), note[:MAX_NOTE])
    return jobs.save(service, author, request, [bot], dict(bot.rewards), [], False).ref


def shown(bot: Bot, task: Task, seed: int) -> Squad:
    ranked = [[s.population.genomes[slot] for slot in s.ranking()] for s in bot.populations]
    members = [bot.brain(genomes) for genomes in zip(*ranked, strict=False)]
    sides: Sequence[tuple[Sequence[Pilot], Sequence[Pilot]]] = (
        (members[:: max(len(members) // SHIPS_A_SIDE, 1)], task.against or [YARDSTICK]),
        ([bot.champion], [YARDSTICK]),
    )
    return Squad(bot, [film(*pair, seed, task.environment) for pair in sides])


def lesson(bot: Bot, hours: float, task: Task) -> tuple[Squad, bool]:
    """Also return whether it has passed its course."""
    bot, passed = taught(bot, hours, task)
    return shown(bot, task, bot.births), passed
