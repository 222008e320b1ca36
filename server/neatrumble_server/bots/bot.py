"""A bot: everything that one evolving pilot is, apart from its ship."""

import copy
import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from msgspec import structs

from neatrumble_server.arena.tally import PRAISE, SECONDS
from neatrumble_server.bots.archive import ArchiveEntry, best, holder
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.fitness import weights
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Breeding, Mutation
from neatrumble_server.rng import draw_seed
from neatrumble_shared.rewards import check_rewards

MAX_PAST_CHAMPIONS = 6
_ADOPTED = 9  # one more than a shortlist
# So slight that the child may start from its parent's tally.
_LIKENESS = Mutation(
    weights=1.0,
    redraw=0.0,
    least_nudge=0.003,
    most_nudge=0.01,
    add_link=0.0,
    add_node=0.0,
    toggle_link=0.0,
    remove_link=0.0,
    remove_node=0.0,
)


def _cautious(breeding: Breeding) -> Breeding:
    """Lessons can afford wild children. One that flies among people must do as the sliders say."""
    mutation = breeding.mutation
    tiny = sys.float_info.min  # mutation takes their logarithms, so neither may round to 0
    least, most = max(mutation.least_nudge / 16, tiny), max(mutation.most_nudge / 8, tiny)
    mutation = structs.replace(mutation, least_nudge=least, most_nudge=most)
    parents = breeding.parents / 3
    return structs.replace(breeding, pressure=20.0, parents=parents, mates=1, mutation=mutation)


@dataclass
class Bot:
    name: str
    recipe: Recipe
    populations: list[ScoredPopulation]  # by module of the layout
    rewards: Mapping[str, float]  # change them with `steer`
    rng: np.random.Generator
    archive: tuple[ArchiveEntry, ...] = ()
    past_champions: tuple[tuple[Genome, ...], ...] = ()  # earlier champions, to spar against
    schooled_for: Mapping[str, float] = field(default_factory=dict)  # the last lesson's rewards
    births: int = 0
    lessons: int = 0
    practised: float = 0.0  # ship-seconds of headless flight, opponents' included
    strength: float | None = None  # the champion's duel ratio against ace, as last measured
    stakes: float = 1.0  # multiplies the penalties for dying, for one lesson; never stored
    points: list[Floats] = field(init=False)  # by module: the rewards as `fitness.weights`
    brain_points: Floats = field(init=False)  # the same for a whole brain

    def __post_init__(self) -> None:
        self.steer({})

    def steer(self, changes: Mapping[str, float]) -> None:
        """Move sliders. Every genome is ranked by the new rewards from now on."""
        before, self.rewards = self.rewards, {**self.rewards, **check_rewards(changes)}
        if self.rewards != before:
            for scored in self.populations:
                scored.live[:, PRAISE] = 0  # it was for the old behaviour, and would hold on to it
        paid = dict(self.rewards)
        for term in ("death", "suicide"):
            paid[term] *= self.stakes if paid[term] < 0 else 1.0
        self.points = [weights(paid, self.recipe, module) for module in self.recipe.layout.modules]
        self.brain_points = weights(paid, self.recipe)

    def copy(self) -> Self:
        """Genomes are shared, since they never change, so this is quick."""
        populations = [scored.copy() for scored in self.populations]
        return replace(self, populations=populations, rng=copy.deepcopy(self.rng))

    def best_entry(self) -> ArchiveEntry | None:
        """The champion crowned under the present rewards, or else the one that suits them best."""
        crowned = holder(self.archive, self.rewards)
        return crowned or best(self.archive, self.brain_points)

    @property
    def champion(self) -> Brain:
        """A re-tested brain if there is one, else the fittest member of each population."""
        if entry := self.best_entry():
            return Brain(self.recipe.layout, entry.genomes)
        fittest = (
            scored.population.genomes[scored.ranking(points)[0]]
            for scored, points in zip(self.populations, self.points, strict=True)
        )
        return Brain(self.recipe.layout, tuple(fittest))

    def adopt(self, entry: ArchiveEntry, *, wholly: bool = False) -> None:
        """Replace the weakest of each population by near copies of a champion, one at a time."""
        tally = entry.tally * min(self.recipe.memory_seconds / entry.tally[SECONDS], 1.0)
        for scored, points, genome in zip(
            self.populations, self.points, entry.genomes, strict=True
        ):
            spared = scored.spared(scored.fitness(points))
            weakest = [slot for slot in reversed(scored.ranking(points)) if slot not in spared]
            count = min(math.ceil(len(scored.population) / 4), _ADOPTED)
            for slot in weakest if wholly else weakest[:count]:
                scored.put(slot, mutate(genome, _LIKENESS, draw_seed(self.rng)), tally)
                self.births += 1

    def give_birth(self) -> None:
        """One step of rtNEAT in each population, for the live game. The children are untried."""
        if not self.recipe.practises:
            self.archive = ()  # no title match will follow, so the fittest must stand for the bot
        breeding = _cautious(self.recipe.breeding) if self.archive else self.recipe.breeding
        for scored, points in zip(self.populations, self.points, strict=True):
            child = scored.population.breed(scored.fitness(points), self.rng, breeding)
            self.births += scored.admit(child, points)
