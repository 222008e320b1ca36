"""The study that Cornelius planned: a hero and a swarm, both from machines, co-evolving."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.from_machine import machine_bot, machine_brain
from neatrumble_server.bots.recipes import Recipe, Refinement
from neatrumble_server.experiments.hero_rounds import HeroRound, fight
from neatrumble_server.experiments.statistics import estimate, measured
from neatrumble_server.experiments.study import Curves, Result, Results, Study
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.modes.hero import HERO_TEAM, SWARM_TEAM, TEAM_NAMES, HeroMode
from neatrumble_server.neat.crossover import mean_of
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.settings import Breeding, Mutation
from neatrumble_server.rng import draw_seed
from neatrumble_shared.rewards import DEFAULT_REWARDS

_CURVE_POINTS = 6
_CURVE_SHARE = 4  # points on the way get this much fewer rounds than the final test

# Among the other side's champions: the reigning one, any at random, or the starting machine.
Rival = Literal["newest", "any", "first"]


class Hero(Struct, frozen=True, forbid_unknown_fields=True):
    hero_machine: str  # TOML text
    swarm_machine: str
    generations: Annotated[int, Meta(ge=0, le=100_000)] = 30
    test_rounds: Annotated[int, Meta(ge=2, le=100_000)] = 400
    # Each member fights one round against each. Without "first", a side can chase the other and
    # forget how to beat what it began against.
    rivals: Annotated[tuple[Rival, ...], Meta(min_length=1, max_length=100)] = (
        *("newest", "any", "first"),
    )
    title_laps: Annotated[int, Meta(ge=1, le=1000)] = 6  # of those rounds, for each contender
    mode: HeroMode = HeroMode()
    breeding: Breeding = Breeding(
        size=40,
        species=2,
        disjoint_cost=0.02,
        weight_cost=20.0,
        pressure=4.0,
        parents=0.3,
        crossover=0.95,
        averaging=0.9,
        mates=3,
        mutation=Mutation(
            weights=1.0,
            weight_share=0.5,
            redraw=0.0,
            least_nudge=0.03,
            most_nudge=0.12,
            new_weight=0.2,
            add_link=0.2,
            node_limit=12,
            link_limit=260,
            hidden="tanh",
        ),
    )

    def __post_init__(self) -> None:
        for text in (self.hero_machine, self.swarm_machine):
            machine_brain(parse_machine(text))


class _Side:
    """A population, and each champion that it has had, the starting machine first."""

    def __init__(self, team: int, text: str, settings: Hero, rng: np.random.Generator) -> None:
        self.team, self._settings, self._rng = team, settings, rng
        recipe = Recipe(breeding=settings.breeding, refinement=Refinement(share=0))
        bot = machine_bot("side", parse_machine(text), recipe, DEFAULT_REWARDS, draw_seed(rng))
        self._population, self._layout = bot.populations[0].population, bot.recipe.layout
        self.champions = [bot.champion]

    def meet(self, own: Brain, rival: Brain, seed: int) -> HeroRound:
        hero, swarm = (own, rival) if self.team == HERO_TEAM else (rival, own)
        return fight(self._settings.mode, hero, swarm, seed)

    def evolve(self, rivals: Sequence[Brain]) -> None:
        """One generation, against the other side's champions."""
        population = self._population
        fitness = np.array(self._merits(population.genomes, rivals, laps=1))
        ranking = np.argsort(-fitness, kind="stable")[: max(len(fitness) // 4, 2)]
        fittest, *others = (population.genomes[slot] for slot in ranking.tolist())
        contenders = [*self.champions[-1].genomes, fittest, mean_of([fittest, *others])]
        merits = self._merits(contenders, rivals, self._settings.title_laps)
        champion = contenders[int(np.argmax(merits))]
        self.champions.append(Brain(self._layout, (champion,)))
        children = [population.breed(fitness, self._rng) for _ in range(len(population) - 1)]
        for slot, genome in enumerate([champion, *children]):
            population.replace(slot, genome)

    def _merits(self, genomes: list[Genome], rivals: Sequence[Brain], laps: int) -> list[float]:
        """All meet the same rivals in the same arenas."""
        fixtures = []
        for rival in self._settings.rivals * laps:
            place = {"newest": -1, "any": int(self._rng.integers(len(rivals))), "first": 0}[rival]
            fixtures.append((rivals[place], draw_seed(self._rng)))
        brains = (Brain(self._layout, (genome,)) for genome in genomes)
        return [
            sum(self.meet(brain, *fixture).merit(self.team) for fixture in fixtures)
            for brain in brains
        ]

    def wins(self, generation: int, rival: Brain, seeds: Sequence[int]) -> list[bool]:
        champion = self.champions[generation]
        return [self.meet(champion, rival, seed).winner == self.team for seed in seeds]


def _apart(before: Sequence[float], after: Sequence[float]) -> bool:
    high, low = estimate(before).high, estimate(after).low
    return high is not None and low is not None and low > high


def run(settings: Hero, seed: int) -> Result:
    evolving, testing = (np.random.default_rng([seed, stream]) for stream in range(2))
    hero = _Side(HERO_TEAM, settings.hero_machine, settings, evolving)
    swarm = _Side(SWARM_TEAM, settings.swarm_machine, settings, evolving)
    for _ in range(settings.generations):
        heroes = hero.champions.copy()
        hero.evolve(swarm.champions)
        swarm.evolve(heroes)
    seeds = [draw_seed(testing) for _ in range(settings.test_rounds)]
    last = settings.generations
    marks = sorted({last * point // _CURVE_POINTS for point in range(_CURVE_POINTS + 1)})
    measures: dict[str, float | bool] = {}
    curve: list[dict[str, float]] = [{"generation": mark} for mark in marks]
    for side, other in ((hero, swarm), (swarm, hero)):
        name, wins = TEAM_NAMES[side.team], {}
        for row, mark in zip(curve, marks, strict=True):
            arenas = seeds if mark in (0, last) else seeds[::_CURVE_SHARE]
            wins[mark] = side.wins(mark, other.champions[0], arenas)
            row[f"{name}_wins"] = float(np.mean(wins[mark]))
        measures |= {
            f"{name}_start_wins": curve[0][f"{name}_wins"],
            f"{name}_final_wins": curve[-1][f"{name}_wins"],
            f"{name}_intervals_apart": _apart(wins[0], wins[last]),
        }
    finals = [hero.meet(hero.champions[-1], swarm.champions[-1], each).winner for each in seeds]
    for team, name in TEAM_NAMES.items():
        measures[f"{name}_wins_between_finals"] = finals.count(team) / len(finals)
    return Result(measures, curve)


def _conclude(results: Results) -> dict[str, Any]:
    """For the first set-up: in how many runs each side clearly outgrew its machine."""
    runs = next(iter(results.values()))
    return {
        f"runs_with_{name}_intervals_apart": int(sum(measured(runs, f"{name}_intervals_apart")))
        for name in TEAM_NAMES.values()
    }


def hero_study(settings: Hero) -> Study[Hero]:
    return Study(
        "hero",
        {"hero": settings},
        run,
        runs=5,
        pictures=[
            Curves("hero", "generation", "hero_wins", "The hero against the swarm's machine"),
            Curves("swarm", "generation", "swarm_wins", "The swarm against the hero's machine"),
        ],
        shown=["hero_start_wins", "hero_final_wins", "swarm_start_wins", "swarm_final_wins"],
        conclude=_conclude,
    )
