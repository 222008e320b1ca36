"""`neatrumble-server train`."""

import csv
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from neatrumble_server.cli.options import Database, Json, Scheduler, Workers, report
from neatrumble_server.cli.progress import progress_bar
from neatrumble_server.extras import require
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import parse_rewards

_PLOTTED = ("strength", "fitness", "species", "links")


def train(
    name: Annotated[str, typer.Argument(help="The result is the next version of this save.")],
    arena_hours: Annotated[float, Option(help="Effort: ten ships for so many hours.")] = 16.0,
    seed: Annotated[
        int | None, Option(min=0, help="Default: 0, or the saved bot's own run goes on.")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="SAVE|FILE.toml", help="A save or a state machine.")
    ] = None,
    preset: Annotated[str | None, Option(help="default or paper.")] = None,
    recipe: Annotated[Path | None, Option(help="A TOML file of changes to the preset.")] = None,
    reward: Annotated[
        list[str] | None, Option(metavar="TERM=VALUE", help="Set a slider. Repeat for more.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(help="A scripted pilot, a save, or 'self' for earlier champions. Repeat for more."),
    ] = None,
    note: Annotated[str, Option(help="Kept with the save.")] = "",
    curves: Annotated[Path | None, Option("--csv", help="Write the curves here.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the curves in this PNG file.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Evolve one bot without a window, from random genomes unless --from. Ctrl-C keeps the work."""
    from neatrumble_server import api
    from neatrumble_server.experiments.variations import read_changes
    from neatrumble_server.training.executors import core_count
    from neatrumble_server.training.trainer import Progress

    _check_outputs(curves, plot)
    lessons: list[Progress] = []
    with _interruption() as interrupted, progress_bar("Training") as show:

        def on_lesson(lesson: Progress) -> None:
            lessons.append(lesson)
            show(lesson.arena_hours, arena_hours, f"{lesson.strength:.2f} against ace")

        save = api.train(
            name,
            arena_hours=arena_hours,
            seed=seed,
            preset=preset,
            recipe=read_changes(recipe) if recipe else None,
            rewards=parse_rewards(reward or ()),
            start=start,
            against=against or (),
            note=note,
            on_lesson=on_lesson,
            stop=interrupted.is_set,
            workers=workers if scheduler else workers or core_count(),
            scheduler=scheduler,
            db=db,
        )
    last = lessons[-1]
    report(
        {"name": save.name, "version": save.version, "digest": save.digest, **last._asdict()},
        f"Saved {save.ref} after {last.arena_hours:.1f} arena-hours. "
        f"In a short duel against ace it scored {last.strength:.2f}.",
        as_json,
    )
    _write_curves([lesson._asdict() for lesson in lessons], curves, plot, save.ref)


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Ctrl-C, SIGTERM or a closed terminal lets the lesson finish. A second Ctrl-C does not."""
    interrupted = threading.Event()

    def on_signal(kind: int, _: object) -> None:
        if interrupted.is_set() and kind == signal.SIGINT:
            raise KeyboardInterrupt
        interrupted.set()
        with suppress(OSError):
            print("Finishing this lesson, then saving.", file=sys.stderr)

    kinds = [signal.SIGINT, signal.SIGTERM]
    # Under nohup, a closed terminal is ignored and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        kinds.append(signal.SIGHUP)
    before = {kind: signal.signal(kind, on_signal) for kind in kinds}
    try:
        yield interrupted
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)


def _check_outputs(curves: Path | None, plot: Path | None) -> None:
    """Refuse now what would fail after hours of work."""
    if plot:
        require("lab", "--plot")
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise UserError("--plot takes a file name that ends in .png, .svg or .pdf")
    for path in filter(None, (curves, plot)):
        if path.is_dir() or not path.parent.is_dir():
            raise UserError(f"cannot write {path}: give a file in a folder that exists")


def _write_curves(
    rows: Sequence[Mapping[str, float]], curves: Path | None, plot: Path | None, title: str
) -> None:
    try:
        if curves:
            with curves.open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
        if plot:
            from neatrumble_server.experiments.plots import draw_run

            draw_run(plot, rows, "arena_hours", _PLOTTED, title)
    except OSError as error:
        raise UserError(f"{title} is saved, but its curves were not written: {error}") from None


def register(app: typer.Typer) -> None:
    app.command()(train)
