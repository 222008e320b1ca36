"""Courses as a task for PPO."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.compiled import Floats
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import CourseArena
from neatrumble_server.training.courses.flights import FAILED, track_of, usual_way
from neatrumble_server.training.experience import Experience, Recorder, noise_of
from neatrumble_shared.courses import Course

_DECISIONS = 4096  # in a rollout
# So many flights begin all over the course, so that its end is learned before it is reached.
_ANYWHERE = 0.4
_POINTS = 50.0  # so many make a reward of 1


class CourseTask:
    def __init__(self, brain: Brain, courses: Sequence[Course], rng: np.random.Generator) -> None:
        self._brain, self._rng = brain, rng
        self.noises = [noise_of(module) for module in brain.layout.modules]
        if not any(c.opponents or c.asteroids or c.rewards.fire for c in courses):
            for noise, module in zip(self.noises, brain.layout.modules, strict=True):
                noise.spread[[not name.startswith("move") for name in module.outputs]] = 0
        longest = max(int(track_of(course).rules[0].decisions) for course in courses)
        self._recorder = Recorder(brain.genomes, self.noises, 1, _DECISIONS + longest)
        self.arenas = [CourseArena(course, self._recorder.traces) for course in courses]
        self.shares = np.ones(len(courses))  # of the decisions
        for arena in self.arenas:
            arena.flight.unit = usual_way(track_of(arena.course), arena.course.size)

    def roll_out(self, actors: Genomes) -> list[Experience]:
        self._recorder.traces.counts[:] = 0
        self._recorder.draw_noise(self._rng)
        for arena in self.arenas:
            arena.seat(self._brain._replace(genomes=actors))
            self._recorder.attach(arena.buffers, 0, 0)
        rewards: list[Floats] = []
        tasks: list[int] = []
        truncated, terminated = np.zeros((2, self._recorder.traces.noise.shape[1]), np.bool_)
        flown = np.zeros(len(self.arenas))
        while flown.sum() < _DECISIONS:
            index = int(((flown + 100 * self._rng.random(len(flown))) / self.shares).argmin())
            arena = self.arenas[index]
            anywhere = arena.course.goal == "reach" and self._rng.random() < _ANYWHERE
            arena.fly(draw_seed(self._rng), track_of(arena.course, anywhere=anywhere))
            decisions = int(arena.flight.decisions)
            scale = _POINTS * max(abs(arena.log.points).max() / _POINTS, 0.1)
            rewards.append(np.diff(arena.log.path[: decisions + 1, 3]) / scale)
            flown[index] += decisions
            tasks += [index] * decisions
            # A ship has no clock, so to it running out of time is no event.
            timed_out = arena.flight.state == FAILED and arena.arena.ships[0].alive
            (truncated if timed_out else terminated)[len(tasks) - 1] = True
        return [
            self._recorder.experience(module)._replace(
                rewards=np.concatenate(rewards),
                truncated=truncated[: len(tasks)],
                terminated=terminated[: len(tasks)],
                tasks=np.array(tasks),
            )
            for module in range(len(actors))
        ]
