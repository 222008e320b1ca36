"""One bot's training at a fixed effort, and the duels that then measure it.

The `credit` and `ablation` studies are both set-ups of this.
"""

from statistics import geometric_mean
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, field

from neatrumble_server.arena.tally import KILL
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.experiments.arenas import (
    ArenaHours,
    DuelMinutes,
    blank_game,
    play,
    strengths,
)
from neatrumble_server.experiments.champions import champion_of
from neatrumble_server.experiments.study import Result
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.duels import SHIPS_A_SIDE
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.rules import SCRIPTED_PILOTS, SHIP_SECONDS_PER_ARENA_HOUR, TICK_RATE

_LEAST_RATIO = 0.01  # a pilot that never lost a ship would make any mean 0
_GAME_BOTS = 10
_GAME_STRETCHES = 40


class Effort(Struct, frozen=True, forbid_unknown_fields=True):
    """A recipe that practises is trained as by `train`; one that does not plays ten to a game."""

    recipe: Recipe = Recipe()
    rewards: dict[str, float] = field(default_factory=DEFAULT_REWARDS.copy)
    arena_hours: ArenaHours = 8.0
    duel_minutes: DuelMinutes = 30.0
    live_minutes: Annotated[float, Meta(ge=0, le=10_000)] = 0.0  # against aces; 0 for no such test

    def __post_init__(self) -> None:
        check_rewards(self.rewards)


def run(effort: Effort, seed: int) -> Result:
    bots, curve = (_train if effort.recipe.practises else _play)(effort, seed)
    measures = strengths(bots, SCRIPTED_PILOTS, effort.duel_minutes, seed)
    ratios = [max(measures[f"vs_{pilot}"], _LEAST_RATIO) for pilot in SCRIPTED_PILOTS]
    measures |= {"strength": geometric_mean(ratios), "worst": min(ratios)}
    rng = np.random.default_rng([seed, 3])
    copies = Rollout([bots[0].champion] * _GAME_BOTS, 60 * effort.duel_minutes / 2, draw_seed(rng))
    measures["kills"] = float(fly(copies).tallies[:, KILL].mean() * 60 / copies.seconds)
    if effort.live_minutes:
        measures["live_vs_ace"] = _live_ratio(bots, effort.live_minutes, rng)
    return Result(measures, curve, champion_of(bots))


def _train(effort: Effort, seed: int) -> tuple[list[Bot], list[dict[str, float]]]:
    bot = blank_bot("trainee", effort.recipe, effort.rewards, seed)
    curve = [
        {"arena_hours": step.arena_hours, "fitness": step.fitness, "strength": step.strength}
        for step in train(bot, effort.arena_hours, InlineExecutor())
    ]
    return [bot], curve


def _play(effort: Effort, seed: int) -> tuple[list[Bot], list[dict[str, float]]]:
    match = blank_game(effort.recipe, effort.rewards, _GAME_BOTS, seed)
    hours = effort.arena_hours / _GAME_STRETCHES
    seconds = hours * SHIP_SECONDS_PER_ARENA_HOUR / _GAME_BOTS
    curve = [
        {"arena_hours": count * hours, "live_fitness": float(np.mean(by_bot))}
        for count, by_bot in enumerate(play(match, seconds, _GAME_STRETCHES), start=1)
    ]
    return list(match.bots.values()), curve


def _live_ratio(bots: list[Bot], minutes: float, rng: np.random.Generator) -> float:
    """A duel with aces in which policy selection, and not a frozen champion, picks who flies."""
    match = Match(2 * SHIPS_A_SIDE, draw_seed(rng), watched=False)
    for place in range(SHIPS_A_SIDE):
        match.add_bot(clone_bot(bots[place % len(bots)], f"bot{place}", draw_seed(rng)), side=0)
        match.add_pilot("ace", side=1)
    match.step(round(minutes * 60 * TICK_RATE))
    ours, theirs = match.arena.ships["lost"].reshape(-1, 2).sum(0).tolist()
    return float(theirs / max(ours, 1))
