"""Improving skills on courses, by the same PPO as in fights."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.growth import blank_critic, with_actors
from neatrumble_server.bots.match import Loadout
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.crossover import with_weights_of
from neatrumble_server.neat.genome import Genome
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_task import CourseTask
from neatrumble_server.training.distillation import Distillation, examples_of
from neatrumble_server.training.fights import Fights
from neatrumble_server.training.ppo import PPO
from neatrumble_server.training.rollouts import Rollout
from neatrumble_shared.courses import Course
from neatrumble_shared.map_files import shipped_maps
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.scenarios import Scenario

# The rate falls as the root of the iterations beyond these, down to this share.
_RATE, _RATE_ITERATIONS, _LEAST_RATE = 0.02, 100, 0.25
_AVERAGING = 0.1  # each iteration moves the skills so far toward the actors, whose steps are noisy
_OPEN_ARENAS, _COPIES, _ROLLOUTS = 12, 4, 3  # for the examples of how a bot fights


class CourseRefinement:
    def __init__(
        self, bot: Bot, courses: Sequence[Course], tactics: Genome, rng: np.random.Generator
    ) -> None:
        """The critics are its own, since the bot's foretell a fight's rewards."""
        self.skills, self.iterations, self.tactics = with_actors(bot), 0, tactics
        brain = self.skills.brain
        self.task = CourseTask(brain._replace(tactics=tactics), courses, rng)
        critics = tuple(blank_critic(genome, draw_seed(rng)) for genome in brain.genomes)
        self._ppo = PPO(
            replace(self.skills, actors=brain.genomes, critics=critics),
            structs.replace(bot.recipe.refinement, discount=0.98, gae_lambda=0.9, minibatch=1024),
            self.task,
            rng,
            _fighting_examples(brain, rng) if _has_fought(bot) else (),
        )

    def iterate(self, shares: Floats) -> None:
        """Fly each course for its share of the decisions, and learn from them all."""
        self.iterations, self.task.shares = self.iterations + 1, shares
        slowing = math.sqrt(_RATE_ITERATIONS / (_RATE_ITERATIONS + self.iterations))
        self._ppo.iterate(_RATE * max(slowing, _LEAST_RATE))
        pairs = zip(self._ppo.actors, self.skills.genomes, strict=True)
        genomes = tuple(with_weights_of(actor, before, 1 - _AVERAGING) for actor, before in pairs)
        self.skills = replace(self.skills, genomes=genomes, actors=genomes)


def _has_fought(bot: Bot) -> bool:
    """Whether it has a way of fighting to lose."""
    has_machine = any(module.states for module in bot.recipe.layout.modules)
    return bool(bot.lessons or (bot.skills and bot.skills.habits) or has_machine)


def _fighting_examples(brain: Brain, rng: np.random.Generator) -> list[Distillation]:
    plain, maps = Rollout(SCRIPTED_PILOTS, 0.0, 0, powerups="early"), shipped_maps().values()
    teams = Loadout(team=1), Loadout(team=2)
    arenas = [plain] * _OPEN_ARENAS + [plain._replace(scenario=Scenario(map=map)) for map in maps]
    arenas += (plain._replace(scenario=Scenario(goal="hill", map=map), sides=teams) for map in maps)
    arenas = [arena._replace(seed=draw_seed(rng)) for arena in arenas]
    fights = Fights(brain, _COPIES, arenas, [np.zeros(len(COLUMNS))], rng)
    return examples_of(brain.genomes, fights, _ROLLOUTS)
