"""One named server's autosaves: writing, thinning, resuming and rolling back."""

import logging
import secrets
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from neatrumble_server.bots.bot import Bot
from neatrumble_server.library import save_rows
from neatrumble_server.library.contents import pack
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.lease import WHOLE_LIBRARY, Lease
from neatrumble_server.library.library import Library
from neatrumble_server.library.models import ParentRow, SaveRow, StateRow
from neatrumble_server.library.names import AUTO, check_name, parse_reference
from neatrumble_server.library.provenance import Checkpoint, Provenance
from neatrumble_server.library.records import Save, SaveInfo
from neatrumble_server.library.save_rows import IS_PRESENT, Label
from neatrumble_server.library.thinning import Autosave, surplus
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.text import name_key

_log = logging.getLogger(__name__)


def provenance_of(library: Library, save: Save) -> dict[str, Provenance]:
    """By name, for bots that go on from a save."""
    info = save.info
    if not info.name.startswith(AUTO):
        return {
            bot.name: Provenance.from_origin(info.ref, Checkpoint.of(bot, info.ref))
            for bot in save.bots
        }
    with library.database.reading() as session:
        row = save_rows.find(session, info.ref)
        found, kept = msgspec.convert(row.provenance, dict[str, Provenance]), row.kept
    for bot in save.bots:
        if bot.name not in found:  # an autosave from schema 0001 has only its parents to go by
            sure = len(info.parents) == 1
            found[bot.name] = Provenance.from_origin(info.parents[0]) if sure else Provenance()
    if kept:
        for bot in save.bots:
            found[bot.name].checkpoint = Checkpoint.of(bot, info.ref)
    return found


class Autosaves:
    """Keep one of these for a whole run of a server: the run's last autosave outlasts the rest."""

    def __init__(self, library: Library, server: str, *, private: bool = False) -> None:
        self._library, self._database, self._private = library, library.database, private
        self.server = check_name(server, "a server's name")
        self._name, self._run = AUTO + self.server, secrets.token_hex(8)
        self._mine = SaveRow.key == name_key(self._name)
        self._rollback_key = (name_key(self.server), "rollback", "to")
        self._lease, self._claimed = Lease(self._database, name_key(self.server)), False
        self._presence = Lease(self._database, WHOLE_LIBRARY, shared=True)

    def claim(self) -> bool:
        """Reserve the server's name until `release` or this process ends. False if it is in use."""
        self._claimed = self._take_leases()
        if not self._claimed:
            self.release()
        return self._claimed

    def _take_leases(self) -> bool:
        if not self._presence.take():
            raise Unavailable(f"the library at {self._database} is being restored")
        return self._lease.take()

    def release(self) -> None:
        self._lease.close()
        self._presence.close()
        self._claimed = False

    def write(
        self,
        bots: Sequence[Bot],
        *,
        rewards: Mapping[str, float] | None = None,
        parents: Iterable[str] = (),
        provenance: Mapping[str, Provenance] | None = None,
        note: str = "",
        milestone: bool = False,
        kept_for: str | None = None,
    ) -> SaveInfo:
        """Add an autosave and thin the older ones.

        `parents` are the named saves that the bots were loaded from or last saved as. Mark a
        `milestone` when the bots are about to be replaced, and it lasts longer. One that is
        `kept_for` an owner, who may be "", is never thinned.
        """
        if self._claimed and not self._take_leases():
            # Saving matters more than the name: each run's last autosave is kept in any case.
            _log.warning("Another server is also autosaving as %s", self.server)
        packed, rewards = pack(bots), rewards or bots[0].rewards
        label = Label(self._name, self._library.clock(), rewards, owner=kept_for or "", note=note)
        with self._database.writing() as session:
            row = save_rows.add(session, label, packed, save_rows.known(session, parents))
            row.run, row.milestone, row.kept = self._run, milestone, kept_for is not None
            row.provenance, row.private = msgspec.to_builtins(provenance or {}), self._private
            self._thin(session)
            return save_rows.info_of(session, row)

    def _thin(self, session: Session) -> None:
        columns = select(SaveRow.version, SaveRow.created, SaveRow.run, SaveRow.milestone)
        found = session.execute(columns.where(self._mine, IS_PRESENT).order_by(SaveRow.version))
        unwanted = surplus([Autosave(*values) for values in found])
        if pending := session.get(StateRow, self._rollback_key):
            unwanted.discard(pending.turn)
        is_parent = exists().where(ParentRow.parent_id == SaveRow.id)
        query = select(SaveRow, is_parent).where(self._mine, SaveRow.version.in_(unwanted))
        for row, has_children in session.execute(query.where(~SaveRow.kept)).all():
            # A child has its own genomes, and needs its parent only as a place in the lineage.
            (save_rows.empty if has_children else save_rows.erase)(session, row)

    def has_unsaved_work(self, save: Save) -> bool:
        """Whether an autosave's bots would be missed if it were thinned."""
        provenance, has = provenance_of(self._library, save), self._library.has
        return any(provenance[bot.name].has_unsaved_work(bot, has) for bot in save.bots)

    def keep(self, ref: str) -> None:
        """Exempt an autosave from thinning."""
        with self._database.writing() as session:
            save_rows.find(session, ref).kept = True

    def count_kept(self, owner: str | None = None) -> int:
        query = select(func.count()).where(self._mine, SaveRow.kept)
        with self._database.reading() as session:
            owned = query if owner is None else query.where(SaveRow.owner == owner)
            return session.scalar(owned) or 0

    def history(self) -> list[SaveInfo]:
        """Newest first."""
        query = select(SaveRow).where(self._mine, IS_PRESENT).order_by(SaveRow.version.desc())
        with self._database.reading() as session:
            return save_rows.describe(session, session.scalars(query).all())

    def resume(self) -> Save | None:
        """The newest autosave that can be read, or None if the server has never run."""
        history = self.history()
        for info in history:
            try:
                return self._library.load(info.ref)
            except Unavailable:
                raise
            except UserError as fault:
                _log.warning("Passing over an autosave: %s", fault)
        if history:
            raise UserError(f"none of the autosaves of the server {self.server} can be read")
        return None

    def roll_back(self, version: int) -> SaveInfo:
        """Ask the server to go back: after its next autosave if it runs, else when it starts."""
        info = self._library.load(f"{self._name}@{version}").info
        if info.private:
            raise UserError(
                f"{info.ref} holds squads, which are not rolled back; "
                f"`library branch {info.ref}/BOT NAME` brings one of its bots back as a save"
            )
        server, kind, key = self._rollback_key
        with self._database.writing() as session:
            row = save_rows.find(session, info.ref)
            session.merge(StateRow(server=server, kind=kind, key=key, turn=version, value=b""))
            return save_rows.info_of(session, row)

    def pending_rollback(self) -> str | None:
        """The autosave that `roll_back` has asked for."""
        with self._database.reading() as session:
            pending = session.get(StateRow, self._rollback_key)
            return f"{self._name}@{pending.turn}" if pending else None

    def cancel_rollback(self, ref: str) -> None:
        with self._database.writing() as session:
            self._forget_rollback(session, ref)

    def _forget_rollback(self, session: Session, ref: str) -> None:
        """Unless another has been asked for meanwhile."""
        server, kind, _ = self._rollback_key
        mine = (StateRow.server == server) & (StateRow.kind == kind)
        session.execute(delete(StateRow).where(mine, StateRow.turn == parse_reference(ref).version))

    def take_rollback(self, ref: str) -> Save:
        """Make the bots of the pending rollback the newest autosave, and keep those given up."""
        target = self._library.load(ref)
        info, packed = target.info, pack(target.bots)
        provenance = provenance_of(self._library, target)
        given_up = self.resume() or target
        kept = given_up.info.ref != info.ref and self.has_unsaved_work(given_up)
        label = Label(self._name, self._library.clock(), info.rewards, note=f"rolled back to {ref}")
        with self._database.writing() as session:
            last = save_rows.find(session, given_up.info.ref)
            last.milestone, last.kept = True, last.kept or kept
            row = save_rows.add(session, label, packed, save_rows.known(session, info.parents))
            row.run, row.provenance = self._run, msgspec.to_builtins(provenance)
            self._forget_rollback(session, ref)
            return Save(save_rows.info_of(session, row), target.bots)
