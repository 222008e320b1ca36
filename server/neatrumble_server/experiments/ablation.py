"""What each part of the default preset is worth: change one, and spend the same effort."""

from typing import Any

from neatrumble_server.bots.changes import changed
from neatrumble_server.experiments.effort import Effort, run
from neatrumble_server.experiments.statistics import judge_claims
from neatrumble_server.experiments.study import Bars, Curves, Results, Study

_PLAIN = Effort(arena_hours=32.0, duel_minutes=15.0, live_minutes=10.0)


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
        "no evolution first": _recipe(refinement={"from_hours": 0}),
        "no weight decay": _recipe(breeding={"mutation": {"decay": 0}}),
        "no refinement": _recipe(refinement={"share": 0}),
        "no averaging": _recipe(refinement={"averaging": 0}),
        "no league": _recipe(schooling={"opponents": ["ace", "ace", "ace", "ace", "hunter"]}),
        "no liveliness": _recipe(schooling={"kills_a_minute": 0}),
    },
    run,
    runs=5,
    pictures=(
        Bars("strength", "strength", "Champions against the panel", {"level": 1.0}),
        Bars("worst", "worst", "Champions in their worst match-up", {"level": 1.0}),
        Bars("live-vs-ace", "live_vs_ace", "Evolving bots against ace", {"level": 1.0}),
        Curves("learning", "arena_hours", "strength", "Champions against the panel"),
    ),
    shown=("strength", "worst", "vs_ace", "vs_turret", "kills"),
    conclude=conclude,
    ranked_by="strength",
)
