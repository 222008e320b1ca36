"""Skills: the network that flies, aims and dodges, and all that PPO needs to go on improving it.

They never change in place, so bots can share them.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.neat.genome import Genome
from neatrumble_shared.layouts import Layout, Module

LEAST_BOLDNESS, MOST_BOLDNESS = -2.0, 6.0


class Boldness(NamedTuple):
    """The terms of `training.liveliness`'s controller. `fitness.weights` takes their sum."""

    integral: float = 0.5
    proportional: float = 0.0


@dataclass(frozen=True, eq=False)
class Skills:
    layout: Layout
    genomes: Genomes  # these fly. They are a running average of the actors, whose steps are noisy
    actors: Genomes = ()  # from their first practice on
    critics: Genomes = ()  # they foretell the actors' rewards, and never fly
    hours: float = 0.0  # of PPO
    boldness: Boldness = field(default_factory=Boldness)
    habits: Genomes = ()  # as they began, if that was as a person's ghost
    course_genomes: Genomes = ()  # as they were when the bot last passed a course

    @property
    def brain(self) -> Brain:
        return Brain(self.layout, self.genomes)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(",".join(self.brain.digests).encode()).hexdigest()

    def changed(self, layout: Layout, change: Callable[[Genome, Module], Genome]) -> Self:
        """Make the same change to every network but the critics."""
        once = cache(change)
        genomes, actors, habits, course_genomes = (
            tuple(map(once, each, layout.modules))
            for each in (self.genomes, self.actors, self.habits, self.course_genomes)
        )
        return replace(
            self,
            layout=layout,
            genomes=genomes,
            actors=actors,
            habits=habits,
            course_genomes=course_genomes,
        )
