"""A picture of a machine beside the network that it compiles to."""

import cmath
import math
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from neatrumble_server.knowledge.compiler import compile_machine, thresholds
from neatrumble_server.knowledge.machine import Machine, Rule, number_text
from neatrumble_shared.layouts import State

_EXCITES, _INHIBITS, _PAPER, _START = "#0072B2", "#D55E00", "#F2F2F2", "#CDE7F6"
_ROW_INCHES, _DIAGRAM_INCHES, _WIDTH_INCHES = 0.2, 5.6, 15.0
_LONGEST_LINE = 105
_BEND = 0.13
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 12, "color": "dimgrey"}


def draw(machine: Machine, path: Path) -> None:
    """The suffix of the path chooses the format."""
    lines = [_rule_text(machine, number, rule) for number, rule in enumerate(machine.rules, 1)]
    listing = _ROW_INCHES * (1 + sum(len(line.splitlines()) for line in lines))
    tallest = max(len(machine.variables) + len(machine.states), len(thresholds(machine)))
    diagram = _DIAGRAM_INCHES * max(len(machine.states) / 10, 1)
    height = max(diagram + listing, 1.4 * _ROW_INCHES * tallest)
    figure = Figure((_WIDTH_INCHES, height), layout="constrained")
    panels = figure.subplot_mosaic(
        [["states", "network"], ["rules", "network"]],
        width_ratios=[4, 5],
        height_ratios=[height - listing, listing],
    )
    for axes in panels.values():
        axes.set_axis_off()
    _draw_states(panels["states"], machine)
    panels["rules"].text(0, 1, "\n".join(lines), va="top", size=8, linespacing=1.6, in_layout=False)
    _draw_network(panels["network"], machine)
    figure.savefig(path, dpi=90)


def _from_any(machine: Machine, rule: Rule) -> bool:
    return len(rule.sources) == len(machine.states) > 1


def _rule_text(machine: Machine, number: int, rule: Rule) -> str:
    sources = "any" if _from_any(machine, rule) else ", ".join(rule.sources)
    condition = " and ".join(map(str, rule.comparisons)) or "always"
    text = f"{number}.  {sources} → {rule.target}:  {condition}"
    return textwrap.fill(text, _LONGEST_LINE, subsequent_indent=" " * 8)


def _sticks_text(state: State) -> str:
    sticks = (("move", state.move), ("fire", state.fire))
    held = [f"{name} {number_text(x)}, {number_text(y)}" for name, (x, y) in sticks if x or y]
    return "\n".join(held + ["mine"] * state.mine)


def _draw_states(axes: Axes, machine: Machine) -> None:
    """States stand in a ring. A rule from every state is an arrow from outside it."""
    count = len(machine.states)
    spots = {name: -cmath.rect(1, -math.tau * k / count) for k, name in enumerate(machine.names)}
    radius = min(0.23, 2.4 / count)
    discs = {}
    for state in machine.states:
        x, y = spots[state.name].real, spots[state.name].imag
        colour = _START if state.name == machine.start else _PAPER
        discs[state.name] = Circle((x, y), radius, facecolor=colour, edgecolor="black", zorder=2)
        axes.add_patch(discs[state.name])
        held = _sticks_text(state)
        axes.text(x, y, state.name, ha="center", va="bottom" if held else "center", size=9)
        axes.text(x, y - 0.02, held, ha="center", va="top", size=6.5, color="dimgrey")
    arrows = defaultdict(list)
    for number, rule in enumerate(machine.rules, 1):
        for source in ("*",) if _from_any(machine, rule) else rule.sources:
            arrows[source, rule.target].append(str(number))
    for (source, target), numbers in arrows.items():
        end, label = spots[target], ",".join(numbers)
        if source == "*":
            start, label = end * (1.3 + radius), f"any: {label}"
            _arrow(axes, start, end, 0, patchB=discs[target])
            _tag(axes, start, label)
        elif source == target:
            side = end * cmath.rect(1, 1.0)
            rim = [end + side * cmath.rect(radius, turn) for turn in (-0.35, 0.35)]
            _arrow(axes, rim[0], rim[1], 1.6)
            _tag(axes, end + side * radius * 1.6, label)
        else:
            start = spots[source]
            _arrow(axes, start, end, _BEND, patchA=discs[source], patchB=discs[target])
            # Off the middle, where arrows across the ring would all meet.
            _tag(axes, start + (end - start) * (0.44 - 2 * 0.44 * 0.56 * _BEND * 1j), label)
    reach = 1.7 if any(source in ("*", target) for source, target in arrows) else 1.3
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_title(f"The machine, starting in {machine.start}")


def _arrow(axes: Axes, start: complex, end: complex, bend: float, **look: Any) -> None:
    ends = (start.real, start.imag), (end.real, end.imag)
    axes.add_patch(FancyArrowPatch(*ends, connectionstyle=f"arc3,rad={bend}", **(_ARROW | look)))


def _tag(axes: Axes, spot: complex, text: str, colour: str = "white") -> None:
    box = {"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "lightgrey"}
    axes.text(spot.real, spot.imag, text, ha="center", va="center", size=8, bbox=box, zorder=3)


def _draw_network(axes: Axes, machine: Machine) -> None:
    genome, tests = compile_machine(machine), thresholds(machine)
    rules = [f"rule {number}" for number in range(1, len(machine.rules) + 1)]
    # In the genome's order of nodes, after the bias.
    groups = [(0, genome.inputs), (3, genome.outputs), (1, list(map(str, tests))), (2, rules)]
    spots = [0j]
    for column, labels in groups:
        for row, label in enumerate(labels):
            spots.append(complex(column, -(row + 0.5) / len(labels)))
            _tag(axes, spots[-1], label, _START if column in (0, 3) else _PAPER)
    for link in genome.links[genome.links["source"] > 0]:
        start, end = spots[link.source], spots[link.target]
        span = abs(end - start)
        bend = -min(0.35 / span**0.5, 2.0) if start.real == end.real else 0
        colour, alpha = _EXCITES if link.weight > 0 else _INHIBITS, 0.25 if bend else 0.6
        _arrow(axes, start, end, bend / 2, arrowstyle="-", color=colour, alpha=alpha, linewidth=0.8)
    for column, heading in enumerate(("inputs", "thresholds", "AND", "OR")):
        axes.text(column, 0.01, heading, ha="center", size=9, color="dimgrey")
    axes.set(xlim=(-0.4, 3.4), ylim=(-1, 0.04))
    axes.set_title("Its network: blue excites, orange inhibits; biases are left out")
