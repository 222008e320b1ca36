"""A lock on a server's name, which ends when its process does, however that happens."""

import hashlib
import sqlite3
from contextlib import suppress

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from neatrumble_server.library.database import Database, Unavailable


class Lease:
    def __init__(self, database: Database, key: str) -> None:
        self._database = database
        self._number = int.from_bytes(hashlib.sha256(key.encode()).digest()[:7])
        self._holder: sqlite3.Connection | Connection | None = None

    def take(self) -> bool:
        """False if someone else has it. Ask again now and then: PostgreSQL forgets on a restart."""
        return self._take_file() if self._database.is_sqlite else self._take_advisory_lock()

    def release(self) -> None:
        if self._holder is not None:
            self._holder.close()
            self._holder = None

    def _take_file(self) -> bool:
        if self._holder is None:
            path = f"{self._database}-{self._number:x}.lock"
            try:
                self._holder = sqlite3.connect(path, timeout=0, check_same_thread=False)
                self._holder.execute("PRAGMA journal_mode = MEMORY")
                self._holder.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                self.release()
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise Unavailable(f"cannot lock {path}: {error}") from None
        return self._holder is not None

    def _take_advisory_lock(self) -> bool:
        if isinstance(self._holder, Connection):
            with suppress(DBAPIError):
                self._holder.execute(select(1))
                return True
        self.release()
        with self._database.failing_plainly():
            holder = self._holder = self._database.engine.connect()
            holder.execution_options(isolation_level="AUTOCOMMIT")
            holder.detach()  # so that closing it ends the session, and the lock with it
            if not holder.scalar(select(func.pg_try_advisory_lock(self._number))):
                self.release()
        return self._holder is not None
