"""What a finished study leaves behind: tables, pictures and a summary."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from neatrumble_server.experiments.plots import draw_bars, draw_curves
from neatrumble_server.experiments.statistics import difference, estimate, measured
from neatrumble_server.experiments.study import Bars, Curves, Result, Results, Study


def write_reports(
    folder: Path, study: Study[Any], results: Results, seed: int, seeds: Sequence[int]
) -> dict[str, Any]:
    labelled = [
        ({"setup": setup, "run": run, "seed": seeds[run]}, result)
        for setup, runs in results.items()
        for run, result in enumerate(runs)
    ]
    _write_table(folder / "runs.csv", [label | result.measures for label, result in labelled])
    rows = [label | row for label, result in labelled for row in result.curve]
    if rows:
        _write_table(folder / "curves.csv", rows)
    for picture in study.pictures:
        _draw(folder / f"{picture.file}.png", picture, results)
    baseline, *others = results
    summary = {
        "study": study.name,
        "runs": len(seeds),
        "seed": seed,
        "seeds": list(seeds),
        "out": str(folder),
        "setups": {setup: _estimates(runs) for setup, runs in results.items()},
        "baseline": baseline,
        "differences": {name: _differences(results[name], results[baseline]) for name in others},
        **(study.conclude(results) if study.conclude else {}),
    }
    (folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    return summary


def _columns(rows: Iterable[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, _columns(rows))
        writer.writeheader()
        writer.writerows(rows)


def _estimates(runs: Sequence[Result]) -> dict[str, Any]:
    names = _columns(run.measures for run in runs)
    return {name: estimate(measured(runs, name))._asdict() for name in names}


def _differences(runs: Sequence[Result], baseline: Sequence[Result]) -> dict[str, Any]:
    names = _columns(run.measures for run in runs)
    return {name: gap._asdict() for name in names if (gap := difference(runs, baseline, name))}


def _draw(path: Path, picture: Curves | Bars, results: Results) -> None:
    """Set-ups that did not measure what a picture shows are left out of it."""
    if isinstance(picture, Bars):
        values = {setup: measured(runs, picture.measure) for setup, runs in results.items()}
        if values := {setup: found for setup, found in values.items() if found}:
            draw_bars(path, values, picture.measure, picture.title, picture.marks)
        return
    columns = (picture.y,) if isinstance(picture.y, str) else picture.y
    curves = {
        setup: [run.curve for run in runs if run.curve and set(columns) <= set(run.curve[0])]
        for setup, runs in results.items()
        if not picture.setups or setup in picture.setups
    }
    if curves := {setup: found for setup, found in curves.items() if found}:
        draw_curves(path, curves, picture.x, columns, picture.title, picture.marks)
