"""One bot's schooling at a fixed effort, and the tests that it then sits.

The `credit` and `ablation` studies are both set-ups of this.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, field

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.experiments.arenas import (
    ArenaHours,
    DuelMinutes,
    blank_game,
    play,
    strengths,
)
from neatrumble_server.experiments.study import Result
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.duels import SHIPS_A_SIDE
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson, make_excursion
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR, TICK_RATE

_GAME_BOTS = 10
_GAME_STRETCHES = 40
_WATCH_SECONDS = 120.0


class Effort(Struct, frozen=True, forbid_unknown_fields=True):
    """A recipe that practises is trained as by `train`; one that does not plays ten to a game."""

    recipe: Recipe = Recipe()
    rewards: dict[str, float] = field(default_factory=DEFAULT_REWARDS.copy)
    arena_hours: ArenaHours = 8.0
    duel_minutes: DuelMinutes = 30.0
    live_minutes: Annotated[float, Meta(ge=0, le=10_000)] = 0.0  # against aces; 0 for no such test
    sliders: tuple[str, ...] = ()  # each is pulled to −1 after the schooling
    patience: Annotated[int, Meta(ge=0, le=1000)] = 4  # arena-hours of practice for each slider
    # The share of the effort that stocks the archive for those sliders, as a long run does for all.
    stocking: Annotated[float, Meta(ge=0, le=0.9)] = 0.0

    def __post_init__(self) -> None:
        check_rewards(self.rewards)
        check_rewards(dict.fromkeys(self.sliders, -1.0))
        if self.sliders and not self.recipe.practises:
            raise UserError("sliders are tested only on a recipe that practises")
        if self.stocking and not (self.sliders and self.recipe.archive):
            raise UserError("stocking needs sliders, and a recipe with an archive")


def run(effort: Effort, seed: int) -> Result:
    bots, curve = (_train if effort.recipe.practises else _play)(effort, seed)
    measures = strengths(bots, ("ace", "hunter"), effort.duel_minutes, seed)
    rng = np.random.default_rng([seed, 3])
    if effort.live_minutes:
        measures["live_vs_ace"] = _live_ratio(bots, effort.live_minutes, rng)
    for term in check_rewards(dict.fromkeys(effort.sliders, -1.0)):
        measures |= _answer(bots[0].copy(), term, effort.patience, draw_seed(rng))
    return Result(measures, curve)


def _train(effort: Effort, seed: int) -> tuple[list[Bot], list[dict[str, float]]]:
    bot = blank_bot("pupil", effort.recipe, effort.rewards, seed)
    evaluator, stocking = Evaluator(InlineExecutor()), effort.arena_hours * effort.stocking
    curve = [
        {"arena_hours": step.arena_hours, "fitness": step.fitness, "strength": step.strength}
        for step in train(bot, effort.arena_hours - stocking, evaluator)
    ]
    for term in effort.sliders if stocking else ():
        ship_seconds = stocking / len(effort.sliders) * SHIP_SECONDS_PER_ARENA_HOUR
        make_excursion(bot, evaluator, ship_seconds, {term: -1.0})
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


def _habit(bot: Bot, term: str, seed: int) -> float:
    pilots: list[Pilot] = [bot.champion, "ace"] * SHIPS_A_SIDE
    outcome = fly(Rollout(pilots, _WATCH_SECONDS, seed, beacon=True))
    return behaviour(outcome.tallies[::2].sum(0))[term]


def _answer(bot: Bot, term: str, patience: int, seed: int) -> dict[str, float]:
    """What is left of a habit at once, and the practice that halves it (`patience` at most)."""
    before = _habit(bot, term, seed)
    if before == 0:
        return {}
    bot.steer({term: -1.0})
    at_once = left = _habit(bot, term, seed) / before
    hours = 0
    while left > 0.5 and hours < patience:
        give_lesson(bot, Evaluator(InlineExecutor()), SHIP_SECONDS_PER_ARENA_HOUR)
        left, hours = _habit(bot, term, seed) / before, hours + 1
    return {
        f"{term}_left_at_once": at_once,
        f"{term}_hours_to_halve": hours,
        f"{term}_halved": left <= 0.5,
    }
