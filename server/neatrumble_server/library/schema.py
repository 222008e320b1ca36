"""Bringing a database to this release's tables."""

import threading
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect

import neatrumble_migrations
from neatrumble_server.library.database import Database
from neatrumble_shared.errors import UserError

_FOLDER = Path(neatrumble_migrations.__file__).parent
_ALEMBIC = threading.Lock()  # it keeps the running migration in module globals


@cache
def _revisions() -> list[str]:
    """Newest first."""
    return [script.revision for script in ScriptDirectory(_FOLDER).walk_revisions()]


def revision_of(connection: Connection, place: object) -> str | None:
    """None for an empty database. Refuse one that this release cannot understand."""
    found = MigrationContext.configure(connection).get_current_revision()
    if found is None and inspect(connection).get_table_names():
        raise UserError(f"{place} is not a neatrumble library: it holds other tables")
    if found is not None and found not in _revisions():
        raise UserError(
            f"{place} was written by a newer neatrumble or another program "
            f"(schema {found}, and this release knows up to {_revisions()[0]}); upgrade to open it"
        )
    return found


def migrate(database: Database) -> None:
    """Apply the missing migrations, all or none."""
    with database.reading() as session:
        if revision_of(session.connection(), database) == _revisions()[0]:
            return
    with database.connect() as connection:
        # It is thrown away afterwards, for it has its foreign keys off: SQLite alters a table by
        # dropping and remaking it, which they would forbid.
        connection.detach()
        if database.is_sqlite:
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        database.begin_writing(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        with _ALEMBIC:
            command.upgrade(config, "head")
        if database.is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise UserError(f"{database} is damaged: some rows refer to others that are missing")
        connection.commit()
