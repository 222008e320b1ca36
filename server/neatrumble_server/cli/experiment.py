"""`experiment NAME`: the options and the output that all studies share."""

import inspect
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neatrumble_server.cli.library.common import open_library
from neatrumble_server.cli.options import Database, Force, Json, Scheduler, Seed, Workers, report
from neatrumble_server.cli.progress import progress_bar
from neatrumble_server.cli.signals import ending_as_ctrl_c
from neatrumble_server.extras import require
from neatrumble_shared.errors import UserError

if TYPE_CHECKING:
    from neatrumble_server.experiments.study import Results, Study

MAX_RUNS = 10_000


def study_command(design: Callable[..., "Study[Any]"]) -> Callable[..., None]:
    """Make a command of a function that takes a study's own options, and returns the study."""
    own = inspect.signature(design).parameters
    _, _, *common = inspect.signature(_conduct).parameters.values()

    def command(**options: Any) -> None:
        require("lab", "a study")
        chosen = {name: options.pop(name) for name in own}
        machines = [value for value in chosen.values() if isinstance(value, str)]
        _conduct(design(**chosen), machines, **options)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own.values(), *common)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _conduct(
    study: "Study[Any]",
    machines: list[str],
    runs: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_RUNS, help="Runs of each set-up. Default: the full study's."),
    ] = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: a folder in ./studies, named by the settings."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file that varies any setting.")
    ] = None,
    setup: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this set-up. Repeatable.")
    ] = None,
    show_settings: Annotated[
        bool, typer.Option("--show-settings", help="List the settings, and run nothing.")
    ] = False,
    save: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Save a champion of each set-up, to watch them fight."),
    ] = None,
    db: Database = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    from neatrumble_server.experiments.run_store import default_folder
    from neatrumble_server.experiments.runner import conduct
    from neatrumble_server.experiments.variations import only, varied
    from neatrumble_server.experiments.wording import settings_text, summary_text
    from neatrumble_server.training.executors import open_executor
    from neatrumble_shared.util.toml import read_toml

    with read_toml(config).located() as changes:
        study = varied(study, changes) if changes else study
    study = only(study, setup) if setup else study
    if show_settings:
        report(*settings_text(study), as_json)
        return
    champions = _Champions(study, save, db)
    folder = out or default_folder(study, seed)
    try:
        with (
            ending_as_ctrl_c(),
            open_executor(workers, scheduler) as executor,
            progress_bar(study.name) as show,
        ):
            summary = conduct(
                study,
                runs or study.runs,
                seed,
                folder,
                executor,
                lambda done, total: show(done, total, f"{done} of {total} runs"),
                force=force,
                inputs=[config, *machines],
                on_results=champions.save,
            )
    except KeyboardInterrupt:
        print(f"Stopped. Finished runs are in {folder}; the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    text = summary_text(study, summary)
    if champions.ref:
        summary["saved"] = champions.ref
        text += f"\nTo watch the champions: neatrumble solo --from {shlex.quote(champions.ref)}"
    report(summary, text, as_json)


class _Champions:
    """All that could refuse their save is checked before the work."""

    def __init__(self, study: "Study[Any]", name: str | None, db: str | None) -> None:
        self._study, self._name, self._db, self.ref = study, name, db, ""
        if name is None:
            return
        from neatrumble_server.library.contents import MAX_BOTS
        from neatrumble_server.library.names import check_save_name

        if study.ranked_by is None:
            raise UserError(f"the {study.name} study has no free-for-all champions to save")
        if len(study.setups) > MAX_BOTS:
            raise UserError(f"a save holds at most {MAX_BOTS} champions; choose some with --setup")
        check_save_name(name)
        open_library(db).close()

    def save(self, results: "Results") -> None:
        from neatrumble_server.experiments.champions import typical_champions

        if self._name is not None and self._study.ranked_by:
            bots = typical_champions(results, self._study.ranked_by)
            with open_library(self._db) as library:
                note = f"Champions of the {self._study.name} study"
                self.ref = library.save(self._name, bots, note=note).ref
