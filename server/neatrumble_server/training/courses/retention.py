"""Lessons for a bot that has passed courses, whose champion must go on flying them."""

import numpy as np

from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes
from neatrumble_server.compiled import Floats
from neatrumble_server.training.courses.course_arena import CourseArena
from neatrumble_server.training.courses.refiner import Refiner
from neatrumble_server.training.courses.trials import check_kept
from neatrumble_server.training.courses.variation import has_fought, without_steering

_FLIGHTS = 60
_UPDATES, _ROUNDS = 12, 2  # of refinement


def prepare_first_fight(bot: Bot) -> None:
    """Steering that was learned only on courses is a worse start for a fighter than none.

    The actor gets the courses back from the champion, by distillation.
    """
    if not has_fought(bot):
        bot.refine_from(tuple(without_steering(actor) for actor, _ in bot.actor_critics))


def retain_courses(bot: Bot, champion: ArchiveEntry, former: ArchiveEntry | None) -> ArchiveEntry:
    """A champion that fails a course is refined on it. If that does not bring it up to the one
    before it, that one stays.
    """
    arenas = [CourseArena(course) for course in bot.courses]

    def shortfalls(genomes: Genomes) -> Floats:
        brain = Brain(bot.recipe.layout, genomes)
        shares = [check_kept(brain, arena, bot.rng, _FLIGHTS).success for arena in arenas]
        bot.practised += sum(arena.take_effort() for arena in arenas)
        pairs = zip(bot.courses, shares, strict=True)
        return np.array([max(course.pass_mark - share, 0.0) for course, share in pairs])

    lacking = shortfalls(champion.genomes)
    if lacking.any() and bot.actor_critics:
        refiner = Refiner(bot, champion.genomes, bot.courses, bot.rng)
        for _ in range(_ROUNDS):
            for _ in range(_UPDATES):
                refiner.update(lacking + 0.05)
            if (left := shortfalls(refiner.genomes)).sum() < lacking.sum():
                champion, lacking = champion._replace(genomes=refiner.genomes), left
            if not lacking.any():
                break
        bot.practised += refiner.take_effort()
    if lacking.any() and former and shortfalls(former.genomes).sum() < lacking.sum():
        champion = former._replace(rewards=champion.rewards)
    bot.crown(champion)
    return champion
