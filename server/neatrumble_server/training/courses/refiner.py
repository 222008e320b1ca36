"""Refinement on courses: one brain flies them with noise, and learns by PPO."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from msgspec.structs import replace

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.bot import ActorCritic, Bot
from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.bots.growth import blank_critic
from neatrumble_server.bots.simulation import attach_trace
from neatrumble_server.bots.traces import new_traces
from neatrumble_server.compiled import Bools, Floats, Ints
from neatrumble_server.neat.crossover import with_weights_of
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import CourseArena, points_of
from neatrumble_server.training.courses.fighting import fighting_examples
from neatrumble_server.training.courses.flights import FAILED, track_of, usual_way
from neatrumble_server.training.courses.variation import has_fought, uses_weapons, without_steering
from neatrumble_server.training.exploration import BLAS, noise_of
from neatrumble_server.training.ppo import PPO, Experience
from neatrumble_shared.courses import Course, CourseRewards

_DECISIONS = 4096  # between updates
# The rate falls as the root of the updates beyond these, down to this share.
_RATE, _RATE_UPDATES, _LEAST_RATE = 0.02, 100, 0.25
_AVERAGING = 0.1  # each update moves the result so far toward the actor, whose steps are noisy
_ANYWHERE = (
    0.4  # of flights begin all over the course, so that its end is learned before it is reached
)
_POINTS = 50.0  # so many make a reward of 1
# Short of this share of the pass mark, refinement must gain so much in so many updates.
_NEARLY, _GAIN, _PATIENCE = 0.9, 0.2, 120


class Plateau:
    """Tells when refinement is stuck in a habit that it brought along, such as hugging a wall."""

    def __init__(self) -> None:
        self._patience, self._level, self._since = _PATIENCE, 0.0, 0

    def is_reached(self, updates: int, share_of_mark: float) -> bool:
        """If so, it expects a new start, and will give that twice as long."""
        if share_of_mark >= min(self._level + _GAIN, _NEARLY):
            self._level, self._since = share_of_mark, updates
        elif self._level < _NEARLY and updates - self._since >= self._patience:
            self._patience, self._level, self._since = 2 * self._patience, 0.0, 0
            return True
        return False


class Refiner:
    def __init__(
        self,
        bot: Bot,
        genomes: Genomes,
        courses: Sequence[Course],
        rng: np.random.Generator,
        *,
        afresh: bool = False,
    ) -> None:
        """The critics are its own, since the bot's foretell a fight's rewards.

        `afresh`, it keeps its hidden nodes and weapons, and learns anew how to steer by them.
        """
        self._layout, self._rng = bot.recipe.layout, rng
        armed = any(map(uses_weapons, courses))
        self._noises = [
            np.array(noise_of(module), np.float32).T.copy() for module in self._layout.modules
        ]
        for noise, module in zip(self._noises, self._layout.modules, strict=True):
            noise[0] *= [armed or name.startswith("move") for name in module.outputs]
        settings = replace(bot.recipe.refinement, discount=0.98, gae_lambda=0.9, minibatch=1024)
        examples = fighting_examples(bot, genomes, rng) if has_fought(bot) else []
        if afresh:
            genomes = tuple(map(without_steering, genomes))
        self._ppos = [
            PPO(ActorCritic(genome, blank_critic(genome, draw_seed(rng))), settings, noise, None, e)
            for genome, noise, e in zip_longest(genomes, self._noises, examples)
        ]
        taps = [ppo.traced for ppo in self._ppos]
        longest = max(int(track_of(course).rules[0].decisions) for course in courses)
        outputs = max(noise.shape[1] for noise in self._noises)
        self._traces = new_traces(
            len(taps), _DECISIONS + longest, max(map(len, taps)), outputs, len(COLUMNS)
        )
        for trace, tapped in enumerate(taps):
            self._traces.taps[trace, : len(tapped)] = tapped
        self._arenas = [CourseArena(course, self._traces) for course in courses]
        for arena in self._arenas:
            arena.flight.unit = usual_way(track_of(arena.course), arena.course.size)
        self.genomes = self._actors = genomes
        self.updates = 0

    def steer(self, rewards: CourseRewards) -> None:
        """Of the first course."""
        self._arenas[0].log.points[:] = points_of(rewards)

    def take_effort(self) -> float:
        return sum(arena.take_effort() for arena in self._arenas)

    def update(self, shares: Floats) -> None:
        """Fly each course for its share of the decisions, and learn from them all."""
        traces = self._traces
        traces.counts[:] = 0
        for module, noise in enumerate(self._noises):
            shape = (traces.noise.shape[1], noise.shape[1])
            traces.noise[module, :, : shape[1]] = self._rng.standard_normal(shape, "f") * noise[0]
        rewards, last, final, courses = self._fly(shares)
        self.updates += 1
        slowing = max(math.sqrt(_RATE_UPDATES / (_RATE_UPDATES + self.updates)), _LEAST_RATE)
        with BLAS.limit(limits=1):
            for module, ppo in enumerate(self._ppos):
                rows, taps = traces.inputs[module, : len(rewards)], len(ppo.actor.taps)
                means = rows[:, taps : len(ppo.traced)].copy()
                noise = traces.noise[module, : len(rewards)]
                steered = np.zeros(len(rewards), np.bool_)
                seen = Experience(
                    rows[:, :taps], means, noise, steered, rewards, last, final, courses
                )
                ppo.update(seen, _RATE * slowing, self._rng)
        self._actors = tuple(ppo.actor.genome() for ppo in self._ppos)
        self.genomes = tuple(
            with_weights_of(actor, before, 1 - _AVERAGING)
            for actor, before in zip(self._actors, self.genomes, strict=True)
        )

    def _fly(self, shares: Floats) -> tuple[Floats, Bools, Bools, Ints]:
        for arena in self._arenas:
            arena.seat(Brain(self._layout, self._actors))
            for module in range(len(self._ppos)):
                attach_trace(arena.buffers, 0, module, module)
        rewards: list[Floats] = []
        courses: list[int] = []
        last, final = np.zeros((2, self._traces.noise.shape[1]), np.bool_)
        flown = np.zeros(len(self._arenas))
        while flown.sum() < _DECISIONS:
            index = int(((flown + 100 * self._rng.random(len(flown))) / shares).argmin())
            arena = self._arenas[index]
            anywhere = arena.course.goal == "reach" and self._rng.random() < _ANYWHERE
            arena.fly(draw_seed(self._rng), track_of(arena.course, anywhere=anywhere))
            decisions = int(arena.flight.decisions)
            scale = _POINTS * max(abs(arena.log.points).max() / _POINTS, 0.1)
            rewards.append(np.diff(arena.log.path[: decisions + 1, 3]) / scale)
            flown[index] += decisions
            courses += [index] * decisions
            # A ship has no clock, so to it running out of time is no event.
            timed_out = arena.flight.state == FAILED and arena.arena.ships[0].alive
            (last if timed_out else final)[len(courses) - 1] = True
        count = len(courses)
        return np.concatenate(rewards), last[:count], final[:count], np.array(courses)
