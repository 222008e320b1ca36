"""Learning a course unwatched: the bot's own rtNEAT, then PPO, and trials that crown a champion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from neatrumble_server.arena.tally import COLUMNS, FORGOT, SECONDS, SUCCESS
from neatrumble_server.bots.archive import Champion
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.bots.fitness import PERIOD, Scoring
from neatrumble_server.bots.growth import gain_senses, hand_over, make_ready
from neatrumble_server.bots.match import trial
from neatrumble_server.bots.recipes import fine
from neatrumble_server.bots.skills import Skills
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.neat.settings import Breeding
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import (
    CourseArena,
    Path,
    forgets,
    points_of,
    senses_of,
)
from neatrumble_server.training.courses.refinement import CourseRefinement
from neatrumble_server.training.courses.trials import Trial, hold_trial
from neatrumble_server.training.evolution import average_tactics
from neatrumble_shared.course_checks import check_course
from neatrumble_shared.courses import COURSE_TERMS, Course, with_sliders
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

# In one call of `rush`: iterations of PPO, and rtNEAT's decisions with and without them.
_ITERATIONS, _DECISIONS_BESIDE, _DECISIONS_ALONE = 4, 8_000, 40_000
# What rtNEAT breeds is what there is to look at, so it has so many births to itself.
_BIRTHS_ALONE = 800
_BIRTHS_PER_TRIAL, _ITERATIONS_PER_TRIAL = 10, 3 * _ITERATIONS
_BIRTHS_PER_TRIAL_ONCE_PASSED = 100  # such trials are long
_PATHS = 12
_PER_FLIGHT = np.full(len(COLUMNS), SECONDS)


class Ranking(NamedTuple):
    """By slot."""

    member: Ints
    species: Ints
    fitness: Floats  # NaN until it has flown
    success: Floats  # the share of its flights
    flights: Ints
    order: list[int]  # slots from the fittest down, with the untried last


class CourseLearner:
    """It works on a copy of the bot. The same seed and calls give the same result.

    The members in one slot of each population fly together, and are ranked by the first.
    """

    def __init__(self, bot: Bot, course: Course, seed: int) -> None:
        check_course(course)
        moves = any("move" in module.controls for module in bot.recipe.layout.modules)
        if not moves and course.goal == "reach":
            raise UserError(f"{bot.name} cannot reach a beacon: none of its modules moves the ship")
        self._bot, self._rng = bot.copy(), np.random.default_rng([seed, 3])
        self._bot.rng = np.random.default_rng([seed, 4])
        make_ready(self._bot)
        if not bot.archive:
            brain = self._bot.champion
            self._bot.crown(Champion(brain.genomes, trial(brain, bot.recipe, seed), bot.rewards))
        for scored in self._bot.populations:
            scored.resize(self._bot.breeding)
        self._first_tactics = self._bot.champion.tactics
        self.births, self._ship_seconds, self._turn = 0, 0.0, 0
        self._begin(course)

    def _begin(self, course: Course) -> None:
        """A module that moves gains the course's senses even in a designed layout."""
        senses = senses_of(course)
        gain_senses(self._bot, lambda module: senses if "move" in module.controls else ())
        self._kept = [CourseArena(old) for old in self._bot.courses_besides(course)]
        self.course, self._arena = course, CourseArena(course)
        self._paths: list[Path] = []
        self._refinement: CourseRefinement | None = None
        self._forget_flights()
        self._trial = self._latest_trial = self._try(self._bot.champion)
        self._next_trial = self.births + _BIRTHS_PER_TRIAL
        self._refine_from = self.births + _BIRTHS_ALONE

    def _forget_flights(self) -> None:
        for scored in self._bot.populations:
            scored.practice[:] = scored.live[:] = 0
        self._rescore()

    def _rescore(self) -> None:
        """Call it after anything that makes the bot go by its own sliders again."""
        self._points = points_of(self.course.rewards)
        for scored in self._bot.populations:
            scored.scoring = Scoring(self._points, 0.0, _PER_FLIGHT)
            scored.population.breeding = _on_a_course(self._bot.breeding)
            scored.memory, scored.difference = np.inf, 0.0
            scored.taught = self._first_tactics if self._bot.skills else None
        self._scored = self._bot.populations[0]

    def set_course(self, course: Course) -> None:
        """The same members go on, and must all fly anew unless it is only named otherwise."""
        check_course(course)
        words = {"name": self.course.name, "description": self.course.description}
        if structs.replace(course, **words) == self.course:
            self.course = course
        else:
            self._keep_if_passed(self._bot)
            self._begin(course)

    def steer(self, changes: Mapping[str, float]) -> None:
        """Move sliders. Tallies are raw, so every member is ranked by them at once."""
        rewards = with_sliders(self.course.rewards, changes)
        if rewards.fire and not self.course.rewards.fire:
            self._refinement = None  # its guns were not explored
        elif self._refinement:
            self._refinement.task.arenas[0].log.points[:] = points_of(rewards)
        self.course = structs.replace(self.course, rewards=rewards)
        self._rescore()

    @property
    def has_skills(self) -> bool:
        return self._bot.skills is not None

    @property
    def success(self) -> float:
        """The champion's share of fresh starts, in its trial."""
        return self._trial.own.success

    @property
    def passed(self) -> bool:
        """Whether the champion passes this course, and still passes the bot's others."""
        return self._trial.passed

    @property
    def arena_hours(self) -> float:
        arenas = (self._arena, *self._kept)
        self._ship_seconds += sum(arena.take_effort() for arena in arenas)
        return self._ship_seconds / SHIP_SECONDS_PER_ARENA_HOUR

    def ranking(self) -> Ranking:
        scored, population = self._scored, self._scored.population
        flights = (scored.practice[:, SECONDS] / PERIOD).round().astype(np.int64)
        success = scored.practice[:, SUCCESS] / np.maximum(flights, 1)
        ids, species = np.array(population.ids), population.species.copy()
        return Ranking(ids, species, scored.fitness(), success, flights, scored.ranking())

    def parents(self, member: int) -> tuple[int, ...]:
        return self._scored.parents.get(member, ())

    def tallies(self, member: int) -> dict[str, float]:
        """Of its mean flight, by term."""
        record = self._scored.practice[self._slot_of(member)]
        mean = (record * PERIOD / max(record[SECONDS], PERIOD)).tolist()
        return {term.name: mean[COLUMNS.index(term.name)] for term in COURSE_TERMS}

    def brain(self, member: int) -> Brain:
        return self._brain(self._genomes(self._slot_of(member)), self._skills)

    def remove(self, member: int) -> None:
        """A child of the others takes its place."""
        self._give_birth(self._slot_of(member))

    def breed_from(self, member: int) -> None:
        """Its children take the places of the weakest tenth."""
        parent, ranking = self._slot_of(member), self.ranking()
        flown = sorted(ranking.order, key=lambda slot: bool(ranking.flights[slot]))
        for slot in [slot for slot in flown if slot != parent][-len(flown) // 10 :]:
            self._give_birth(slot, [parent])

    def best_flight(self) -> Path:
        """The champion's, from a fresh start. Looking changes nothing that follows."""
        arena = CourseArena(self.course)
        arena.seat(self._bot.champion)
        arena.fly(self.births)
        return arena.path()

    def last_flights(self) -> list[Path]:
        """Some members' latest, in `rush`."""
        return self._paths.copy()

    def rush(self) -> None:
        """Learn for a tenth of a second or so, as fast as it goes."""
        stuck = not self.passed and self.births >= self._refine_from
        refines = stuck and self._bot.recipe.refinement.share > 0
        if refines:
            self._refine()
        decisions = 0
        while decisions < (_DECISIONS_BESIDE if refines else _DECISIONS_ALONE):
            decisions += self._fly_next()
        self._try_leaders_if_due()

    def _fly_next(self) -> int:
        """A child and an older member fly by turns. Return how many decisions that took."""
        seconds = self._scored.practice[:, SECONDS]
        self._turn += 1
        if not seconds.all():
            slot = int(seconds.argmin())
        elif self._turn % 2 and (weakest := self._scored.weakest()) is not None:
            self._give_birth(slot := weakest)
        else:  # a leader, which may only have been lucky
            slot = min(self._scored.leaders(), key=lambda each: seconds[each])
        self._arena.seat(self._brain(self._genomes(slot), self._skills))
        self._credit(slot, self._arena.fly(draw_seed(self._rng)))
        self._paths = [*self._paths[1 - _PATHS :], self._arena.path()]
        return int(self._arena.flight.decisions) + 100  # a birth and a launch take time too

    def _credit(self, slot: int, tally: Floats) -> None:
        """With each flight a member also flies, unseen, one of the courses that it should keep."""
        brain = self._brain(self._genomes(slot), self._skills)
        if self._kept and forgets(brain, self._kept, self._rng):
            tally[FORGOT] = tally[SECONDS]
        self._scored.credit(self._scored.population.ids[slot], tally, live=False)

    def _give_birth(self, slot: int, parents: Sequence[int] = ()) -> None:
        if not parents:
            fitness = self._scored.fitness()
            fitness[slot] = np.nan
            parents = self._scored.population.choose_parents(fitness, self._rng)
        for scored in self._bot.populations:
            scored.put(slot, scored.child_of(parents, self._rng))
        self.births += 1

    def _refine(self) -> None:
        if not self._bot.skills:
            hand_over(self._bot)
            self._forget_flights()
        if not self._refinement:
            courses = [self.course, *(arena.course for arena in self._kept)]
            self._refinement = CourseRefinement(self._bot, courses, self._first_tactics, self._rng)
        refinement = self._refinement
        for _ in range(_ITERATIONS):
            refinement.iterate(self._latest_trial.shares())
        self._ship_seconds += sum(arena.take_effort() for arena in refinement.task.arenas)
        if refinement.iterations % _ITERATIONS_PER_TRIAL == 0:
            self._latest_trial = self._challenge((refinement.tactics,))

    def _try_leaders_if_due(self) -> None:
        if self.births < self._next_trial:
            return
        ranking = self.ranking()
        leaders = ranking.order[: max(len(ranking.order) // 10, 1)]
        if self._bot.skills:
            self._challenge((average_tactics(self._scored, leaders),))
        else:
            self._challenge(self._genomes(max(leaders, key=lambda slot: ranking.flights[slot])))
        wait = _BIRTHS_PER_TRIAL_ONCE_PASSED if self.passed else _BIRTHS_PER_TRIAL
        self._next_trial = self.births + wait

    def _challenge(self, genomes: Genomes) -> Trial:
        """A champion's tally is of a fight, which a course is meant to leave much as it was."""
        bot, skills = self._bot, self._skills
        result, reigning = self._try(self._brain(genomes, skills)), bot.best_entry()
        if reigning and result.standing(self._points) > self._trial.standing(self._points):
            if skills:
                bot.set_skills(skills)
            bot.crown(reigning._replace(genomes=genomes, rewards=bot.rewards))
            self._trial = result
            self._rescore()
        return result

    def _try(self, brain: Brain) -> Trial:
        return hold_trial(brain, self._arena, self._kept, self._rng)

    @property
    def _skills(self) -> Skills | None:
        """Those that the members fly with."""
        return self._refinement.skills if self._refinement else self._bot.skills

    def _brain(self, genomes: Genomes, skills: Skills | None) -> Brain:
        if skills:
            return skills.brain._replace(tactics=genomes[0])
        return Brain(self._bot.recipe.layout, genomes)

    def _genomes(self, slot: int) -> Genomes:
        return tuple(scored.population.genomes[slot] for scored in self._bot.populations)

    def _slot_of(self, member: int) -> int:
        if (slot := self._scored.slot_of(member)) is None:
            raise UserError("that member has left the population")
        return slot

    def result(self) -> Bot:
        """The bot with what it has learned so far. The run can go on."""
        bot = self._bot.copy()
        champion = bot.best_entry()
        assert champion is not None
        self._keep_if_passed(bot)
        bot.refound(bot.champion_genomes, champion.tally)
        bot.births += self.births
        bot.practised += self.arena_hours * SHIP_SECONDS_PER_ARENA_HOUR
        return bot

    def _keep_if_passed(self, bot: Bot) -> None:
        if self.passed:
            bot.keep_course(self.course)
            if bot.skills:
                bot.set_skills(replace(bot.skills, course_genomes=bot.skills.genomes))


def _on_a_course(breeding: Breeding) -> Breeding:
    """A flight says far more than a fight does, so members may stay, and steps be small."""
    mutation = fine(breeding.mutation)
    return structs.replace(
        breeding, species=4, pressure=4.0, lifespan=0.0, parents=0.3, mates=2, mutation=mutation
    )
