"""A bot: everything that one evolving pilot is, apart from its ship.

A blank bot has a population of whole networks for each module of its layout. Once it has skills,
it has one population, of tactics.
"""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from typing import Self

import numpy as np
from msgspec import structs

from neatrumble_server.arena.dials import APPROACH_DIAL
from neatrumble_server.arena.tally import LOST, PRAISE, RIVAL_HIT, SECONDS
from neatrumble_server.bots.advice import Advice, urge_of, weight_in, with_rules, with_weights
from neatrumble_server.bots.archive import Champion, filed, nearest
from neatrumble_server.bots.brain import Brain, Genomes, senses_dials
from neatrumble_server.bots.fitness import Scoring, amounts, weights
from neatrumble_server.bots.hall_of_fame import Rated
from neatrumble_server.bots.recipes import Recipe, fine
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.bots.skills import Boldness, Skills
from neatrumble_server.bots.strength import MatchUp, strength_of
from neatrumble_server.bots.tactics import NO_TACTICS, pruned
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.settings import Breeding
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_shared.courses import Course
from neatrumble_shared.dials import DIAL_NAMES, DIALS, UNASKED, amount_asked
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.rules import RULES_VERSION
from neatrumble_shared.strength import Strength
from neatrumble_shared.wire.limits import UNTITLED
from neatrumble_shared.wire.text import name_key

MAX_COURSES = 32
_SETTLED_HOURS = 20.0


@dataclass
class Bot:
    name: str
    recipe: Recipe
    populations: list[ScoredPopulation]
    rewards: Mapping[str, float]  # the sliders; change them with `steer`
    rng: np.random.Generator
    skills: Skills | None = None  # change them with `set_skills`
    taught: Genome = NO_TACTICS  # the genes that it took from people's flying
    advice: tuple[Advice, ...] = ()  # change it with `set_advice`
    # Who moved a slider, or favoured a kind of species, by its name. It is replaced, not edited.
    teachers: Mapping[str, str] = field(default_factory=dict)
    archive: tuple[Champion, ...] = ()
    hall_of_fame: tuple[Rated, ...] = ()
    match_ups: Mapping[str, MatchUp] = field(default_factory=dict)  # the champion's, by pilot
    courses: tuple[Course, ...] = ()  # passed, and kept in its practice; the newest last
    draft: Course | None = None  # as it is laid out at its training ground
    births: int = 0
    lessons: int = 0
    practised: float = 0.0  # ship-seconds of headless practice, opponents' included
    rules_version: int = RULES_VERSION  # under which it was made, or last practised
    goals: tuple[float, ...] = field(init=False)  # by dial: the amount that its slider asks for

    def __post_init__(self) -> None:
        self.rescore()

    def copy(self) -> Self:
        """Genomes are shared, since they never change, so this is quick."""
        populations = [scored.copy() for scored in self.populations]
        return replace(self, populations=populations, rng=copy.deepcopy(self.rng))

    def steer(self, changes: Mapping[str, float]) -> None:
        """Move sliders. Every genome is ranked by the new payments from now on."""
        rewards, before, goals = check_rewards(changes), self.best_entry(), self.goals
        if rewards.items() <= self.rewards.items():
            return
        moved = {term for term, value in rewards.items() if value != self.rewards[term]}
        self.teachers = {name: who for name, who in self.teachers.items() if name not in moved}
        self.rewards = {**self.rewards, **rewards}
        self.rescore()
        for scored in self.populations:
            scored.live[:, PRAISE] = 0  # it was for the old behaviour, and would hold on to it
            if self.goals != goals:
                scored.fade(self.recipe.episode_seconds)
        if (champion := self.best_entry()) is not before and champion:
            self.refound(self.champion_genomes, champion.tally)

    def rescore(self) -> None:
        """Work out all that follows from the sliders, the recipe, the skills and the archive."""
        recipe = self.recipe
        self.goals = (UNASKED,) * len(DIALS)
        if recipe.dials and any(positions := [self.rewards[name] for name in DIAL_NAMES]):
            if senses_dials(recipe.layout) and positions[APPROACH_DIAL] > 0:
                # Networks of format 2 fall short of their goal, and so were asked for more.
                positions[APPROACH_DIAL] **= 1 / DIALS[APPROACH_DIAL].curve
            self.goals = tuple(map(amount_asked, DIAL_NAMES, positions, self.usual_amounts))
        for scored, module in zip(self.populations, recipe.layout.modules, strict=False):
            scored.memory, scored.population.breeding = recipe.memory_seconds, self.breeding
            if self.skills:
                points, tactics = weights(self.rewards, recipe, None, self.boldness), recipe.tactics
                scored.scoring = Scoring(
                    points, tactics.episode_seconds * recipe.schooling.learners
                )
                scored.taught, scored.parsimony = self.prior, tactics.parsimony
                scored.pinned = frozenset(urge_of(one.rule) for one in self.advice if one.pinned)
                scored.difference = tactics.difference
            else:
                doubt = recipe.schooling.episode_seconds if recipe.practises else 0.0
                points = weights(self.rewards, recipe, module, self.boldness)
                # A beginner loses most fights. If those cost extra, it learns to keep away.
                points[[RIVAL_HIT, LOST]] = 0.0
                scored.scoring = Scoring(points, doubt)

    @property
    def boldness(self) -> float:
        """Whoever moves a slider may well be asking for a quiet game."""
        if self.recipe.schooling.kills_a_minute == 0 or self.rewards != DEFAULT_REWARDS:
            return 0.0
        return sum(self.skills.boldness if self.skills else Boldness())

    @property
    def usual_amounts(self) -> list[float]:
        """By dial: the amount that it shows while that dial is at 0."""
        usual = []
        for place, dial in enumerate(DIALS):
            unasked = [entry for entry in self.archive if entry.rewards[dial.name] == 0]
            entry = nearest(unasked, {**self.rewards, **dict.fromkeys(DIAL_NAMES, 0.0)})
            usual.append(float(amounts(entry.tally)[place]) if entry else dial.usual)
        return usual

    @property
    def strength(self) -> Strength | None:
        return strength_of(self.match_ups)

    @property
    def breeding(self) -> Breeding:
        if self.skills:
            return self.recipe.tactics.breeding
        breeding = self.recipe.breeding
        return (
            structs.replace(breeding, mutation=fine(breeding.mutation))
            if self.courses
            else breeding
        )

    @property
    def evolved_hours(self) -> float:
        """Under the sliders as they stand."""
        entry = self.best_entry()
        return entry.hours if entry and entry.rewards == self.rewards else 0.0

    @property
    def prior(self) -> Genome:
        """The genes that people gave it, toward which parsimony draws its tactics."""
        return with_rules(self.taught, tuple(one.rule for one in self.advice if not one.dropped))

    def best_entry(self) -> Champion | None:
        return nearest(self.archive, self.rewards)

    def brain(self, genomes: Genomes) -> Brain:
        """The bot as it flies with one genome of each population."""
        if self.skills:
            return Brain(self.skills.layout, self.skills.genomes, self.goals, genomes[0])
        return Brain(self.recipe.layout, genomes, self.goals, self.prior)

    @property
    def champion(self) -> Brain:
        return self.brain(self.champion_genomes)

    @property
    def champion_genomes(self) -> Genomes:
        """Those of the sliders nearest to its own, or else the fittest members."""
        if entry := self.best_entry():
            return (pruned(entry.genomes[0], self.prior),) if self.skills else entry.genomes
        return tuple(s.population.genomes[s.ranking()[0]] for s in self.populations)

    def crown(self, champion: Champion) -> None:
        self.archive = filed(self.archive, champion) if self.recipe.archive else (champion,)
        self.rescore()

    def refound(self, genomes: Genomes, tally: Floats | None = None) -> None:
        """Fill each population with copies of one genome, which have flown once as a tally says."""
        first_id, self.populations = max(s.population.next_id for s in self.populations), []
        for genome in genomes:
            scored = ScoredPopulation.untried(
                [genome] * self.breeding.size, self.breeding, first_id
            )
            if tally is not None:
                scored.practice[:] = tally * self.recipe.episode_seconds / tally[SECONDS]
            self.populations.append(scored)
        self.rescore()

    def set_skills(self, skills: Skills, tally: Floats | None = None) -> None:
        """Its first skills need a tally of their flying. Its tactics begin as only its advice."""
        first, self.skills = self.skills is None, skills
        self.recipe = structs.replace(self.recipe, layout=skills.layout)
        if first:
            assert tally is not None
            # Skills are made for the default sliders, so there only lasting gains should count.
            hours = _SETTLED_HOURS if self.rewards == DEFAULT_REWARDS else 0.0
            self.archive = (Champion((self.prior,), tally, self.rewards, hours),)
            self.refound((self.prior,), tally)
        self.rescore()

    def instil(self, genes: Genome) -> None:
        """Add genes to every member and champion of a bot with skills, and hold them there."""
        self.taught = weighted_sum([self.taught, genes], [1.0, 1.0])
        self._edit_tactics(lambda genome: weighted_sum([genome, genes], [1.0, 1.0]))

    def set_advice(self, advice: tuple[Advice, ...]) -> None:
        """Each rule that comes, goes or is pinned is set so in every member and champion.

        A bot without skills has no tactics to evolve, and follows its advice as it was given.
        """
        before, after = (
            {(one.rule, one.pinned) for one in each if not one.dropped}
            for each in (self.advice, advice)
        )
        self.advice = advice
        # Opposite rules are one gene.
        genes = {(rule.condition, urge_of(rule)): rule for rule, _ in sorted(before ^ after)}
        if genes and self.skills:
            weights = {rule: weight_in(self.prior, rule) for rule in genes.values()}
            self._edit_tactics(cache(lambda genome: with_weights(genome, weights)))

    def unadvised(self) -> Self:
        (bot := self.copy()).set_advice(())
        return bot

    def _edit_tactics(self, edited: Callable[[Genome], Genome]) -> None:
        [scored] = self.populations
        scored.population.genomes = list(map(edited, scored.population.genomes))
        scored.fade(self.recipe.episode_seconds)
        self.archive = tuple(c._replace(genomes=(edited(*c.genomes),)) for c in self.archive)
        self.rescore()

    def give_birth(self) -> None:
        """One step of rtNEAT in each population, for the live game. The children are untried."""
        if not self.recipe.practises:
            self.archive = ()  # no lesson will renew the champion, so the fittest must serve
        for scored in self.populations:
            child = scored.breed_gently(self.rng) if self.archive else scored.breed(self.rng)[0]
            self.births += scored.admit(child) is not None

    def courses_besides(self, course: Course) -> tuple[Course, ...]:
        """Those that it keeps on passing this one: all but its twin, or its earlier version."""
        key = name_key(course.name)
        others = tuple(
            kept
            for kept in self.courses
            if not kept.flies_like(course) and (key == UNTITLED or name_key(kept.name) != key)
        )
        if len(others) >= MAX_COURSES:
            raise UserError(
                f"{self.name} keeps {MAX_COURSES} courses, which is the limit; "
                "`neatrumble-server course forget` drops one from a save of it"
            )
        return others

    def keep_course(self, course: Course) -> None:
        """Drawn courses are all untitled, so each gets a name to be told apart by."""
        others = self.courses_besides(course)
        if name_key(course.name) == UNTITLED:
            taken = {name_key(kept.name) for kept in others}
            name = next(name for n in count(1) if (name := f"drawn {n}") not in taken)
            course = structs.replace(course, name=name)
        self.courses = (*others, course)

    def forget_course(self, name: str) -> None:
        self.courses = tuple(kept for kept in self.courses if name_key(kept.name) != name_key(name))
