"""One named server's autosaves: writing, thinning, resuming and rolling back."""

import logging
import secrets
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from neatrumble_server.bots.bot import Bot
from neatrumble_server.library import save_rows
from neatrumble_server.library.contents import pack
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.lease import Lease
from neatrumble_server.library.library import Library
from neatrumble_server.library.models import ParentRow, SaveRow, StateRow
from neatrumble_server.library.names import AUTO, check_name
from neatrumble_server.library.records import Save, SaveInfo
from neatrumble_server.library.save_rows import IS_PRESENT, Label
from neatrumble_server.library.thinning import Autosave, surplus
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.text import name_key

_log = logging.getLogger(__name__)


class Autosaves:
    """Keep one of these for a whole run of a server: the run's last autosave outlasts the rest."""

    def __init__(self, library: Library, server: str) -> None:
        self._library, self._database = library, library.database
        self.server = check_name(server, "a server's name")
        self._name, self._run = AUTO + self.server, secrets.token_hex(8)
        self._mine = SaveRow.key == name_key(self._name)
        self._rollback_key = (name_key(self.server), "rollback", "to")
        self._lease, self._claimed = Lease(self._database, name_key(self.server)), False

    def claim(self) -> bool:
        """Reserve the server's name until `release` or this process ends. False if it is in use."""
        self._claimed = self._lease.take()
        return self._claimed

    def release(self) -> None:
        self._lease.release()
        self._claimed = False

    def write(
        self,
        bots: Sequence[Bot],
        *,
        rewards: Mapping[str, float] | None = None,
        parents: Iterable[str] = (),
        note: str = "",
        milestone: bool = False,
    ) -> SaveInfo:
        """Add an autosave and thin the older ones.

        `parents` are the saves that the bots were loaded from or last saved as, not the previous
        autosave. Mark a `milestone` when the bots are about to be replaced, and it is kept longer.
        """
        if self._claimed and not self._lease.take():
            # Saving matters more than the name: each run's last autosave is kept in any case.
            _log.warning("Another server is also autosaving as %s", self.server)
        packed = pack(bots)
        label = Label(self._name, self._library.clock(), rewards or bots[0].rewards, note=note)
        with self._database.writing() as session:
            row = save_rows.add(session, label, packed, save_rows.known(session, parents))
            row.run, row.milestone = self._run, milestone
            self._thin(session)
            return save_rows.info_of(session, row)

    def _thin(self, session: Session) -> None:
        columns = select(SaveRow.version, SaveRow.created, SaveRow.run, SaveRow.milestone)
        found = session.execute(columns.where(self._mine, IS_PRESENT).order_by(SaveRow.version))
        unwanted = surplus([Autosave(*values) for values in found])
        if pending := session.get(StateRow, self._rollback_key):
            unwanted.discard(pending.turn)
        childless = ~exists().where(ParentRow.parent_id == SaveRow.id)
        query = select(SaveRow).where(self._mine, SaveRow.version.in_(unwanted), childless)
        for row in session.scalars(query).all():
            save_rows.erase(session, row)

    def history(self) -> list[SaveInfo]:
        """Newest first."""
        query = select(SaveRow).where(self._mine, IS_PRESENT).order_by(SaveRow.version.desc())
        with self._database.reading() as session:
            return save_rows.describe(session, session.scalars(query).all())

    def resume(self) -> Save | None:
        """What a starting server goes on from, or None if it has never run."""
        if rolled_back := self.take_rollback():
            return rolled_back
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
        ref = self._library.load(f"{self._name}@{version}").info.ref
        server, kind, key = self._rollback_key
        with self._database.writing() as session:
            row = save_rows.find(session, ref)
            session.merge(StateRow(server=server, kind=kind, key=key, turn=version, value=b""))
            return save_rows.info_of(session, row)

    def take_rollback(self) -> Save | None:
        """If a rollback was asked for, make its bots the newest autosave and return them."""
        with self._database.reading() as session:
            pending = session.get(StateRow, self._rollback_key)
            row = pending and save_rows.look_up(session, f"{self._name}@{pending.turn}")
            if not row or row.deleted:
                return None
            ref, version = save_rows.ref_of(row), row.version
        info, bots = self._library.load(ref)
        packed = pack(bots)
        label = Label(self._name, self._library.clock(), info.rewards, note=f"rolled back to {ref}")
        with self._database.writing() as session:
            save_rows.find(session, self._name).milestone = True
            row = save_rows.add(session, label, packed, save_rows.known(session, info.parents))
            row.run = self._run
            if (pending := session.get(StateRow, self._rollback_key)) and pending.turn == version:
                session.delete(pending)
            return Save(save_rows.info_of(session, row), bots)
