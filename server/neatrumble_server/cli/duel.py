"""`neatrumble-server duel`."""

from pathlib import Path
from typing import Annotated

import typer

from neatrumble_server.cli.options import Database, Force, Json, Seed, Workers, report

Side = Annotated[
    str, typer.Argument(help="A save, a machine's FILE.toml, or a scripted pilot such as ace.")
]
# Below this, starting worker processes takes longer than the duel.
_MINUTES_WORTH_WORKERS = 600


def duel(
    a: Side,
    b: Side,
    minutes: Annotated[float, typer.Option(help="Simulated minutes.")] = 30.0,
    mode: Annotated[str, typer.Option(help="free, teams or hill.")] = "free",
    map: Annotated[
        str, typer.Option(metavar="NAME|FILE.toml", help="One of `maps`, or a map's file.")
    ] = "open",
    seed: Seed = 0,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a replay, for `neatrumble replay`.")
    ] = None,
    force: Force = False,
    workers: Workers = None,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Five ships a side, evolution frozen. A ratio above 1 means that A is the stronger."""
    from neatrumble_server import api
    from neatrumble_server.platforms import core_count

    workers = workers or (core_count() if minutes >= _MINUTES_WORTH_WORKERS else 1)
    result = api.duel(
        a,
        b,
        minutes=minutes,
        seed=seed,
        mode=mode,
        map=map,
        record=record,
        force=force,
        workers=workers,
        db=db,
    )
    text = (
        f"{a} lost {result.a_lost} ships and {b} lost {result.b_lost} in {minutes:g} minutes: "
        f"ratio {result.ratio:.2f} (95% interval {result.low:.2f} to {result.high:.2f})."
    )
    if result.a_rounds is not None:
        text += f" {a} won {result.a_rounds} rounds and {b} won {result.b_rounds}."
    elif result.ratio > 1 and not result.engaged:
        text += f" That is no win: {b} lost fewer than two ships a minute."
    figures = {key: value for key, value in result._asdict().items() if value is not None}
    report(figures | {"engaged": result.engaged}, text, as_json)
