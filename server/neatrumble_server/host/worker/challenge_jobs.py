"""What challenges need of the library."""

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.host.records import Author, ChallengeRecord
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.training.duels import SHIPS_A_SIDE
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire.text import name_key


def champions(
    service: LibraryService, ref: str, author: Author
) -> tuple[str, list[tuple[str, Pilot]]]:
    """A rival in a challenge. A private save may be one, since only its flying is seen."""
    if (pilot := name_key(ref)) in SCRIPTED_PILOTS and not service.library.has(ref):
        return pilot, [(pilot, pilot)]
    info, bots = service.library.load(service.allowed(ref, author))
    name = info.ref if len(bots) == len(info.bots) else f"{info.ref}/{bots[0].name}"
    return name, [(bot.name, bot.champion) for bot in bots[:SHIPS_A_SIDE]]


def results(service: LibraryService) -> list[ChallengeRecord]:
    return list(service.journal.recall("result", ChallengeRecord).values())
