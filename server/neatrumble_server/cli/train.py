"""`neatrumble-server train`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from neatrumble_server.cli.options import Database, Force, Json, Scheduler, Workers, report
from neatrumble_server.cli.progress import progress_bar
from neatrumble_server.cli.signals import interruption
from neatrumble_server.extras import require
from neatrumble_shared.errors import UserError
from neatrumble_shared.strength import strength_text
from neatrumble_shared.util.outputs import Outputs, check_suffix
from neatrumble_shared.util.tables import csv_bytes


def train(
    name: Annotated[str, typer.Argument(help="The result is the next version of this save.")],
    arena_hours: Annotated[
        float | None,
        Option(
            help="Effort: ten ships for so many hours. "
            "Default: what an unfinished run has left, or 16, or up to 256 on courses."
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, help="Default: 0, or the saved bot's own run goes on.")
    ] = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="SAVE|FILE.toml",
            help="A state machine, or a save, which goes on as it was trained but for the options.",
        ),
    ] = None,
    preset: Annotated[str | None, Option(help="default, evolution or paper.")] = None,
    recipe: Annotated[Path | None, Option(help="A TOML file of changes to the recipe.")] = None,
    reward: Annotated[
        list[str] | None, Option(metavar="TERM=VALUE", help="Set a slider. Repeat for more.")
    ] = None,
    advice: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help='A rule, such as "go for power-ups". Repeat for more.'),
    ] = None,
    pinned: Annotated[
        list[str] | None, Option("--pin", metavar="TEXT", help="A rule that evolution must keep.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(help="A scripted pilot, a save, or 'self' for earlier champions. Repeat for more."),
    ] = None,
    league: Annotated[
        bool, Option("--league", help="Meet the league again, after a run with --against.")
    ] = False,
    mode: Annotated[
        list[str] | None, Option(help="Practise free, teams or hill. Repeat for more.")
    ] = None,
    maps: Annotated[
        list[str] | None,
        Option("--map", metavar="NAME|FILE.toml", help="Practise on this map. Repeat for more."),
    ] = None,
    course: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE.toml", help="Learn this course instead. Repeat for more."),
    ] = None,
    note: Annotated[str, Option(help="Kept with the save.")] = "",
    curves: Annotated[Path | None, Option("--csv", help="Write the curves here.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the curves in this PNG file.")] = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Evolve one bot without a window, from random genomes unless --from. It saves as it goes."""
    from neatrumble_shared.util.toml import read_toml

    if plot:
        require("lab", "--plot")
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise UserError("--plot takes a file name that ends in .png, .svg or .pdf")
    if league and against:
        raise UserError("give --league or --against, not both")
    inputs = [recipe, start, *(maps or ()), *(course or ())]
    outputs = Outputs(curves, plot, force=force, inputs=inputs, db=db)
    check_suffix(curves, ".csv")
    recipe_file = read_toml(recipe)

    from neatrumble_server import api
    from neatrumble_server.bots.description import advised
    from neatrumble_server.library.training_plan import TrainingPlan
    from neatrumble_server.platforms import core_count
    from neatrumble_server.training.courses.trainer import CourseProgress
    from neatrumble_server.training.trainer import Progress

    plan = TrainingPlan()
    lessons: list[Progress | CourseProgress] = []
    with (
        interruption("Finishing this lesson, then saving.") as interrupted,
        progress_bar("Training") as show,
        recipe_file.located() as changes,
    ):

        def on_start(chosen: TrainingPlan) -> None:
            nonlocal plan
            plan = chosen

        def on_lesson(lesson: Progress | CourseProgress) -> None:
            lessons.append(lesson)
            if isinstance(lesson, CourseProgress):
                done: float = 1 if lesson.passed else lesson.success
                show(done, 1, f"{lesson.course}: {lesson.success:.0%} succeed")
            else:
                strength = strength_text(lesson.strength, lesson.worst_against, lesson.worst_ratio)
                done = lesson.arena_hours - plan.hours_done
                show(done, plan.hours_wanted - plan.hours_done, f"strength {strength}")

        save = api.train(
            name,
            arena_hours=arena_hours,
            seed=seed,
            preset=preset,
            recipe=changes,
            rewards=_rewards(reward or ()),
            advice=advice or (),
            pinned=pinned or (),
            start=start,
            against=() if league else against,
            modes=mode,
            maps=maps,
            courses=course,
            note=note,
            on_start=on_start,
            on_lesson=on_lesson,
            stop=interrupted.is_set,
            workers=workers if scheduler else workers or core_count(),
            scheduler=scheduler,
            db=db,
        )
    last = lessons[-1]
    if isinstance(last, CourseProgress):
        outcome = _course_outcome(last.course, last.success, passed=last.passed)
    else:
        outcome = (
            f"Its strength is about {last.strength:.2f}; its worst match-up is "
            f"{last.worst_against}, at {last.worst_ratio:.2f}."
        )
        if not last.changed:
            outcome = f"Its champion did not change. {outcome}"
    fates = advised(save._strongest)
    outcome += "".join(f' The advice "{one.rule}" is {one.fate}.' for one in fates)
    report(
        {
            "name": save.name,
            "version": save.version,
            "digest": save.digest,
            "advice": fates,
            **last._asdict(),
        },
        f"Saved {save.ref} after {last.arena_hours:.1f} arena-hours ({plan}). {outcome}",
        as_json,
    )
    _write_curves(outputs, _rows([lesson._asdict() for lesson in lessons]), curves, plot, save.ref)


def _rewards(assignments: Sequence[str]) -> dict[str, float]:
    """The terms are checked later, since the save may decide that they are a course's."""
    rewards = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        try:
            rewards[name.strip().lower()] = float(text)
        except ValueError:
            raise UserError(f"expected TERM=VALUE, such as speed=-0.5: {assignment!r}") from None
    return rewards


def _rows(lessons: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each species gets a column of its own."""
    sizes = [lesson.pop("sizes") for lesson in lessons]
    names = dict.fromkeys(name for each in sizes for name in each)
    return [
        lesson | {f"species {name}": each.get(name, 0) for name in names}
        for lesson, each in zip(lessons, sizes, strict=True)
    ]


def _course_outcome(course: str, success: float, *, passed: bool) -> str:
    if passed:
        return f"It has passed {course}: {success:.0%} of its flights succeed."
    return (
        f"It has not passed {course}: {success:.0%} of its flights succeed. A pass takes a margin "
        "over the mark, and its earlier courses too. --from goes on."
    )


def _write_curves(
    outputs: Outputs,
    rows: Sequence[Mapping[str, float]],
    curves: Path | None,
    plot: Path | None,
    title: str,
) -> None:
    try:
        if curves:
            outputs.write(curves, csv_bytes(rows))
        if plot:
            from neatrumble_server.experiments.plots import draw_run

            level = "success" if "success" in rows[0] else "strength"
            with outputs.replacing(plot) as scratch:
                draw_run(scratch, rows, level, title)
    except UserError as error:
        raise UserError(f"{title} is saved, but its curves were not written: {error}") from None
