"""What each part of the default preset is worth: change one, and spend the same effort."""

from typing import Any

from msgspec.structs import replace

from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.recipes import PRESETS, Recipe
from neatrumble_server.experiments.effort import Effort, run
from neatrumble_server.experiments.statistics import judge_claims
from neatrumble_server.experiments.study import Bars, Curves, Results, Study
from neatrumble_shared.layouts import LAYOUTS, RICH_SENSORS, Layout
from neatrumble_shared.sensors import THREAT_SENSORS

_PLAIN = Effort(arena_hours=64.0, live_minutes=20.0)
_BLIND_TO_THREATS = tuple(name for name in RICH_SENSORS if name not in THREAT_SENSORS)
_BLIND_PILOT = replace(LAYOUTS["single"].modules[0], sensors=_BLIND_TO_THREATS)


def _recipe(**changes: Any) -> Effort:
    return changed(_PLAIN, {"recipe": changes})


def conclude(results: Results) -> dict[str, Any]:
    baseline, *others = results
    claims = [(baseline, other, measure) for other in others for measure in ("strength", "worst")]
    return {"claims": judge_claims(results, claims)}


STUDY = Study(
    "ablation",
    {
        "default": _PLAIN,
        "no league": _recipe(schooling={"opponents": ["ace", "ace", "ace", "ace", "hunter"]}),
        "no refinement": replace(_PLAIN, recipe=PRESETS["evolution"].recipe),
        "no threat senses": replace(_PLAIN, recipe=Recipe(layout=Layout((_BLIND_PILOT,)))),
        "no rtNEAT": _recipe(refinement={"share": 1.0}),
    },
    run,
    runs=4,
    pictures=(
        Bars("strength", "strength", "Champions against the panel", {"level": 1.0}),
        Bars("worst", "worst", "Champions in their worst match-up", {"level": 1.0}),
        Bars("live-vs-ace", "live_vs_ace", "Evolving bots against ace", {"level": 1.0}),
        Curves("learning", "arena_hours", "strength", "Champions against the panel"),
    ),
    shown=("strength", "worst", "vs_ace", "vs_turret"),
    conclude=conclude,
    ranked_by="strength",
)
