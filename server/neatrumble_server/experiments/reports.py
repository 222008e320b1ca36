"""What a finished study leaves behind: tables, pictures and a summary."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from neatrumble_server.experiments.plots import draw_bars, draw_curves
from neatrumble_server.experiments.run_store import RunStore
from neatrumble_server.experiments.statistics import difference, estimate, measured
from neatrumble_server.experiments.study import Bars, Curves, Result, Results
from neatrumble_shared.util.outputs import Outputs
from neatrumble_shared.util.tables import csv_bytes


def write_reports(store: RunStore, results: Results, seeds: Sequence[int]) -> dict[str, Any]:
    folder, outputs, study = store.folder, store.outputs, store.study
    labelled = [
        ({"setup": setup, "run": run, "seed": seeds[run]}, result)
        for setup, runs in results.items()
        for run, result in enumerate(runs)
    ]
    measures = [label | result.measures for label, result in labelled]
    outputs.write(folder / "runs.csv", csv_bytes(measures))
    rows = [label | row for label, result in labelled for row in result.curve]
    if rows:
        outputs.write(folder / "curves.csv", csv_bytes(rows))
    for picture in study.pictures:
        _draw(outputs, folder / f"{picture.file}.png", picture, results)
    baseline, *others = results
    summary = {
        "study": study.name,
        "runs": len(seeds),
        "seed": store.seed,
        "seeds": list(seeds),
        "out": str(folder),
        "setups": {setup: _estimates(runs) for setup, runs in results.items()},
        "baseline": baseline,
        "differences": {name: _differences(results[name], results[baseline]) for name in others},
        **(study.conclude(results) if study.conclude else {}),
    }
    outputs.write(folder / "summary.json", json.dumps(summary, indent=2).encode() + b"\n")
    return summary


def _columns(rows: Iterable[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _estimates(runs: Sequence[Result]) -> dict[str, Any]:
    names = _columns(run.measures for run in runs)
    return {name: estimate(measured(runs, name))._asdict() for name in names}


def _differences(runs: Sequence[Result], baseline: Sequence[Result]) -> dict[str, Any]:
    names = _columns(run.measures for run in runs)
    return {name: gap._asdict() for name in names if (gap := difference(runs, baseline, name))}


def _draw(outputs: Outputs, path: Path, picture: Curves | Bars, results: Results) -> None:
    """Set-ups that did not measure what a picture shows are left out of it."""
    if isinstance(picture, Bars):
        values = {setup: measured(runs, picture.measure) for setup, runs in results.items()}
        if values := {setup: found for setup, found in values.items() if found}:
            with outputs.replacing(path) as scratch:
                draw_bars(scratch, values, picture)
        return
    columns = set(picture.columns)
    curves = {
        setup: [run.curve for run in runs if run.curve and columns <= set(run.curve[0])]
        for setup, runs in results.items()
        if not picture.setups or setup in picture.setups
    }
    if curves := {setup: found for setup, found in curves.items() if found}:
        with outputs.replacing(path) as scratch:
            draw_curves(scratch, curves, picture)
