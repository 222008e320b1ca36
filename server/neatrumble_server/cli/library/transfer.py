"""Saves and whole libraries, to and from files."""

from pathlib import Path
from typing import Annotated

import typer

from neatrumble_server.cli.library.common import Ref, in_library, open_library
from neatrumble_server.cli.options import Database, Force, Json, report
from neatrumble_server.extras import require
from neatrumble_shared.util.files import read_bytes
from neatrumble_shared.util.outputs import Outputs, check_suffix
from neatrumble_shared.wire.limits import MAX_FILE_BYTES

File = Annotated[Path, typer.Argument(metavar="FILE")]


def export(
    ref: Ref, file: File, force: Force = False, db: Database = None, as_json: Json = False
) -> None:
    """Write a save to FILE.rumble, or its champion to FILE.json or FILE.onnx."""
    from neatrumble_server import api
    from neatrumble_server.networks.form import write_form

    Outputs(file, force=True, db=db)  # whether it needs --force depends on the save
    check_suffix(file, ".rumble", ".json", ".onnx")
    if (suffix := file.suffix.lower()) not in (".json", ".onnx"):
        with open_library(db) as library:
            info, data = library.export(in_library(library, ref))
        what = info.ref
    else:
        save = api.load(ref, db=db)
        info, bot = save._info, save._strongest
        data = save.policy().to_onnx() if suffix == ".onnx" else write_form(bot).encode()
        what = f"the champion of {info.ref}/{bot.name}"
    alike = file.is_file() and file.stat().st_size == len(data)
    if not (alike and read_bytes(file, len(data)) == data):
        Outputs(force=force, db=db).write(file, data)
    report(info, f"Wrote {what} to {file}", as_json)


def import_(
    file: File,
    name: Annotated[str | None, typer.Option(help="Default: the name in or of the file.")] = None,
    sensors: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,...", help="Another program's network reads these, in order."),
    ] = None,
    frame: Annotated[str, typer.Option(help="Theirs: target, ship or world.")] = "target",
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Add an exported save, a network (.json or .onnx), or a state machine (.toml)."""
    if file.suffix.lower() in (".json", ".onnx"):
        from neatrumble_server import api

        named = " ".join(sensors or ()).replace(",", " ").split()
        info = api.import_network(file, name, sensors=named, frame=frame, db=db)._info
    else:
        with open_library(db) as library:
            if file.suffix.lower() == ".toml":
                info = library.info(in_library(library, str(file), name))
            else:
                info = library.import_(read_bytes(file, MAX_FILE_BYTES), name=name)
    report(info, f"{file} is in the library as {info.ref}", as_json)


def draw(
    ref: Ref, file: File, force: Force = False, db: Database = None, as_json: Json = False
) -> None:
    """Draw a save's champion in FILE.png, .svg or .pdf. Its evolved genes stand out."""
    require("lab", "drawing")
    from neatrumble_server import api
    from neatrumble_server.networks.drawing import draw_champion

    outputs = Outputs(file, force=force, db=db)
    check_suffix(file, ".png", ".svg", ".pdf")
    save = api.load(ref, db=db)
    with outputs.replacing(file) as scratch:
        draw_champion(save._strongest, what := f"{save.ref}/{save._strongest.name}", scratch)
    report(save._info, f"Drew the champion of {what} in {file}", as_json)


def backup(file: File, force: Force = False, db: Database = None, as_json: Json = False) -> None:
    """Copy the library, recorded challenges and certificate to one file. Servers may run on."""
    from neatrumble_server.library.backup import back_up

    count = back_up(db, file, force=force)
    text = f"Backed up to {file}, with all that its servers keep. Named saves: {count}"
    report({"file": str(file), "saves": count}, text, as_json)


def restore(
    file: File,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Discard what the library holds, and take the backup's certificate."
        ),
    ] = False,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Fill a library from a backup or from a SQLite library's file."""
    from neatrumble_server.library import backup

    with open_library(db) as library:
        count = backup.restore(library.database, file, replace=replace)
    text = f"Restored {file} into {library.database}. Named saves: {count}"
    report({"file": str(file), "saves": count}, text, as_json)
