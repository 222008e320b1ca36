"""Proximal policy optimisation of one network, from the decisions that it explored."""

from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import ActorCritic
from neatrumble_server.bots.recipes import Refinement
from neatrumble_server.compiled import Bools, Floats, Ints, kernel
from neatrumble_server.neat.layers import Layers, Singles
from neatrumble_server.neat.optimiser import Optimiser
from neatrumble_server.training.anchor import Anchor
from neatrumble_server.training.distillation import Distillation

_CRITIC_RATE = 1.5  # times the actor's
_BOUNDS_WEIGHT = 0.01


class Experience(NamedTuple):
    """A row for each decision. One ship's are consecutive."""

    inputs: Singles  # as `Layers.taps` lists them
    means: Singles  # the network's outputs
    noise: Singles  # what was added to them
    steered: Bools  # a dial was set, which may rightly drive an output far out
    rewards: Floats  # until the ship's next decision
    last: Bools  # a ship's last row, which only values the one before it
    final: Bools  # nothing follows it, as when a course's flight has ended
    tasks: Ints  # numbered. Advantages are scaled within each, or one would drown the others


@kernel
def _advantages(seen: Experience, values: Singles, discount: float, gae_lambda: float) -> Singles:
    """Generalised advantage estimation.

    In a fight a death ends nothing: the next decision follows the respawn. So dying costs just
    what the sliders say, and is no way out of a running cost.
    """
    advantages = np.zeros(len(values), np.float32)
    for row in range(len(values) - 1, -1, -1):
        if seen.final[row]:
            advantages[row] = seen.rewards[row] - values[row]
        elif not seen.last[row]:
            surprise = seen.rewards[row] + discount * values[row + 1] - values[row]
            advantages[row] = surprise + discount * gae_lambda * advantages[row + 1]
    return advantages


class PPO:
    def __init__(
        self,
        networks: ActorCritic,
        settings: Refinement,
        outputs: Singles,
        anchor: Anchor | None = None,
        distillation: Distillation | None = None,
    ) -> None:
        """`outputs` has three rows: the noise's spread, the lowest useful value and the highest."""
        self.actor, self.critic = Layers(networks.actor), Layers(networks.critic)
        self._actor_steps, self._critic_steps = Optimiser(self.actor), Optimiser(self.critic)
        self._settings, self._outputs, self._anchor = settings, outputs, anchor
        self._distillation = distillation and distillation.fitted(self.actor)
        # The network's values that a trace must note: the inputs, and then the outputs.
        own_outputs = np.arange(networks.actor.first_output, networks.actor.first_hidden)
        self.traced = np.append(self.actor.taps, own_outputs)

    def networks(self) -> ActorCritic:
        return ActorCritic(self.actor.genome(), self.critic.genome())

    def update(self, seen: Experience, rate: float, rng: np.random.Generator) -> None:
        settings, senses = self._settings, len(self.critic.taps)
        rows = np.flatnonzero(~seen.last)
        if len(rows) < 2:
            return
        values = self.critic.outputs(self.critic.forward(seen.inputs[:, :senses]))[:, 0]
        advantages = _advantages(seen, values, settings.discount, settings.gae_lambda)
        returns = values + advantages
        for task in np.unique(seen.tasks[rows]):
            own = rows[seen.tasks[rows] == task]
            spread = advantages[own].std() + 1e-6
            advantages[own] = (advantages[own] - advantages[own].mean()) / spread
        for epoch in range(settings.epochs):
            batches = np.array_split(rng.permutation(rows), max(len(rows) // settings.minibatch, 1))
            for index, batch in enumerate(batches):
                inputs = seen.inputs.take(batch, axis=0)
                examples = self._distillation and self._distillation.draw(len(batch) // 2, rng)
                acting, judging = (
                    self.actor.forward(
                        np.vstack([inputs, examples.inputs]) if examples else inputs
                    ),
                    self.critic.forward(inputs[:, :senses]),
                )
                if epoch == index == 0:
                    self._actor_steps.observe(acting)
                    self._critic_steps.observe(judging)
                means, recalled = np.split(self.actor.outputs(acting), [len(batch)])
                slopes = self._policy_slopes(means, seen, batch, advantages[batch])
                if self._anchor and (free := ~seen.steered[batch]).any():
                    slopes[free] += self._anchor.slopes(means[free], inputs[free])
                if examples:
                    slopes = np.vstack([slopes, examples.slopes(recalled)])
                self._actor_steps.step(self.actor.backward(acting, slopes), rate)
                errors = self.critic.outputs(judging) - returns[batch, None]
                self._critic_steps.step(self.critic.backward(judging, errors), rate * _CRITIC_RATE)

    def _policy_slopes(
        self, means: Singles, seen: Experience, batch: np.ndarray, advantages: Singles
    ) -> Singles:
        slopes = np.empty(means.shape, np.float32)
        _clipped_slopes(means, seen, batch, advantages, self._settings.clip, self._outputs, slopes)
        return slopes


@kernel
def _clipped_slopes(
    means: Singles,
    seen: Experience,
    batch: np.ndarray,
    advantages: Singles,
    clip: float,
    outputs: Singles,
    slopes: Singles,
) -> None:
    """The slope of PPO's clipped loss by each output, and of a pull back into its bounds.

    An output that has strayed far past its control's range gains nothing from noise, and would
    never learn anything else.
    """
    for place in range(len(batch)):
        row, log_ratio = batch[place], 0.0
        for output in range(means.shape[1]):
            slopes[place, output], spread = 0.0, outputs[0, output]
            if spread > 0:
                before = seen.noise[row, output] / spread
                now = before + (seen.means[row, output] - means[place, output]) / spread
                log_ratio += (before * before - now * now) / 2
                slopes[place, output] = -now / spread
        ratio, advantage = np.exp(min(log_ratio, 1.0)), advantages[place]
        clipped = ratio > 1 + clip if advantage > 0 else ratio < 1 - clip
        for output in range(means.shape[1]):
            mean = means[place, output]
            astray = mean - min(max(mean, outputs[1, output]), outputs[2, output])
            slopes[place, output] *= 0.0 if clipped else ratio * advantage
            slopes[place, output] += 0.0 if seen.steered[row] else _BOUNDS_WEIGHT * astray
