"""The study of Reeder et al.: single or modular networks, iterative or ε-greedy selection."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field

from neatrumble_server.bots.recipes import Recipe, paper_recipe
from neatrumble_server.experiments.arenas import DuelMinutes, blank_game, play, strengths
from neatrumble_server.experiments.champions import champion_of
from neatrumble_server.experiments.statistics import estimate, judge_claims, measured, verdict
from neatrumble_server.experiments.study import Bars, Curves, Result, Results, Study
from neatrumble_shared.rewards import PAPER_REWARDS, check_rewards
from neatrumble_shared.rules import MAX_SHIPS

_PUBLISHED_PEAKS = {
    "modular greedy": 36.76,
    "single greedy": 33.5,
    "modular iterative": 30.05,
    "single iterative": 22.01,
}
_RIVALS = ("turret", "hunter", "ace")
_BOTS_DRAWN = ("bot_1", "bot_2", "bot_3", "bot_4")
# The modular set-ups' evaluation. A single network's is twice as long.
_SHORTEST_EVALUATION = 80.0
_LAST_SHARE = 0.1


class Game(Struct, frozen=True, forbid_unknown_fields=True):
    recipe: Recipe
    rewards: dict[str, float] = field(default_factory=PAPER_REWARDS.copy)
    bots: Annotated[int, Meta(ge=2, le=MAX_SHIPS)] = 10
    evaluations: Annotated[int, Meta(ge=1, le=100_000)] = 200
    duel_minutes: DuelMinutes = 30.0

    def __post_init__(self) -> None:
        check_rewards(self.rewards)


def _level(fitness: list[float]) -> float:
    """Where a curve ends: the mean of its last tenth."""
    return float(np.mean(fitness[-max(round(len(fitness) * _LAST_SHARE), 1) :]))


def run(game: Game, seed: int) -> Result:
    """An evaluation is as many episodes as a population has networks."""
    match = blank_game(game.recipe, game.rewards, game.bots, seed)
    seconds = game.recipe.breeding.size * game.recipe.episode_seconds
    curve = [
        {"evaluation": count, "hours": count * seconds / 3600, "fitness": float(np.mean(by_bot))}
        | dict(zip(_BOTS_DRAWN, by_bot, strict=False))
        for count, by_bot in enumerate(play(match, seconds, game.evaluations), start=1)
    ]
    fitness = [row["fitness"] for row in curve]
    within_time = max(round(game.evaluations * _SHORTEST_EVALUATION / seconds), 1)
    measures = {
        "first_fitness": fitness[0],
        "final_fitness": _level(fitness),
        "equal_time_fitness": _level(fitness[:within_time]),
        "early_fitness": float(np.mean(fitness[: max(len(fitness) // 4, 1)])),
    }
    bots = list(match.bots.values())
    measures |= strengths(bots, _RIVALS, game.duel_minutes, seed)
    return Result(measures, curve, champion_of(bots))


_MEASURES = ("final_fitness", "early_fitness", "equal_time_fitness", "vs_hunter")
_CLAIMS = [
    *((f"modular {s}", f"single {s}", m) for m in _MEASURES for s in ("iterative", "greedy")),
    *(
        (f"{layout} greedy", f"{layout} iterative", measure)
        for measure in ("final_fitness", "vs_hunter")
        for layout in ("single", "modular")
    ),
]


def conclude(results: Results) -> dict[str, Any]:
    peaks = {
        setup: float(np.mean([[row["fitness"] for row in run.curve] for run in runs], 0).max())
        for setup, runs in results.items()
    }
    claims = judge_claims(results, _CLAIMS)
    if set(_PUBLISHED_PEAKS) <= set(results):
        final = {name: np.array(measured(results[name], "final_fitness")) for name in results}
        single, modular = (
            final[f"{layout} greedy"] - final[f"{layout} iterative"]
            for layout in ("single", "modular")
        )
        claims["greedy helps single more than modular"] = verdict(
            estimate((single - modular).tolist())
        )
    return {
        "peaks": dict(sorted(peaks.items(), key=lambda peak: -peak[1])),
        "published_peaks": _PUBLISHED_PEAKS,
        "claims": claims,
    }


_ITERATIVE = ("single iterative", "modular iterative")
STUDY = Study(
    "reeder",
    {
        "single iterative": Game(paper_recipe("single", "iterative")),
        "modular iterative": Game(paper_recipe("modular", "iterative")),
        "single greedy": Game(paper_recipe("single", "greedy")),
        "modular greedy": Game(paper_recipe("modular", "greedy")),
    },
    run,
    runs=25,
    pictures=(
        Curves("figure-5a", "evaluation", _BOTS_DRAWN, "Fitness of four bots", setups=_ITERATIVE),
        Curves("figure-5b", "evaluation", "fitness", "Fitness of all bots", setups=_ITERATIVE),
        Curves("figure-6", "evaluation", "fitness", "ε-greedy and iterative selection"),
        Curves("by-time", "hours", "fitness", "The same, by simulated time"),
        *(
            Bars(f"vs-{pilot}", f"vs_{pilot}", f"Champions against {pilot}", {"level": 1.0})
            for pilot in _RIVALS
        ),
    ),
    shown=("final_fitness", *(f"vs_{pilot}" for pilot in _RIVALS)),
    conclude=conclude,
    ranked_by="final_fitness",
)
