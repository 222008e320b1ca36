"""`neatrumble-server tournament`: rank saves and scripted pilots by duelling every pair."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neatrumble_server.cli.library.common import open_library, points
from neatrumble_server.cli.options import Database, Force, Json, Scheduler, Seed, Workers, report
from neatrumble_server.cli.progress import progress_bar
from neatrumble_server.cli.signals import ending_as_ctrl_c
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.util.outputs import Outputs, check_suffix
from neatrumble_shared.util.tables import columns, csv_bytes
from neatrumble_shared.wire.text import name_key

if TYPE_CHECKING:
    from neatrumble_server.bots.brain import Pilot
    from neatrumble_server.library.library import Library


def tournament(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ENTRANT]...",
            help="Saves and scripted pilots. Default: each name's newest, and every pilot.",
        ),
    ] = None,
    minutes: Annotated[float, typer.Option(help="Simulated minutes of each duel.")] = 30,
    ranking_file: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write the ranking here.")
    ] = None,
    duels_file: Annotated[
        Path | None, typer.Option("--duels", metavar="FILE", help="Write each duel here, as CSV.")
    ] = None,
    force: Force = False,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Rank saves by duelling every pair."""
    from neatrumble_server.training.executors import open_executor
    from neatrumble_server.training.ladder.tournament import play, standings

    outputs = Outputs(ranking_file, duels_file, force=force, db=db)
    for file in (ranking_file, duels_file):
        check_suffix(file, ".csv")
    with open_library(db) as library:
        entrants = _entrants(
            library, names or [*SCRIPTED_PILOTS, *{s.name for s in library.saves()}]
        )
    total, pairings = len(entrants) * (len(entrants) - 1) // 2, []
    with (
        ending_as_ctrl_c(),
        open_executor(workers, scheduler) as executor,
        progress_bar("Duelling") as show,
    ):
        for pairing in play(entrants, minutes, seed, executor):
            pairings.append(pairing)
            show(len(pairings), total)
    ranked = standings(pairings)
    ranking = [standing._asdict() for standing in ranked]
    duels = [{"a": a, "b": b, **result._asdict()} for a, b, result in pairings]
    rows = [(s.rank, s.name, points(s.rating, s.sigma), s.won, s.destroyed, s.lost) for s in ranked]
    table = columns(("rank", "entrant", "points", "duels won", "destroyed", "lost"), rows)
    report({"ranking": ranking, "duels": duels}, table, as_json)
    # No cell can pass for a formula: a save's name begins with a letter or a digit.
    for file, records in ((ranking_file, ranking), (duels_file, duels)):
        if file is not None:
            outputs.write(file, csv_bytes([_rounded(record) for record in records]))


def _entrants(library: "Library", names: Sequence[str]) -> "dict[str, list[Pilot]]":
    from neatrumble_server import api
    from neatrumble_server.bots.from_machine import is_machine_file
    from neatrumble_server.library.names import parse_reference
    from neatrumble_server.training.ladder.tournament import check_field

    check_field(len(names))
    entrants: dict[str, list[Pilot]] = {}
    for name in names:
        if name_key(name) in SCRIPTED_PILOTS:
            entrants[name_key(name)] = [name_key(name)]
        elif is_machine_file(name):
            save = api.load(name)
            entrants[f"{save.name}.toml"] = [save._strongest.champion]
        else:
            info, bots = library.load(name)
            label = f"{info.ref}/{bots[0].name}" if parse_reference(name).bot else info.ref
            entrants[label] = [bot.champion for bot in bots]
    check_field(len(entrants))
    return entrants


def _rounded(row: Mapping[str, object]) -> dict[str, object]:
    return {key: round(cell, 3) if isinstance(cell, float) else cell for key, cell in row.items()}
