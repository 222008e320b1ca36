"""The clerk's office: a process that has the library open, and makes every call to it."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from neatrumble_server.bots.bot import Bot
from neatrumble_server.host.records import House, Known, Memory, Setup
from neatrumble_server.host.settings import DEFAULT_NAME, Settings
from neatrumble_server.library.autosaves import Autosaves
from neatrumble_server.library.journal import Journal, LogEntry
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import AUTO, parse_reference
from neatrumble_server.library.records import Save
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.results import Entry, Mode
from neatrumble_shared.wire.text import name_key

_Result = TypeVar("_Result")
LOG_KEPT = 1000
_CLAIM_TRIES = 15  # a crashed server's processes may take a moment to go
_SPARE_NAMES = [f"{DEFAULT_NAME}-{number}" for number in range(2, 10)]


class Autosaved(NamedTuple):
    ref: str
    rollback: Save | None  # what `library rollback` has asked for meanwhile


class Office:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.library = Library(settings.db, patience=settings.database_patience)
        series = self._claim_name()
        self.name = series.server
        self.journal = Journal(self.library.database, self.name)
        self.autosaves: dict[Mode, Autosaves] = {
            "free": series,
            "hero": Autosaves(self.library, f"{self.name} hero"),
        }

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

    def allowed(self, ref: str) -> str:
        """Named saves are everybody's, but a server's autosaves are for its own players."""
        name = parse_reference(ref).key
        own = [name_key(AUTO + series.server) for series in self.autosaves.values()]
        if name.startswith(AUTO) and name not in own:
            raise UserError("that is not one of this server's autosaves")
        return ref

    def recall(self) -> tuple[str, Memory]:
        log = self.journal.entries(limit=LOG_KEPT)
        return self.name, Memory(
            self.journal.recall("house", House).get("house", House()),
            self.journal.recall("person", Known),
            self.journal.recall("ban", str),
            [Entry(entry.time, entry.who, entry.action, entry.detail) for entry in log],
        )

    def setup(self, mode: Mode) -> Setup | None:
        found: Setup | None = self.journal.recall("setup", Setup).get(mode)
        return found

    def write(self, records: Mapping[str, Mapping[str, object]], log: Sequence[Entry]) -> None:
        """The log comes last, because only it would be doubled by trying again."""
        for kind, values in records.items():
            self.journal.remember(kind, values)
        if log:
            self.journal.record(LogEntry(e.time, e.who, e.action, e.text) for e in log)

    def autosave(
        self, mode: Mode, bots: list[Bot], rewards: dict[str, float], parents: list[str], note: str
    ) -> Autosaved:
        """An autosave with a note is a milestone, and is kept longer."""
        series = self.autosaves[mode]
        info = series.write(bots, rewards=rewards, parents=parents, note=note, milestone=bool(note))
        return Autosaved(info.ref, None if note else series.take_rollback())


_office: Office | None = None


def attend(settings: Settings, errand: Callable[..., _Result], *arguments: object) -> _Result:
    """Run an errand. A process that replaces a dead one opens the library afresh."""
    global _office
    _office = _office or Office(settings)
    return errand(_office, *arguments)
