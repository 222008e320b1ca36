"""Saves and whole libraries, to and from files."""

from pathlib import Path
from typing import Annotated

import typer

from neatrumble_server.cli.library.common import Force, Ref, open_library, tell
from neatrumble_server.cli.options import Database, Json
from neatrumble_shared.errors import UserError

File = Annotated[Path, typer.Argument(metavar="FILE")]


def _check_free(file: Path, force: bool) -> None:
    if not force and file.is_file() and file.stat().st_size:
        raise UserError(f"{file} already exists; choose another name, or pass --force")


def export(
    ref: Ref, file: File, force: Force = False, db: Database = None, as_json: Json = False
) -> None:
    """Write a save to a file, such as ann.rumble, to keep or to give away."""
    from neatrumble_server.library.files import read_file, write_file

    with open_library(db) as library:
        library.database.check_apart(file)
        info, data = library.export(ref)
    _check_free(file, force or (file.is_file() and read_file(file) == data))
    write_file(file, data)
    tell(info, f"Wrote {info.ref} to {file}", as_json)


def import_save(
    file: File,
    name: Annotated[str | None, typer.Option(help="Default: the name in the file.")] = None,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Add the save in an exported file."""
    from neatrumble_server.library.files import read_file

    data = read_file(file)
    with open_library(db) as library:
        info = library.import_(data, name=name)
    tell(info, f"{file} is in the library as {info.ref}", as_json)


def backup(file: File, force: Force = False, db: Database = None, as_json: Json = False) -> None:
    """Copy the whole library to one file. Servers may go on running."""
    from neatrumble_server.library.backup import back_up

    _check_free(file, force)
    count = back_up(db, file)
    text = f"Backed up to {file}, with autosaves and logs. Named saves: {count}"
    tell({"file": str(file), "saves": count}, text, as_json)


def restore(
    file: File,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard what the library holds now.")
    ] = False,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Fill a library from a backup or from a SQLite library's file."""
    from neatrumble_server.library import backup

    with open_library(db) as library:
        count = backup.restore(library.database, file, replace=replace)
    text = f"Restored {file} into {library.database}. Named saves: {count}"
    tell({"file": str(file), "saves": count}, text, as_json)
