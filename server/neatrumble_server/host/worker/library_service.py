"""The library worker's state. It has the library open, and makes every call to it."""

import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, Self, TypeVar

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.rated_champions import RatedChampion, with_champions
from neatrumble_server.host.records import (
    Loaded,
    NameUse,
    PersonRecord,
    Recruits,
    ServerRecord,
    Setup,
    StoredState,
    lineup_of,
)
from neatrumble_server.host.settings import DEFAULT_NAME, Settings
from neatrumble_server.library.autosaves import Autosaves, provenance_of
from neatrumble_server.library.contents import UnsoundBot, pack
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.history import Change, History
from neatrumble_server.library.journal import Journal, LogEntry
from neatrumble_server.library.levels import starter_champions
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import AUTO, MATCH_ME, STARTER, parse_reference
from neatrumble_server.library.provenance import Provenance
from neatrumble_server.library.records import Save, SaveInfo
from neatrumble_server.library.thinning import HOUR
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.results import Entry
from neatrumble_shared.wire.text import name_key

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)

LOG_KEPT = 1000
_CLAIM_TRIES = 15  # a crashed server's processes may take a moment to go
_SPARE_NAMES = [f"{DEFAULT_NAME}-{number}" for number in range(2, 10)]


class Author(NamedTuple):
    name: str
    id: str
    admin: bool


class AutosaveData(NamedTuple):
    """What an autosave is made of."""

    mode: Mode | None  # None for the bots of squads, which outlast a change of mode
    bots: list[Bot]
    rewards: dict[str, float]
    provenance: dict[str, Provenance]

    @classmethod
    def of(
        cls, mode: Mode | None, bots: Recruits, rewards: Mapping[str, float] = DEFAULT_REWARDS
    ) -> Self:
        provenance = {bot.name: meta.provenance for bot, meta in bots}
        return cls(mode, [bot for bot, _ in bots], dict(rewards), provenance)


class LibraryService:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.library = Library(settings.db, patience=settings.database_patience)
        series = self._claim_name()
        self.name = series.server
        self.journal = Journal(self.library.database, self.name)
        self.history, self._thinned = History(self.library.database, self.name), 0.0
        self.autosaves = {
            mode: Autosaves(self.library, f"{self.name} {mode}") if info.has_hero else series
            for mode, info in MODES.items()
        }
        self.squad_autosaves = Autosaves(self.library, f"{self.name} squads", private=True)

    def close(self) -> None:
        self.autosaves["free"].release()
        self.library.close()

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
        """A server's autosaves are for its own players, and those of its squads for nobody."""
        name = parse_reference(ref).key
        own = [name_key(AUTO + series.server) for series in self.autosaves.values()]
        if name.startswith(AUTO) and name not in own:
            raise UserError("that is not one of this server's autosaves")
        return ref

    def private_saves(self, author: Author | None) -> set[str]:
        """Those that are open to somebody. One that the host imported has no owner but admins."""
        return self.library.private_saves([author.id, *[""] * author.admin]) if author else set()

    def opened(self, ref: str, author: Author | None = None) -> str:
        """For whatever shows a save's sliders or bots. Without an author, it shows everybody."""
        info = self.library.info(self.allowed(ref))
        if info.private and info.ref not in self.private_saves(author):
            who = "it is not yours" if author else "its owner can found a squad from it"
            raise UserError(f"{info.ref} is a squad's private save, and {who}")
        bot = parse_reference(ref).bot
        return f"{info.ref}/{bot}" if bot else info.ref

    def load(self, ref: str, author: Author | None = None) -> Loaded:
        return self.match_me(ref) or self.traced(self.library.load(self.opened(ref, author)))

    def match_me(self, ref: str) -> Loaded | None:
        """The level, if that is what is named. A save that had the name first keeps it."""
        if parse_reference(ref) != (MATCH_ME, None, None) or self.library.has(ref):
            return None
        level, earlier = self.traced(self.library.load(STARTER)), self.starter_champions()
        for bot in level.bots:
            bot.rated_champions = with_champions(bot.rated_champions, earlier)
            level.provenance[bot.name].matched = True
        return level

    def starter_champions(self) -> list[RatedChampion]:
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
            [Entry(entry.time, entry.who, entry.action, entry.detail) for entry in log],
        )

    def setup(self, mode: Mode) -> Setup | None:
        found: Setup | None = self.journal.recall("setup", Setup).get(lineup_of(mode))
        return found

    def series_names(self, mode: Mode) -> tuple[str, str]:
        """Of the autosaves of the shared bots, and of the squads."""
        return self.autosaves[mode].server, self.squad_autosaves.server

    def write(
        self,
        records: Mapping[str, Mapping[str, object]],
        changes: Sequence[Change],
        log: Sequence[Entry],
    ) -> None:
        """The log comes last, because only it would be doubled by trying again."""
        for kind, values in records.items():
            self.journal.remember(kind, values)
        if changes:
            self.history.record(changes)
            if abs((now := self.library.clock()) - self._thinned) > HOUR:
                self.history.thin(now)
                self._thinned = now
        if log:
            self.journal.record(LogEntry(e.time, e.who, e.action, e.text) for e in log)

    def autosave(self, live: AutosaveData, note: str, kept_for: str | None = None) -> SaveInfo:
        """An autosave with a note is a milestone, and lasts longer."""
        series = self.autosaves[live.mode] if live.mode else self.squad_autosaves

        def write(bots: list[Bot]) -> SaveInfo:
            return series.write(
                bots,
                rewards=live.rewards,
                parents=sorted({p.origin for p in live.provenance.values() if p.origin}),
                provenance=live.provenance,
                note=note,
                milestone=bool(note),
                kept_for=kept_for,
            )

        try:
            return write(live.bots)
        except UnsoundBot:
            if not (sound := [bot for bot in live.bots if self._is_sound(series, bot)]):
                raise
            return write(sound)

    def _is_sound(self, series: Autosaves, bot: Bot) -> bool:
        """One bad bot must not stop the saving of the others, nor lose its own last sound state."""
        try:
            pack([bot])
        except UnsoundBot as fault:
            _log.warning("%s. Autosaves leave it out; remove it, or load a save into it", fault)
            for newest in series.history()[:1]:
                if bot.name in (saved.name for saved in newest.bots):
                    series.keep(newest.ref)
            return False
        return True

    def set_aside(
        self, live: AutosaveData, leaving: Collection[str], author: Author, note: str
    ) -> SaveInfo:
        """Autosave before some bots are replaced. If they hold work, it is kept for good."""
        has_work = any(
            live.provenance[bot.name].has_unsaved_work(bot, self.library.has)
            for bot in live.bots
            if bot.name in leaving
        )
        if not has_work:
            return self.autosave(live, note)
        assert live.mode is not None
        self.require_room(live.mode, author)
        return self.autosave(live, note, author.id)

    def require_room(self, mode: Mode, author: Author | None = None) -> None:
        """Work is never dropped to make room, so at a limit the replacement is refused."""
        series, settings = self.autosaves[mode], self.settings
        refusal = "the bots were not replaced: they have unsaved work, and"
        if series.count_kept() >= settings.kept_autosaves:
            raise UserError(
                f"{refusal} the server already keeps {settings.kept_autosaves} autosaves of "
                "replaced bots; an admin can delete some, or raise the setting kept_autosaves"
            )
        most = settings.quotas.replacements
        if author and not author.admin and series.count_kept(author.id) >= most:
            raise UserError(
                f"{refusal} {most} autosaves of bots that you replaced are kept already; "
                "ask an admin to delete some"
            )

    def pending_rollback(self, mode: Mode) -> str | None:
        return self.autosaves[mode].pending_rollback()

    def take_rollback(self, mode: Mode, ref: str, seats: int) -> Loaded | str:
        """Carry out `library rollback`, or else cancel it and say why."""
        series = self.autosaves[mode]
        try:
            if (needed := len(self.library.info(ref).bots)) > seats:
                raise UserError(f"it has {needed} bots, and there are seats for {seats}")
            return self.traced(series.take_rollback(ref))
        except Unavailable:
            raise
        except UserError as fault:
            series.cancel_rollback(ref)
            return f"did not roll back to {ref}: {fault}"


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
