"""Flying a bot's brains in headless arenas, and booking the effort."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes, Pilot
from neatrumble_server.compiled import Floats
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.environments import Environment, draw_environment
from neatrumble_server.training.opponents import OpponentPool, Side
from neatrumble_server.training.rollouts import Rollout, RolloutBatch

# While the beacon earns nothing it is mostly absent, or bots come to steer by it. It still shows
# up now and then, so that they learn to ignore one.
_BEACON_EVERY = 6
# Pick-ups are too rare to learn from, so a bot whose slider is beyond this gets more of them.
_KEEN = 0.1


def wants_powerups(bot: Bot) -> bool:
    return abs(bot.rewards["powerup"]) >= _KEEN


@dataclass(frozen=True)
class Evaluator:
    executor: Executor
    opponents: OpponentPool
    environments: Sequence[Environment] = ()

    def send(
        self, bot: Bot, learners: Sequence[Genomes], seconds: float = 0, *, with_dials: bool = False
    ) -> RolloutBatch:
        """Start an episode for each learner, a crew to an arena, by default of the usual length.

        Each seat's opponent is drawn alone, so that one arena is much as hard as the next.
        """
        size, seats = bot.recipe.schooling.learners, len(self.opponents.sides()[0].pilots)
        crews = [learners[first : first + size] for first in range(0, len(learners), size)]
        sides = [[self.opponents.draw(bot.rng).pilots[s] for s in range(seats)] for _ in crews]
        return self._start(bot, crews, sides, seconds, with_dials)

    def tallies(self, bot: Bot, batch: RolloutBatch) -> Floats:
        """Wait for a batch. Return a row for each learner, in the order that they were sent."""
        size = bot.recipe.schooling.learners
        return np.concatenate([outcome.tallies[:size] for outcome in batch.outcomes()])

    def compare(self, bot: Bot, brains: Sequence[Genomes], sides: Sequence[Side]) -> Floats:
        """Fly all the brains against each side. Return tallies by brain and side.

        They fly side by side. Among its own clones, a brain would gain by being easy to hit.
        """
        crew = list(brains) * copies_in_crew(bot, len(brains))
        batch = self._start(bot, [crew] * len(sides), [side.pilots for side in sides])
        by_side = []
        for side, outcome in zip(sides, batch.outcomes(), strict=True):
            self.opponents.report(side, *np.add.reduceat(outcome.lost, [0, len(crew)]).tolist())
            by_side.append(
                outcome.tallies[: len(crew)]
                .reshape(-1, len(brains), outcome.tallies.shape[1])
                .sum(0)
            )
        return np.stack(by_side, axis=1)

    def _start(
        self,
        bot: Bot,
        crews: Sequence[Sequence[Genomes]],
        sides: Sequence[Sequence[Pilot]],
        seconds: float = 0,
        with_dials: bool = False,
    ) -> RolloutBatch:
        brain = bot.champion if with_dials else Brain(bot.recipe.layout, ())
        sliders = bot.rewards if with_dials else bot.payments
        environments = [draw_environment(bot, self.environments, len(crew)) for crew in crews]
        rollouts = [
            Rollout(
                [*(brain._replace(genomes=genomes) for genomes in crew), *side],
                seconds or bot.recipe.schooling.episode_seconds,
                draw_seed(bot.rng),
                len(crew),
                beacon=sliders["beacon"] != 0 or turn % _BEACON_EVERY == 0,
                powerups="plenty" if wants_powerups(bot) else "early",
                scenario=environments[turn].scenario,
                sides=environments[turn].loadouts,
            )
            for turn, (crew, side) in enumerate(zip(crews, sides, strict=True))
        ]
        batch = RolloutBatch(self.executor, rollouts)
        bot.practised += batch.ship_seconds
        return batch


def copies_in_crew(bot: Bot, brains: int) -> int:
    return max(bot.recipe.schooling.learners // brains, 1)
