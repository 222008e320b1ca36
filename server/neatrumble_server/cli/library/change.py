"""Making saves from saves, and deleting them."""

import re
from typing import Annotated

import typer
from msgspec.structs import replace

from neatrumble_server.cli.library.common import (
    Author,
    NewName,
    Note,
    Ref,
    in_library,
    open_library,
)
from neatrumble_server.cli.options import Database, Json, report
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.requests import MixPart

_PART = re.compile(r"(?:([^=]+)=)?((?:\s*auto:)?[^=:]+)(?::(.*))?", re.IGNORECASE)
_RANKS = re.compile(r"\s*([0-9]{1,4})\s*(?:-\s*([0-9]{1,4})\s*)?")


def branch(
    ref: Ref,
    name: NewName,
    note: Note = "",
    author: Author = "",
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Carry a save, or one bot of it (SAVE/BOT), on under another name."""
    with open_library(db) as library:
        info = library.branch(in_library(library, ref), name, author=author, note=note)
    report(info, f"Saved {info.ref}, a branch of {info.parents[0]}", as_json)


def parse_part(typed: str) -> MixPart:
    if (match := _PART.fullmatch(typed)) is None:
        raise UserError(f"expected [MODULE=]SAVE[:RANKS], such as shoot=ann:1-3, not {typed!r}")
    module, save, listed = match.groups()
    ranks: list[int] = []
    for item in () if listed is None else listed.split(","):
        span = _RANKS.fullmatch(item)
        if span is None or int(span[1]) > int(span[2] or span[1]):
            raise UserError(f"expected ranks such as 1,4-6, not {listed!r}")
        ranks += range(int(span[1]), int(span[2] or span[1]) + 1)
    return MixPart(save, module, ranks=tuple(ranks))


def mix(
    name: NewName,
    parts: Annotated[
        list[str],
        typer.Argument(
            metavar="PART...", help="SAVE, MODULE=SAVE, SAVE:RANKS or MODULE=SAVE:RANKS."
        ),
    ],
    note: Note = "",
    author: Author = "",
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Make one bot from parts of saved ones.

    mix duo move=ann shoot=bob    ann's flying with bob's shooting
    mix both ann bob              a blend of their populations
    mix elite ann:1-3 bob:1,5     picked by rank (see show --genomes; 0: champion)
    """
    from neatrumble_server.library import mixing

    parsed = [parse_part(part) for part in parts]
    with open_library(db) as library:
        parsed = [replace(part, save=in_library(library, part.save)) for part in parsed]
        info = mixing.mix(library, name, parsed, author=author, note=note)
    report(info, f"Saved {info.ref}, mixed from {', '.join(info.parents)}", as_json)


def delete(ref: Ref, db: Database = None, as_json: Json = False) -> None:
    """Delete one version of a save, for good."""
    with open_library(db) as library:
        info = library.delete(ref)
    report(info, f"Deleted {info.ref}", as_json)
