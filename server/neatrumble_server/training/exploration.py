"""A worker's share of refinement: fly a brain with noise, update it, and again.

It takes and returns only genomes, so it is as cheap to send to a cluster as to keep at home.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from neatrumble_server.arena.dials import BEACON_DIAL
from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.bot import ActorCritic
from neatrumble_server.bots.brain import Brain, Genomes, Pilot
from neatrumble_server.bots.recipes import Refinement
from neatrumble_server.bots.simulation import advance, attach_trace, rewire
from neatrumble_server.bots.traces import Traces, new_traces
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.neat.layers import Singles
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.anchor import Anchor
from neatrumble_server.training.courses.examples import Repertoire, course_senses
from neatrumble_server.training.distillation import Distillation
from neatrumble_server.training.environments import Environment
from neatrumble_server.training.goals import GoalMix
from neatrumble_server.training.ppo import PPO, Experience
from neatrumble_server.training.rollouts import Rollout, move_beacon, set_up
from neatrumble_shared.layouts import Layout, Module
from neatrumble_shared.rules import DECISION_SECONDS, TICKS_PER_DECISION

DECISIONS = 128  # between updates
UPDATE_SECONDS = DECISIONS * DECISION_SECONDS
BLAS = ThreadpoolController()
_GOALS_CHANGE = 0.6  # the chance at each update


class _Noise(NamedTuple):
    spread: float
    lowest: float
    highest: float


# By output. Sideways, the fire stick aims, which is delicate; ahead, it is the trigger.
_NOISE = {
    "move.x": _Noise(0.6, -2.0, 2.0),
    "move.y": _Noise(0.6, -2.0, 2.0),
    "shoot.x": _Noise(0.5, -1.5, 1.5),
    "shoot.y": _Noise(0.15, -1.5, 1.5),
    "mine": _Noise(0.3, -0.6, 1.3),
    "hold": _Noise(0.0, -np.inf, np.inf),
}
_CHOICE = _Noise(0.2, 0.0, 1.0)
_NEXT_STATE = _Noise(0.0, 0.0, 1.0)


class Exploration(NamedTuple):
    layout: Layout
    networks: Sequence[ActorCritic]  # by module
    points: Sequence[Floats]  # by module: reward for one unit of each tally column
    settings: Refinement
    rate: float
    learners: int  # in each arena
    sides: Sequence[Sequence[Pilot]]  # the opponents, by arena
    goals: GoalMix
    plenty: bool  # of power-ups
    updates: int
    seed: int
    habits: Genomes  # to stay close to
    hold: float  # how firmly, up to 1
    environments: Sequence[Environment]  # by arena
    repertoire: Repertoire | None = None  # of a bot that has passed courses


class Explored(NamedTuple):
    networks: list[ActorCritic]
    lost: Ints  # by arena: the learners' losses, and the opponents'


def explore(task: Exploration) -> Explored:
    # More threads would only fight the other workers, and might change the last digits.
    with BLAS.limit(limits=1):
        return _Explorer(task).run()


def noise_of(module: Module) -> list[_Noise]:
    return [
        _NEXT_STATE if name.startswith("next.") else _NOISE.get(name, _CHOICE)
        for name in module.outputs
    ]


def tolerances_of(module: Module) -> Singles:
    """For distillation. An output matters as finely as it is explored."""
    return np.array([noise.spread or _CHOICE.spread for noise in noise_of(module)], np.float32)


def _course_examples(repertoire: Repertoire, rng: np.random.Generator) -> list[Distillation]:
    layout, genomes, _ = repertoire.champion
    tolerances = map(tolerances_of, layout.modules)
    return list(map(Distillation.of, genomes, course_senses(repertoire, rng), tolerances))


class _Explorer:
    """Traces are laid out by arena, module and learner."""

    def __init__(self, task: Exploration) -> None:
        self._task, self._rng = task, np.random.default_rng(task.seed)
        self._noises = [noise_of(module) for module in task.layout.modules]
        anchors = [Anchor(genome, task.hold) for genome in task.habits if task.hold]
        examples = _course_examples(task.repertoire, self._rng) if task.repertoire else []
        self._ppos = [
            PPO(networks, task.settings, np.array(noises, np.float32).T.copy(), anchor, kept)
            for networks, noises, anchor, kept in zip_longest(
                task.networks, self._noises, anchors, examples
            )
        ]
        brain = Brain(task.layout, tuple(networks.actor for networks in task.networks))
        taps = [ppo.traced for ppo in self._ppos]
        self._shape = len(task.sides), len(taps), task.learners
        outputs = max(map(len, self._noises))
        self._traces = new_traces(
            int(np.prod(self._shape)), DECISIONS + 1, max(map(len, taps)), outputs, len(COLUMNS)
        )
        self._spreads = np.zeros((len(taps), outputs), np.float32)
        for spreads, noises in zip(self._spreads, self._noises, strict=True):
            spreads[: len(noises)] = [noise.spread for noise in noises]
        self._by_place = Traces._make(
            part.reshape(*self._shape, *part.shape[1:]) for part in self._traces
        )
        for module, tapped in enumerate(taps):
            self._by_place.taps[:, module, :, : len(tapped)] = tapped
            self._by_place.points[:, module] = task.points[module]
        self._games = [
            set_up(
                Rollout(
                    [*[brain] * task.learners, *side],
                    0.0,
                    draw_seed(self._rng),
                    task.learners,
                    powerups="plenty" if task.plenty else "early",
                    scenario=scenario,
                    sides=loadouts,
                ),
                self._traces,
            )
            for side, (scenario, loadouts) in zip(task.sides, task.environments, strict=True)
        ]
        for trace, (game, module, seat) in enumerate(np.ndindex(self._shape)):
            attach_trace(self._games[game][1], seat, module, trace)

    def run(self) -> Explored:
        task = self._task
        for update in range(task.updates):
            self._set_goals(1.0 if update == 0 else _GOALS_CHANGE)
            self._draw_noise()
            for arena, buffers in self._games:
                advance(arena, buffers, DECISIONS * TICKS_PER_DECISION)
            for module, ppo in enumerate(self._ppos):
                ppo.update(self._experience(module), task.rate, self._rng)
                actor = ppo.actor.genome()
                for _, buffers in self._games:
                    rewire(buffers, 0, module, actor)
            self._carry_over()
        lost = [
            np.add.reduceat(arena.ships["lost"], [0, task.learners]) for arena, _ in self._games
        ]
        return Explored([ppo.networks() for ppo in self._ppos], np.array(lost))

    def _set_goals(self, chance: float) -> None:
        task = self._task
        for arena, _ in self._games:
            if self._rng.random() < chance:
                goals = arena.goals[: task.learners] = task.goals.draw(task.learners, self._rng)
                move_beacon(
                    arena, task.goals.has_beacon(goals[:, BEACON_DIAL], self._rng), self._rng
                )

    def _draw_noise(self) -> None:
        fresh = self._rng.standard_normal(self._by_place.noise.shape, np.float32)
        # The first row holds the decision that was carried over, if there was one.
        carried = self._by_place.counts > 0
        first = self._by_place.noise[carried, 0]
        self._by_place.noise[:] = fresh * self._spreads[:, None, None, :]
        self._by_place.noise[carried, 0] = first

    def _experience(self, module: int) -> Experience:
        traces, taps, outputs = (
            self._by_place,
            len(self._ppos[module].actor.taps),
            len(self._noises[module]),
        )
        counts = traces.counts[:, module]
        taken = np.arange(DECISIONS + 1) < counts[..., None]
        rows, earned = traces.inputs[:, module][taken], traces.earned[:, module][taken]
        last = np.zeros(len(rows), np.bool_)
        last[np.cumsum(counts[counts > 0]) - 1] = True
        steered = np.array(
            [arena.goals[: self._task.learners].max(1) >= 0 for arena, _ in self._games]
        )
        return Experience(
            rows[:, :taps],
            rows[:, taps : taps + outputs].copy(),
            traces.noise[:, module][taken],
            steered.repeat(counts.ravel()),
            np.diff(earned, append=0.0),
            last,
            np.zeros_like(last),
            np.zeros(len(last), np.int64),
        )

    def _carry_over(self) -> None:
        """A ship's last decision has yet to earn its reward, which is often its death."""
        traces = self._traces
        flown = np.flatnonzero(traces.counts)
        for part in (traces.inputs, traces.noise, traces.earned):
            part[flown, 0] = part[flown, traces.counts[flown] - 1]
        traces.counts[flown] = 1
