"""Pictures of results. They are drawn without pyplot, so no window or global state is involved."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from neatrumble_server.compiled import Floats
from neatrumble_server.experiments.statistics import estimate
from neatrumble_server.experiments.study import Bars, Curves

Rows = Sequence[Mapping[str, float]]

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_STYLES = [(colour, dashes) for dashes in ("-", "--", ":", "-.") for colour in _COLOURS]
_MOST_POINTS = 400
_DPI = 100


def _label(name: str) -> str:
    """Matplotlib would read text between dollar signs as a formula."""
    return name.replace("_", " ").replace("$", r"\$")


def _canvas(height: float, panels: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure((7.5, height), layout="constrained")
    column = list(figure.subplots(panels, sharex=True, squeeze=False)[:, 0])
    for axes in column:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, column


def draw_run(path: Path, rows: Rows, level: str, title: str) -> None:
    """The curves of `train`. `level` is the column that says how good the bot is."""
    figure, panels = _canvas(8.4, 4)
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    hours = columns["arena_hours"]
    for axes, name in zip(panels, (level, "fitness", "", "links"), strict=True):
        if name:
            axes.plot(hours, columns[name], ".-", color=_COLOURS[0])
        axes.set_ylabel(name or "members of each species")
    mean, spread = columns.get("mean_fitness", columns["fitness"]), columns["fitness_spread"]
    panels[1].plot(hours, mean, color=_COLOURS[1], label="members: mean ± standard deviation")
    panels[1].fill_between(hours, mean - spread, mean + spread, color=_COLOURS[1], alpha=0.2, lw=0)
    sizes = {name[8:]: column for name, column in columns.items() if name.startswith("species ")}
    panels[2].stackplot(hours, *sizes.values(), labels=sizes)
    for axes in panels[1:3]:
        axes.legend(fontsize="small", ncols=5, loc="lower right")
    panels[0].set_title(_label(title))
    panels[-1].set_xlabel("arena-hours")
    figure.savefig(path, dpi=_DPI)


def draw_curves(path: Path, groups: Mapping[str, Sequence[Rows]], picture: Curves) -> None:
    """In a panel for each column: each group's mean over its runs, in a 95% band."""
    figure, panels = _canvas(2.8 + 1.2 * len(picture.columns), len(picture.columns))
    for axes, column in zip(panels, picture.columns, strict=True):
        for (name, runs), (colour, dashes) in zip(groups.items(), cycle(_STYLES)):
            grid, heights = _aligned(runs, picture.x, column)
            mean = heights.mean(0)
            axes.plot(grid, mean, dashes, color=colour, linewidth=1.2, label=_label(name))
            if (count := len(runs)) > 1:
                reach = stats.t.ppf(0.975, count - 1) * heights.std(0, ddof=1) / count**0.5
                axes.fill_between(grid, mean - reach, mean + reach, color=colour, alpha=0.16, lw=0)
        for (name, level), dashes in zip(picture.marks.items(), cycle(("--", ":", "-."))):
            axes.axhline(level, color="grey", linestyle=dashes, linewidth=1, label=_label(name))
        axes.set_ylabel(_label(column))
    panels[0].set_title(_label(picture.title))
    panels[-1].set_xlabel(f"{_label(picture.x)} (means with 95% intervals)")
    handles = panels[0].get_lines()
    figure.legend(handles=handles, loc="outside right upper", frameon=False, fontsize="small")
    figure.savefig(path, dpi=_DPI)


def _aligned(runs: Sequence[Rows], x: str, y: str) -> tuple[Floats, Floats]:
    """Every run's y at the same values of x. A run that has ended keeps its last value."""
    curves = [np.array([(row[x], row[y]) for row in rows], float).T for rows in runs]
    grid = np.unique(np.concatenate([curve[0] for curve in curves]))
    if len(grid) > _MOST_POINTS:
        grid = np.linspace(grid[0], grid[-1], _MOST_POINTS)
    return grid, np.array([np.interp(grid, xs, ys) for xs, ys in curves])


def draw_bars(path: Path, groups: Mapping[str, Sequence[float]], picture: Bars) -> None:
    """A row for each group: a dot for each run, and their mean with its 95% interval."""
    figure, (axes,) = _canvas(1.4 + 0.34 * len(groups))
    for row, values in enumerate(groups.values()):
        spread = np.linspace(-0.2, 0.2, len(values)) if len(values) > 1 else 0
        axes.scatter(values, row + spread, 9, _COLOURS[5], alpha=0.7, linewidths=0)
        mean, low, high, _, _ = estimate(values)
        if low is not None and high is not None:
            axes.plot([low, high], [row, row], color=_COLOURS[0], linewidth=2.5)
        axes.plot(mean, row, "o", color=_COLOURS[0])
    for (name, level), dashes in zip(picture.marks.items(), cycle(("--", ":", "-."))):
        axes.axvline(level, color="grey", linestyle=dashes, linewidth=1, label=_label(name))
    if picture.marks:
        axes.legend(frameon=False, fontsize="small")
    axes.set_yticks(range(len(groups)), [_label(name) for name in groups])
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.set_xlabel(f"{_label(picture.measure)} (runs, mean, 95% interval)")
    axes.set_title(_label(picture.title))
    figure.savefig(path, dpi=_DPI)
