"""Fights as a task for PPO: a few arenas, which go on from one rollout to the next."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.bots.simulation import advance, rewire
from neatrumble_server.compiled import Floats
from neatrumble_server.training.experience import Experience, Recorder, noise_of
from neatrumble_server.training.rollouts import Rollout, set_up
from neatrumble_shared.rules import DECISION_SECONDS, TICKS_PER_DECISION

_DECISIONS = 128  # of each ship, in a rollout
ROLLOUT_SECONDS = _DECISIONS * DECISION_SECONDS


class Fights:
    def __init__(
        self,
        brain: Brain,
        learners: int,
        arenas: Sequence[Rollout],
        points: Sequence[Floats],
        rng: np.random.Generator,
    ) -> None:
        """The arenas name only the opponents. `points` gives each module's rewards, by tally."""
        self.noises, self._rng = [noise_of(module) for module in brain.layout.modules], rng
        ships = len(arenas) * learners
        self._recorder = Recorder(brain.genomes, self.noises, ships, _DECISIONS + 1)
        self._recorder.by_module.points[:] = np.array(points)[:, None]
        self._games = [
            set_up(
                arena._replace(pilots=[*[brain] * learners, *arena.pilots], crew=learners),
                self._recorder.traces,
            )
            for arena in arenas
        ]
        for ship in range(ships):
            self._recorder.attach(self._games[ship // learners][1], ship % learners, ship)

    def roll_out(self, actors: Genomes) -> list[Experience]:
        self._recorder.keep_last()
        self._recorder.draw_noise(self._rng)
        for arena, buffers in self._games:
            for module, actor in enumerate(actors):
                rewire(buffers, 0, module, actor)
            advance(arena, buffers, _DECISIONS * TICKS_PER_DECISION)
        return [self._recorder.experience(module) for module in range(len(actors))]
