"""What each part of the default preset is worth: change one, and spend the same effort."""

from typing import Any

from msgspec.structs import replace

from neatrumble_server.bots.changes import changed
from neatrumble_server.experiments.claims import judge_claims
from neatrumble_server.experiments.effort import Effort, run
from neatrumble_server.experiments.study import Bars, Curves, Results, Study
from neatrumble_shared.layouts import PAPER_SENSORS, Layout

_PLAIN = Effort(live_minutes=20.0)
_SLIDERS = ("speed", "fire")
_STRUCTURAL = ("add_link", "add_node", "toggle_link", "remove_link", "remove_node")


def _recipe(**changes: Any) -> Effort:
    return changed(_PLAIN, {"recipe": changes})


def _modules(**changes: Any) -> Effort:
    modules = tuple(replace(module, **changes) for module in _PLAIN.recipe.layout.modules)
    return replace(_PLAIN, recipe=replace(_PLAIN.recipe, layout=Layout(modules)))


def conclude(results: Results) -> dict[str, Any]:
    baseline, *others = results
    claims = [(baseline, other, "vs_ace") for other in others]
    claims.append((baseline, "iterative selection", "live_vs_ace"))
    for term in _SLIDERS:
        claims.append(("no archive", baseline, f"{term}_hours_to_halve"))
        claims.append((baseline, "stocked archive", f"{term}_left_at_once"))
    return {"claims": judge_claims(results, claims)}


STUDY = Study(
    "ablation",
    {
        "default": replace(_PLAIN, sliders=_SLIDERS),
        "paper senses": _modules(sensors=PAPER_SENSORS),
        "nine directions": _modules(decoder="directions"),
        "ship frame": _modules(frame="ship"),
        "fixed structure": _recipe(breeding={"mutation": dict.fromkeys(_STRUCTURAL, 0.0)}),
        "all first links": _recipe(first_links="all"),
        "three species": _recipe(breeding={"species": 3}),
        "two parents": _recipe(breeding={"mates": 1}),
        "no lifespan": _recipe(breeding={"lifespan": 0}),
        "no archive": replace(_recipe(archive=False), sliders=_SLIDERS),
        "stocked archive": replace(_PLAIN, sliders=_SLIDERS, stocking=0.25),
        "iterative selection": _recipe(selection="iterative"),
    },
    run,
    runs=6,
    pictures=(
        Bars("vs-ace", "vs_ace", "Champions against ace", {"level": 1.0}),
        Bars("vs-hunter", "vs_hunter", "Champions against hunter", {"level": 1.0}),
        Bars("live-vs-ace", "live_vs_ace", "Evolving bots against ace", {"level": 1.0}),
        Curves("strength", "arena_hours", "strength", "Champions against ace"),
    ),
    shown=("vs_ace", "vs_hunter", "live_vs_ace"),
    conclude=conclude,
)
