"""Two running servers must not write one series of autosaves, so each claims its name.

The claim is a lock that the system lets go of when the process ends, however it ends.
"""

import hashlib
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from neatrumble_server.library.database import Database, Unavailable
from neatrumble_server.library.names import key_of

Claim = sqlite3.Connection | Connection
# A crashed server's process may take a moment to go.
_WAIT_MILLISECONDS = 1500


def claim(database: Database, server: str) -> Claim | None:
    """Return what must be kept open to hold the name, or None if another server holds it."""
    digest = hashlib.sha256(key_of(server).encode()).digest()[:8]
    if database.is_sqlite:
        return _lock_file(Path(f"{database}-server-{digest.hex()}.lock"))
    try:
        connection = database.engine.connect()
        connection.exec_driver_sql(f"SET lock_timeout = {_WAIT_MILLISECONDS}")
        # Should this machine vanish, the database notices within half a minute.
        connection.exec_driver_sql("SET tcp_keepalives_idle = 10")
        connection.exec_driver_sql("SET tcp_keepalives_interval = 2")
    except DBAPIError as error:
        raise Unavailable(f"the library at {database} cannot be reached") from error
    try:
        connection.execute(select(func.pg_advisory_lock(int.from_bytes(digest) >> 1)))
        connection.commit()
    except DBAPIError:
        connection.invalidate()
        return None
    return connection


def _lock_file(path: Path) -> sqlite3.Connection | None:
    """SQLite's own locking works alike on every system."""
    try:
        connection = sqlite3.connect(path, _WAIT_MILLISECONDS / 1000, isolation_level=None)
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return None
        raise Unavailable(f"cannot lock {path}: {error}") from None
    return connection
