"""What the arena's studies share: a live game without a clock, and duels with the yardsticks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.fitness import score, weights
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.duels import MAX_MINUTES, duel
from neatrumble_shared.rules import TICK_RATE

DuelMinutes = Annotated[float, Meta(gt=0, le=MAX_MINUTES)]
ArenaHours = Annotated[float, Meta(ge=0.2, le=10_000)]


def blank_game(recipe: Recipe, rewards: Mapping[str, float], bots: int, seed: int) -> Match:
    """Bots from random genomes, each with its own populations, and nobody else."""
    rng = np.random.default_rng(seed)
    match = Match(bots, draw_seed(rng), watched=False)
    for seat in range(bots):
        match.add_bot(blank_bot(f"bot{seat + 1}", recipe, rewards, draw_seed(rng)))
    return match


def play(match: Match, seconds: float, stretches: int) -> Iterator[list[float]]:
    """After each stretch, yield each bot's fitness over the episodes that were credited in it."""
    runners = list(match.runners.values())
    for _ in range(stretches):
        before = [runner.closed.copy() for runner in runners]
        match.step(round(seconds * TICK_RATE))
        yield [
            score(runner.closed - earlier, weights(runner.bot.rewards, runner.bot.recipe))
            for runner, earlier in zip(runners, before, strict=True)
        ]


def strengths(
    bots: Sequence[Bot], opponents: Sequence[str], minutes: float, seed: int
) -> dict[str, float]:
    """The champions' duel ratio against each opponent, and how many of it fell in a minute."""
    rng, champions, measures = np.random.default_rng([seed, 2]), [b.champion for b in bots], {}
    for opponent in opponents:
        result = duel(champions, [opponent], minutes, draw_seed(rng))
        measures[f"vs_{opponent}"] = result.ratio
        measures[f"{opponent}s_lost_a_minute"] = result.b_lost / result.minutes
    return measures
