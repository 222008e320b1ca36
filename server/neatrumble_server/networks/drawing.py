"""A picture of a champion. What evolution and people gave it stands out from the rest."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import in_line
from neatrumble_server.bots.tactics import sentences
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.sums import genes_of
from neatrumble_server.networks.form import node_names

_EVOLVED, _TAUGHT, _OTHER = "#D55E00", "#0072B2", "#777777"
_MOST_LINKS, _MOST_SENTENCES = 400, 10


def draw_champion(bot: Bot, title: str, path: Path) -> None:
    brain, taught = bot.champion, genes_of(bot.prior)
    figure = Figure((5.5 * (1 + len(brain.genomes)), 9), layout="constrained")
    figure.suptitle(title, parse_math=False)
    first, *others = figure.subplots(1, 1 + len(brain.genomes))
    ids = brain.tactics.nodes["id"].tolist()
    _draw(first, brain.tactics, lambda a, b: _TAUGHT if (ids[a], ids[b]) in taught else _EVOLVED)
    first.set_title("Tactics")
    told = "\n".join(sentences(brain.tactics)[:_MOST_SENTENCES]) or "It has none yet."
    first.text(0.05, -0.01, told, va="top", transform=first.transAxes)
    for axes, module, genome in zip(others, brain.layout.modules, brain.genomes, strict=True):

        def colour(source: int, target: int, genome: Genome = genome) -> str:
            names, hidden = node_names(genome), max(source, target) >= genome.first_hidden
            aligned = bot.recipe.first_links == "aligned"
            grown = hidden or (aligned and not in_line(names[source], names[target]))
            return _EVOLVED if grown and not bot.skills else _OTHER

        _draw(axes, genome, colour)
        shown = f", the strongest {_MOST_LINKS} drawn" * (len(genome.links) > _MOST_LINKS)
        kind = "Skills" if bot.skills else "Network"
        axes.set_title(f"{kind}: {module.name} ({len(genome.links):,} links{shown})")
    legend = {"evolved": _EVOLVED, "given by people": _TAUGHT, "other": _OTHER}
    handles = [Line2D([], [], color=ink, linewidth=3, label=name) for name, ink in legend.items()]
    handles.append(Line2D([], [], color="black", linestyle="--", label="a weight below 0"))
    figure.legend(handles=handles, loc="outside lower right", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def _draw(axes: Axes, genome: Genome, colour_of: Callable[[int, int], str]) -> None:
    """Each node stands at its depth, and those of one depth are spread evenly."""
    xs, names = genome.nodes["depth"].round(2), node_names(genome)
    ys = np.array([-((xs[:n] == x).sum() + 0.5) / (xs == x).sum() for n, x in enumerate(xs)])
    links = np.asarray(genome.links)[genome.links["enabled"]][
        ["weight", "source", "target"]
    ].tolist()
    inks = {(a, b): colour_of(a, b) for _, a, b in links}
    links = sorted(links, key=lambda link: (inks[link[1:]] != _OTHER, abs(link[0])))[-_MOST_LINKS:]
    most = max((abs(weight) for weight, _, _ in links), default=1.0) or 1.0
    lines = LineCollection(
        [[(xs[a], ys[a]), (xs[b], ys[b])] for _, a, b in links],
        colors=[(inks[a, b], 0.3 if inks[a, b] == _OTHER else 1.0) for _, a, b in links],
        linewidths=[
            (0.3 if inks[a, b] == _OTHER else 1.5) + 2 * abs(w) / most for w, a, b in links
        ],
        linestyles=["--" if weight < 0 else "-" for weight, _, _ in links] or "-",
    )
    axes.add_collection(lines)
    axes.scatter(xs, ys, 14, "black", zorder=3)
    size = min(10.0, 480 / genome.first_output)
    for place, name in enumerate(names):
        if place < genome.first_output:
            axes.text(-0.03, ys[place], name, ha="right", va="center", size=size)
        elif place < genome.first_hidden:
            axes.text(1.03, ys[place], name, va="center", size=10)
        elif " " in name:
            axes.text(xs[place], ys[place] + 0.012, name, ha="center", size=9)
    axes.set(xlim=(-0.4, 1.25), ylim=(-1, 0))
    axes.set_axis_off()
