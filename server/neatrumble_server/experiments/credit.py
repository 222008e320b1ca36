"""The question that Reeder et al. left open: one fitness for all modules, or one for each?

It is asked under the default preset, and under the paper's.
"""

from msgspec.structs import replace

from neatrumble_server.bots.recipes import PRESETS, Recipe
from neatrumble_server.experiments.effort import Effort, run
from neatrumble_server.experiments.statistics import judge_claims
from neatrumble_server.experiments.study import Bars, Curves, Study
from neatrumble_shared.layouts import LAYOUTS

_DEFAULT = Effort(Recipe(layout=LAYOUTS["modular"]))
# As long as the paper's study of modular networks: 200 evaluations of 80 s.
_PAPER = Effort(PRESETS["paper"].recipe, dict(PRESETS["paper"].rewards), arena_hours=4.44)
_CLAIMS = [
    (f"{preset} own", f"{preset} shared", measure)
    for preset in ("default", "paper")
    for measure in ("vs_ace", "vs_hunter")
]

STUDY = Study(
    "credit",
    {
        f"{preset} {credit}": replace(effort, recipe=replace(effort.recipe, credit=credit))
        for preset, effort in (("default", _DEFAULT), ("paper", _PAPER))
        for credit in ("shared", "own")
    },
    run,
    runs=8,
    pictures=(
        Curves("default", "arena_hours", ("strength", "fitness"), "Under the default preset"),
        Curves("paper", "arena_hours", "live_fitness", "Under the paper's preset"),
        Bars("vs-ace", "vs_ace", "Champions against ace", {"level": 1.0}),
        Bars("vs-hunter", "vs_hunter", "Champions against hunter", {"level": 1.0}),
    ),
    shown=("vs_ace", "vs_hunter"),
    conclude=lambda results: {"claims": judge_claims(results, _CLAIMS)},
    ranked_by="strength",
)
