"""Proximal policy optimisation (Schulman et al., 2017): roll out, estimate advantages, update."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.recipes import Refinement
from neatrumble_server.bots.skills import Skills
from neatrumble_server.compiled import Ints, kernel
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.layers import Layers, Singles
from neatrumble_server.neat.optimiser import Optimiser
from neatrumble_server.training.anchor import Anchor
from neatrumble_server.training.distillation import Distillation
from neatrumble_server.training.experience import Experience, Noise, Task

_CRITIC_RATE = 1.5  # times the actor's
_BOUNDS_WEIGHT = 0.01
_BLAS = ThreadpoolController()


class PPO:
    """Each module has an actor and a critic of its own."""

    def __init__(
        self,
        skills: Skills,
        settings: Refinement,
        task: Task,
        rng: np.random.Generator,
        kept: Sequence[Distillation] = (),
        anchors: Sequence[Anchor] = (),
    ) -> None:
        self.actors, self._task = skills.actors, task
        self._learners = [
            _Learner(actor, critic, noise, settings, rng, examples, anchor)
            for actor, critic, noise, examples, anchor in zip_longest(
                skills.actors, skills.critics, task.noises, kept, anchors
            )
        ]

    @property
    def critics(self) -> Genomes:
        return tuple(learner.critic.genome() for learner in self._learners)

    def iterate(self, learning_rate: float) -> None:
        experiences = self._task.roll_out(self.actors)
        # More threads would only fight the other workers, and might change the last digits.
        with _BLAS.limit(limits=1):
            for learner, seen in zip(self._learners, experiences, strict=True):
                learner.update(seen, learning_rate)
        self.actors = tuple(learner.actor.genome() for learner in self._learners)


class _Batch(NamedTuple):
    rows: Ints
    advantages: Singles
    returns: Singles


class _Learner:
    def __init__(
        self,
        actor: Genome,
        critic: Genome,
        noise: Noise,
        settings: Refinement,
        rng: np.random.Generator,
        kept: Distillation | None,
        anchor: Anchor | None,
    ) -> None:
        self.actor, self.critic = Layers(actor), Layers(critic)
        self._actor_steps, self._critic_steps = Optimiser(self.actor), Optimiser(self.critic)
        self._noise, self._settings, self._rng = noise, settings, rng
        self._kept, self._anchor = kept, anchor

    def update(self, seen: Experience, rate: float) -> None:
        settings, rows = self._settings, np.flatnonzero(~seen.truncated)
        if len(rows) < 2:
            return
        values = self.critic.outputs(self.critic.forward(seen.inputs[:, : len(self.critic.taps)]))
        advantages = _advantages(seen, values[:, 0], settings.discount, settings.gae_lambda)
        returns = values[:, 0] + advantages
        for task in np.unique(seen.tasks[rows]):
            own = rows[seen.tasks[rows] == task]
            spread = advantages[own].std() + 1e-6
            advantages[own] = (advantages[own] - advantages[own].mean()) / spread
        for epoch in range(settings.epochs):
            count = max(len(rows) // settings.minibatch, 1)
            for index, chosen in enumerate(np.array_split(self._rng.permutation(rows), count)):
                minibatch = _Batch(chosen, advantages[chosen], returns[chosen])
                self._descend(seen, minibatch, rate, first=epoch == index == 0)

    def _descend(self, seen: Experience, batch: _Batch, rate: float, *, first: bool) -> None:
        """A slope is that of the loss by each of a network's outputs."""
        inputs = seen.inputs.take(batch.rows, axis=0)
        examples = self._kept.draw(len(inputs) // 2, self._rng) if self._kept else None
        acting = self.actor.forward(np.vstack([inputs, examples.inputs]) if examples else inputs)
        judging = self.critic.forward(inputs[:, : len(self.critic.taps)])
        if first:
            self._actor_steps.observe(acting)
            self._critic_steps.observe(judging)
        means, recalled = np.split(self.actor.outputs(acting), [len(inputs)])
        slopes = _policy_slopes(means, seen, batch, self._settings.clip, self._noise)
        if self._anchor:
            slopes += self._anchor.slopes(means, inputs)
        if examples:
            slopes = np.vstack([slopes, examples.slopes(recalled)])
        self._actor_steps.step(self.actor.backward(acting, slopes), rate)
        value_slopes = self.critic.outputs(judging) - batch.returns[:, None]
        self._critic_steps.step(self.critic.backward(judging, value_slopes), rate * _CRITIC_RATE)


@kernel
def _advantages(seen: Experience, values: Singles, discount: float, gae_lambda: float) -> Singles:
    """Generalised advantage estimation.

    In a fight a death ends nothing: the next decision follows the respawn. So dying costs just
    what the rewards say, and is no way out of a running cost.
    """
    advantages = np.zeros(len(values), np.float32)
    for row in range(len(values) - 1, -1, -1):
        if seen.terminated[row]:
            advantages[row] = seen.rewards[row] - values[row]
        elif not seen.truncated[row]:
            delta = seen.rewards[row] + discount * values[row + 1] - values[row]
            advantages[row] = delta + discount * gae_lambda * advantages[row + 1]
    return advantages


@kernel
def _policy_slopes(
    means: Singles, seen: Experience, batch: _Batch, clip: float, noise: Noise
) -> Singles:
    """Of the clipped surrogate loss, and of a pull back into each output's bounds.

    An output that has strayed far past its control's range gains nothing from noise, and would
    never learn anything else.
    """
    slopes = np.zeros(means.shape, np.float32)
    for place in range(len(means)):
        row, log_ratio = batch.rows[place], 0.0
        for output in range(means.shape[1]):
            spread = noise.spread[output]
            if spread > 0:
                before = seen.noise[row, output] / spread
                now = before + (seen.means[row, output] - means[place, output]) / spread
                log_ratio += (before * before - now * now) / 2
                slopes[place, output] = -now / spread
        ratio, advantage = np.exp(min(log_ratio, 1.0)), batch.advantages[place]
        clipped = ratio > 1 + clip if advantage > 0 else ratio < 1 - clip
        for output in range(means.shape[1]):
            mean = means[place, output]
            astray = mean - min(max(mean, noise.lowest[output]), noise.highest[output])
            slopes[place, output] *= 0.0 if clipped else ratio * advantage
            slopes[place, output] += _BOUNDS_WEIGHT * astray
    return slopes
