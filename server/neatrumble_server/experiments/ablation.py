"""What each part of the default preset is worth: take one away, and spend the same effort."""

from typing import Any

from msgspec.structs import replace

from neatrumble_server.experiments.claims import judge_claims
from neatrumble_server.experiments.effort import Effort, run
from neatrumble_server.experiments.study import Bars, Curves, Results, Study
from neatrumble_server.experiments.variations import changed
from neatrumble_shared.layouts import PAPER_SENSORS, Layout

_PLAIN = Effort(live_minutes=30.0)
_SLIDERS = ("speed", "fire", "approach")
_STRUCTURAL = ("add_link", "add_node", "toggle_link", "remove_link", "remove_node")


def _recipe(**changes: Any) -> Effort:
    return changed(_PLAIN, {"recipe": changes})


def _modules(**changes: Any) -> Effort:
    modules = tuple(replace(module, **changes) for module in _PLAIN.recipe.layout.modules)
    return replace(_PLAIN, recipe=replace(_PLAIN.recipe, layout=Layout(modules)))


def conclude(results: Results) -> dict[str, Any]:
    baseline, *others = results
    claims = [(baseline, other, measure) for other in others for measure in ("vs_ace",)]
    return {"claims": judge_claims(results, claims)}


STUDY = Study(
    "ablation",
    {
        "default": replace(_PLAIN, sliders=_SLIDERS),
        "paper senses": _modules(sensors=PAPER_SENSORS),
        "nine directions": _modules(decoder="directions"),
        "ship frame": _modules(frame="ship"),
        "fixed structure": _recipe(breeding={"mutation": dict.fromkeys(_STRUCTURAL, 0.0)}),
        "one species": _recipe(breeding={"species": 1}),
        "no archive": replace(_recipe(archive=False), sliders=_SLIDERS),
        "iterative selection": _recipe(selection="iterative"),
    },
    run,
    runs=8,
    pictures=(
        Bars("vs-ace", "vs_ace", "Champions against ace", {"level": 1.0}),
        Bars("vs-hunter", "vs_hunter", "Champions against hunter", {"level": 1.0}),
        Bars("live-vs-ace", "live_vs_ace", "Evolving bots against ace", {"level": 1.0}),
        Curves("strength", "arena_hours", "strength", "Champions against ace"),
    ),
    shown=("vs_ace", "vs_hunter", "live_vs_ace"),
    conclude=conclude,
)
