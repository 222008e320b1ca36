"""Practice beside the live game: a worker gives a copy of a bot one lesson.

assignment = assign(bot, recordings)  # quick, on the game's thread
report = practise(assignment)         # slow, in a worker
absorb(bot, assignment, report, kin)  # quick again
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.ghost import fit_ghost
from neatrumble_server.bots.hall_of_fame import with_entries
from neatrumble_server.bots.recording import Recording
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.bots.skills import Skills
from neatrumble_server.neat.crossover import mean_of
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.environments import PLAIN, Environment
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson
from neatrumble_server.training.opponents import Company
from neatrumble_server.training.rating import measure_strength
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

LESSON_ARENA_HOURS = 1.0
_MAX_GHOSTS = 4


class Assignment(NamedTuple):
    bot: Bot  # a copy
    recordings: list[bytes]  # of people's play, for ghosts
    arena_hours: float
    environment: Environment
    frozen: bool  # only its tactics learn


def assign(
    bot: Bot,
    recordings: Iterable[Recording] = (),
    arena_hours: float = LESSON_ARENA_HOURS,
    environment: Environment = PLAIN,
    *,
    frozen: bool = False,
) -> Assignment:
    trainee, people = bot.copy(), list(recordings)
    rng = trainee.rng = np.random.default_rng(draw_seed(bot.rng))
    packed = [people[one].packed() for one in sorted(rng.permutation(len(people))[:_MAX_GHOSTS])]
    return Assignment(trainee, packed, arena_hours, environment, frozen)


def practise(assignment: Assignment) -> Bot:
    """Return the copy as it is after the lesson."""
    trainee, executor = assignment.bot.copy(), InlineExecutor()
    ghosts = [ghost.brain for ghost in map(fit_ghost, assignment.recordings) if ghost]
    effort = assignment.arena_hours * SHIP_SECONDS_PER_ARENA_HOUR
    company = Company((), ghosts, [assignment.environment])
    give_lesson(trainee, executor, effort, company, frozen=assignment.frozen)
    measure_strength(trainee, executor, effort)
    return trainee


def shares_practice(bot: Bot, other: Bot) -> bool:
    """They have the same skills, and would practise them alike."""
    if not (bot.skills and other.skills and bot.skills.digest == other.skills.digest):
        return False
    ours, theirs = (
        (each.courses, *(getattr(each.recipe, part) for part in _PRACTICE)) for each in (bot, other)
    )
    return ours == theirs


_PRACTICE = ("layout", "practises", "credit", "costs", "schooling", "refinement")


def absorb(bot: Bot, assignment: Assignment, report: Bot, kin: Iterable[Bot] = ()) -> None:
    """Take in a lesson. `kin` are the bots that share its practice, and get the new skills too."""
    sent = assignment.bot
    reshaped = bool(report.skills) != bool(sent.skills) or (
        not report.skills and report.recipe.layout != sent.recipe.layout
    )
    # Members that were bred before people steered, advised or voted would displace those that obey.
    advice, judged = bot.advice, bot.teachers is sent.teachers
    if reshaped or (report.rewards == bot.rewards and advice == sent.advice and judged):
        if not reshaped:
            for parts in zip(bot.populations, sent.populations, report.populations, strict=True):
                _merge(*parts)
        bot.populations = report.populations
    skills = _newest(bot.skills, sent.skills, report.skills)
    bot.recipe, bot.skills, bot.archive = report.recipe, skills, report.archive
    bot.match_ups, bot.rules_version = report.match_ups, report.rules_version
    bot.hall_of_fame = with_entries(bot.hall_of_fame, report.hall_of_fame)
    bot.births += report.births - sent.births
    bot.lessons, bot.practised = report.lessons, report.practised
    # The archive is the lesson's, so it has yet to hear what people have advised meanwhile.
    bot.advice = report.advice
    bot.rescore()
    if advice != sent.advice:
        bot.set_advice(advice)
    if skills:
        for each in (bot, *kin):
            each.set_skills(skills)


def _newest(now: Skills | None, sent: Skills | None, learned: Skills | None) -> Skills | None:
    """Another bot's lesson may have moved the skills meanwhile. Then both count alike."""
    if not (now and sent and learned) or now is sent:
        return learned
    alike = now.layout == learned.layout and len(now.actors) == len(learned.actors)
    if learned.digest == sent.digest or not alike:
        return now
    genomes, actors, critics = (
        tuple(map(mean_of, zip(*pair, strict=True)))
        for pair in (
            (now.genomes, learned.genomes),
            (now.actors, learned.actors),
            (now.critics, learned.critics),
        )
    )
    hours = now.hours + learned.hours - sent.hours
    return replace(now, genomes=genomes, actors=actors, critics=critics, hours=hours)


def _merge(home: ScoredPopulation, sent: ScoredPopulation, schooled: ScoredPopulation) -> None:
    """Give the lesson's population what the live game has added meanwhile."""
    population, first_new = schooled.population, sent.population.next_id
    born_live = home.population.next_id - first_new
    population.ids = [id + born_live if id >= first_new else id for id in population.ids]
    population.next_id += born_live
    schooled.parents, schooled.engaged = {}, home.engaged
    for slot, member in enumerate(population.ids):
        if (own := home.slot_of(member)) is not None:
            schooled.live[slot] = home.live[own]
    # A member that is flying, or that people have tested, has yet to be judged by that.
    for own in home.spared(home.fitness()):
        member = home.population.ids[own]
        if member not in population.ids and (free := schooled.weakest()) is not None:
            population.genomes[free], population.ids[free] = home.population.genomes[own], member
            species = int(home.population.species[own])
            population.species[free] = species if member < first_new else population.species[0]
            schooled.practice[free], schooled.live[free] = home.practice[own], home.live[own]
