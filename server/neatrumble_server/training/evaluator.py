"""The arenas in which a bot is schooled: who else is in them, and for how long."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Pilot
from neatrumble_server.bots.recipes import PAST_SELF
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.rollouts import Rollout, RolloutBatch

Genomes = tuple[Genome, ...]

# While the beacon earns nothing it is mostly absent, or bots come to steer by it. It still shows
# up now and then, so that they learn to ignore one.
_BEACON_EVERY = 6
# Pick-ups are too rare to learn from, so a bot whose slider is beyond this gets more of them.
_KEEN = 0.1


@dataclass(frozen=True)
class Evaluator:
    """`opponents` replaces the recipe's line-up. `ghosts` take nearly half of all seats."""

    executor: Executor
    opponents: Sequence[Pilot] = ()
    ghosts: Sequence[Brain] = ()

    def crew_size(self, bot: Bot) -> int:
        """Learners in one arena."""
        learners = bot.recipe.schooling.learners
        return min(learners, self._seats(bot) // 2) if self.ghosts else learners

    def arena_cost(self, bot: Bot) -> float:
        """Ship-seconds in one arena."""
        return self._seats(bot) * bot.recipe.schooling.episode_seconds

    def send(self, bot: Bot, learners: Sequence[Genomes]) -> RolloutBatch:
        """Start an episode for each learner, a crew to an arena, and book the effort."""
        size = self.crew_size(bot)
        brains = [Brain(bot.recipe.layout, genomes) for genomes in learners]
        rollouts = [
            Rollout(
                [*brains[first : first + size], *self._line_up(bot, turn)],
                bot.recipe.schooling.episode_seconds,
                draw_seed(bot.rng),
                beacon=bot.rewards["beacon"] != 0 or turn % _BEACON_EVERY == 0,
                powerups="plenty" if abs(bot.rewards["powerup"]) >= _KEEN else "early",
            )
            for turn, first in enumerate(range(0, len(brains), size))
        ]
        batch = RolloutBatch(self.executor, rollouts)
        bot.practised += batch.ship_seconds
        return batch

    def tallies(self, bot: Bot, batch: RolloutBatch) -> Floats:
        """Wait for a sortie. Return a row for each learner, in the order that they were sent."""
        size = self.crew_size(bot)
        return np.concatenate([outcome.tallies[:size] for outcome in batch.outcomes()])

    def test(self, bot: Bot, brains: Sequence[Genomes], arenas: int) -> Floats:
        """Spend so many arenas on each brain. Return tallies by brain and by crew's worth.

        They fly side by side. Among its own clones, a brain would gain by being easy to hit.
        """
        size = self.crew_size(bot)
        tallies = self.tallies(bot, self.send(bot, list(brains) * (arenas * size)))
        by_brain: Floats = tallies.reshape(arenas, size, len(brains), -1).sum(1).swapaxes(0, 1)
        return by_brain

    def _seats(self, bot: Bot) -> int:
        return bot.recipe.schooling.learners + len(bot.recipe.schooling.opponents)

    def _line_up(self, bot: Bot, turn: int) -> list[Pilot]:
        seats = self._seats(bot) - self.crew_size(bot)
        haunted = max(seats - 1, 1) if self.ghosts else 0
        named = self.opponents or bot.recipe.schooling.opponents
        line_up = _in_turn(self.ghosts, haunted, turn) + _in_turn(named, seats - haunted, turn)
        past_champions: list[Pilot] = [
            Brain(bot.recipe.layout, genomes) for genomes in bot.past_champions
        ]
        past_champion = past_champions[turn % len(past_champions)] if past_champions else "hunter"
        return [past_champion if pilot == PAST_SELF else pilot for pilot in line_up]


def _in_turn(pilots: Sequence[Pilot], seats: int, turn: int) -> list[Pilot]:
    return [pilots[(turn * seats + seat) % len(pilots)] for seat in range(seats)]
