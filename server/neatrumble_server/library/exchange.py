"""Saves going out to files and coming in from them, the built-in ones included."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from neatrumble_server.library import files, genome_bytes, save_rows
from neatrumble_server.library.contents import Packed, stored_bots
from neatrumble_server.library.database import Database
from neatrumble_server.library.files import SaveFile
from neatrumble_server.library.lineage import generations
from neatrumble_server.library.models import SaveRow
from neatrumble_server.library.names import AUTO, BUILT_IN
from neatrumble_server.library.save_rows import IS_AUTOSAVE, IS_PRESENT, Label
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_bytes
from neatrumble_shared.wire.text import name_key

BUILT_IN_FOLDER = Path(__file__).parent / "builtin"


def file_of(session: Session, row: SaveRow) -> SaveFile:
    ancestors = generations(session, row, back=True)
    return SaveFile(
        name=row.name.removeprefix(AUTO),
        digest=row.digest,
        author=row.author,
        created=row.created,
        note=row.note,
        rewards=row.rewards,
        rules_version=row.rules_version,
        ancestry=[[member.digest for member in generation] for generation in ancestors],
        bots=stored_bots(row.content),
        genomes=sorted(map(genome_bytes.plain, save_rows.genomes_in(session, row))),
        private=row.private,
        training=save_rows.training_of(row),
    )


def label_of(file: SaveFile, name: str, now: float) -> Label:
    facts = (file.note, file.rules_version, file.created, file.private, file.training)
    return Label(name, now, file.rewards, file.author, "", *facts)


def same_digest(session: Session, name: str, digest: str) -> list[SaveRow]:
    """The versions of a name that hold these genomes, newest first."""
    query = select(SaveRow).where(
        SaveRow.key == name_key(name), SaveRow.digest == digest, IS_PRESENT
    )
    return list(session.scalars(query.order_by(SaveRow.version.desc())))


def twin(session: Session, label: Label, packed: Packed) -> SaveRow | None:
    """The version of a name that already holds just these bots, and is open to the same people."""
    for row in same_digest(session, label.name, packed.digest):
        if row.private != label.private or (row.private and row.owner != label.owner):
            continue
        with suppress(UserError):  # a damaged version holds nothing
            if stored_bots(row.content) == stored_bots(packed.content):
                return row
    return None


def nearest_kin(session: Session, file: SaveFile) -> list[SaveRow]:
    """Names differ from library to library, so a file's ancestors are recognised by digest."""
    for digests in ([file.digest], *file.ancestry):
        query = select(SaveRow).where(SaveRow.digest.in_(digests), ~IS_AUTOSAVE)
        if oldest := {
            row.digest: row for row in session.scalars(query.order_by(SaveRow.id.desc()))
        }:
            return list(oldest.values())
    return []


@cache
def _built_in(data: bytes) -> tuple[SaveFile, Callable[[], Packed]]:
    """A script opens the library for each call, so a process unpacks each file only once."""
    file = files.decode(data)
    return file, cache(lambda: files.packed(file))


def install_built_in(database: Database) -> None:
    """A release's saves become the next versions of their names. Earlier versions stay."""
    for name in BUILT_IN:
        path = BUILT_IN_FOLDER / f"{name}{files.SUFFIX}"
        if not path.exists():
            continue
        file, packing = _built_in(read_bytes(path, files.MAX_FILE_BYTES))
        with database.reading() as session:
            if same_digest(session, name, file.digest):
                continue
        packed = packing()
        with database.writing() as session:
            if not same_digest(session, name, file.digest):
                label = label_of(file, name, file.created)._replace(author="neatrumble")
                save_rows.add(session, label, packed, [])
