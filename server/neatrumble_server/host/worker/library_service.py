"""The library worker's state. It has the library open, and makes every call to it."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from neatrumble_server.bots.hall_of_fame import Rated, with_entries
from neatrumble_server.host.records import (
    Author,
    Loaded,
    NameUse,
    PersonRecord,
    ServerRecord,
    StoredState,
)
from neatrumble_server.host.settings import DEFAULT_NAME, Settings
from neatrumble_server.library.autosaves import Autosaves, provenance_of
from neatrumble_server.library.history import Change, History
from neatrumble_server.library.journal import Journal, LogEntry
from neatrumble_server.library.levels import starter_champions
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import AUTO, MATCH_ME, STARTER, parse_reference
from neatrumble_server.library.owners import all_owners
from neatrumble_server.library.records import Save
from neatrumble_server.library.thinning import HOUR
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire.results import Entry
from neatrumble_shared.wire.text import name_key

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)

LOG_KEPT = 1000
_CLAIM_TRIES = 15  # a crashed server's processes may take a moment to go
_SPARE_NAMES = [f"{DEFAULT_NAME}-{number}" for number in range(2, 10)]


class LibraryService:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.library = Library(settings.db, patience=settings.database_patience)
        main = self._claim_name()
        self.name, self.renew_claim = main.server, main.renew_claim
        self.journal = Journal(self.library.database, self.name)
        self.history, self._thinned = History(self.library.database, self.name), 0.0
        self._series = {"free": main}

    def close(self) -> None:
        self._series["free"].release()
        self.library.close()

    def series(self, group: str) -> Autosaves:
        """A group's autosaves, by its id."""
        if group not in self._series:
            self._series[group] = Autosaves(self.library, f"{self.name}:{group}")
        return self._series[group]

    def series_name(self, group: str) -> str:
        return self.series(group).series

    def end_series(self, group: str) -> None:
        self.series(group).end()
        del self._series[group]

    def _claim_name(self) -> Autosaves:
        wanted = self.settings.name
        for name in [wanted.strip()] if wanted else [DEFAULT_NAME, *_SPARE_NAMES]:
            series = Autosaves(self.library, name)
            for _ in range(_CLAIM_TRIES):
                if series.claim():
                    return series
                time.sleep(0.1)
        raise UserError(
            f"a server named {wanted or DEFAULT_NAME} is already running on this library; "
            "stop it, or give this one another --name"
        )

    def allowed(self, ref: str, author: Author | None = None) -> str:
        """For whatever shows only a save's name or its flying, as any named save may be."""
        name = parse_reference(ref).key
        if name.startswith(AUTO):
            own = name.split(":")[1] == name_key(self.name) and self.library.has(name)
            if not (own and self.opens(name, author)):
                raise UserError("that is not one of this server's autosaves that you can open")
        return ref

    def private_saves(self, author: Author | None) -> set[str]:
        """Those that are open to somebody. One that the host imported has no owner but admins."""
        return self.library.private_saves([author.id, *[""] * author.admin]) if author else set()

    def opens(self, ref: str, author: Author | None) -> bool:
        """Whether a save is there, and somebody may have its bots. None stands for everybody."""
        if not self.library.has(ref):
            return False
        info = self.library.info(ref)
        if info.private and info.name.startswith(AUTO):
            return (
                author is not None
                and Autosaves(self.library, info.name.removeprefix(AUTO)).owner() == author.id
            )
        return not info.private or info.ref in self.private_saves(author)

    def require_open(self, ref: str, author: Author | None) -> str:
        """Return the ref with its version, which nobody can change in the meantime."""
        info, bot = self.library.info(ref), parse_reference(ref).bot
        if not self.opens(info.ref, author):
            who = "it is not yours" if author else "its owner can found a squad from it"
            raise UserError(f"{info.ref} is a squad's private save, and {who}")
        return f"{info.ref}/{bot}" if bot else info.ref

    def opened(self, ref: str, author: Author | None = None) -> str:
        """For whatever shows a save's sliders or bots."""
        return self.require_open(self.allowed(ref, author), author)

    def load(self, ref: str, author: Author | None = None) -> Loaded:
        return self.match_me(ref) or self.traced(self.library.load(self.opened(ref, author)))

    def match_me(self, ref: str) -> Loaded | None:
        """The level, if that is what is named. A save that had the name first keeps it."""
        if parse_reference(ref) != (MATCH_ME, None, None) or self.library.has(ref):
            return None
        level, earlier = self.traced(self.library.load(STARTER)), self.starter_champions()
        for bot in level.bots:
            bot.hall_of_fame = with_entries(bot.hall_of_fame, earlier)
            level.provenance[bot.name].matched = True
        return level

    def starter_champions(self) -> list[Rated]:
        return starter_champions(self.library)

    def traced(self, save: Save) -> Loaded:
        # A save may be older than a reward term, and the shared sliders need them all.
        info = replace(save.info, rewards=DEFAULT_REWARDS | save.info.rewards)
        return Loaded(info, save.bots, provenance_of(self.library, save))

    def recall(self) -> StoredState:
        log = self.journal.entries(limit=LOG_KEPT)
        return StoredState(
            self.name,
            self.journal.recall("house", ServerRecord).get("house", ServerRecord()),
            self.journal.recall("person", PersonRecord),
            list(self.journal.recall("name", NameUse).values()),
            self.journal.recall("ban", str),
            all_owners(self.library.database),
            [Entry(entry.time, entry.who, entry.action, entry.detail) for entry in log],
        )

    def write(
        self,
        records: Mapping[str, Mapping[str, object]],
        changes: Sequence[Change],
        log: Sequence[Entry],
    ) -> None:
        for kind, values in records.items():
            self.journal.remember(kind, values)
        if changes:
            self.history.record(changes)
            if abs((now := self.library.clock()) - self._thinned) > HOUR:
                self.history.thin(now)
                self._thinned = now
        if log:
            self.journal.record(LogEntry(e.time, e.who, e.action, e.text) for e in log)


_service: LibraryService | None = None


def run_job(settings: Settings, job: Callable[..., _Result], *arguments: object) -> _Result:
    """Run a job. A process that replaces a dead one opens the library afresh."""
    global _service
    _service = _service or LibraryService(settings)
    return job(_service, *arguments)


def leave() -> None:
    """Closing its last connection makes SQLite fold the write-ahead log into the library's file."""
    global _service
    if _service is not None:
        _service.close()
        _service = None
