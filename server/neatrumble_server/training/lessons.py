"""A lesson: a stretch of headless rtNEAT for one bot, closed by a title match.

One coordinator breeds, in batches of a fixed size, and takes the outcomes in order. So the result
does not depend on the workers, and between two lessons the bot is the whole state of a run.
"""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from neatrumble_server.bots.archive import NICHES, holder
from neatrumble_server.bots.bot import Bot
from neatrumble_server.training.evaluator import Evaluator, Genomes
from neatrumble_server.training.leaps import ARENAS_PER_LEAP, try_leap
from neatrumble_server.training.rollouts import RolloutBatch
from neatrumble_server.training.titles import (
    CONTENDERS,
    LEAST_ARENAS,
    crown,
    hold_title_match,
    leaders,
)
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

_ARENAS_PER_BATCH = 6
# The next batch is bred while this many fly, so that workers do not wait for the coordinator.
_BATCHES_IN_FLIGHT = 2
_TITLE_SHARE = 0.1
SHORTEST_LESSON = CONTENDERS * LEAST_ARENAS + _ARENAS_PER_BATCH  # in arenas
_MOST_LEAPS = 10
# After this a bot can fly and aim, so its champion is worth guarding and setting out from.
_YOUTH_HOURS = 16
# The leaders of this last share of a lesson are averaged into one contender.
_TRAIL_SHARE = 0.4


class _Entry(NamedTuple):
    genomes: Genomes
    members: list[int] | None  # None for children, who become members when they have flown


def give_lesson(bot: Bot, evaluator: Evaluator, ship_seconds: float) -> None:
    """Spend up to so much effort; every few lessons, on the archive's answer to other rewards."""
    share = bot.recipe.schooling.excursions if bot.recipe.archive and _grown_up(bot) else 0.0
    excursion = int(bot.lessons * share)
    if int((bot.lessons + 1) * share) > excursion and bot.schooled_for == bot.rewards:
        make_excursion(bot, evaluator, ship_seconds, NICHES[excursion % len(NICHES)])
    else:
        _school(bot, evaluator, ship_seconds)
    bot.lessons += 1


def _grown_up(bot: Bot) -> bool:
    return bot.practised >= _YOUTH_HOURS * SHIP_SECONDS_PER_ARENA_HOUR


def make_excursion(
    bot: Bot, evaluator: Evaluator, ship_seconds: float, niche: Mapping[str, float]
) -> None:
    """School a copy under other rewards, and keep only its champion."""
    scout = bot.copy()
    scout.steer(niche)
    _school(scout, evaluator, ship_seconds)
    crown(bot, scout.archive[-1])
    bot.rng, bot.practised = scout.rng, scout.practised


def _school(bot: Bot, evaluator: Evaluator, ship_seconds: float) -> None:
    arenas = int(ship_seconds / evaluator.arena_cost(bot))
    title_arenas = max(round(arenas * _TITLE_SHARE / CONTENDERS), LEAST_ARENAS)
    arenas -= title_arenas * CONTENDERS
    among_people = bot.stakes != 1
    # Among people a champion is up against something new, and has proved nothing yet.
    proven = holder(bot.archive, bot.rewards) is not None and not among_people
    settled = proven and _grown_up(bot)
    if bot.schooled_for and bot.schooled_for != bot.rewards and bot.recipe.archive:
        arenas -= _change_course(bot, evaluator, arenas // 2, settled=settled)
    elif among_people and bot.recipe.archive and _grown_up(bot) and (answer := bot.best_entry()):
        # Over many lessons the populations wander off, and would refine a worse bot than this.
        bot.adopt(answer, wholly=True)
    bot.schooled_for = bot.rewards
    trail = _evolve(bot, evaluator, arenas)
    champion = hold_title_match(bot, evaluator, title_arenas, trail, settled=settled)
    if bot.recipe.archive:
        bot.adopt(champion)


def _change_course(bot: Bot, evaluator: Evaluator, arenas: int, *, settled: bool) -> int:
    """Move the populations to the best answer to new rewards. Return the arenas that it took."""
    leaps = min(arenas // ARENAS_PER_LEAP, _MOST_LEAPS)
    for _ in range(leaps):
        try_leap(bot, evaluator, settled=settled)
    if answer := bot.best_entry():
        bot.adopt(answer, wholly=True)
    return leaps * ARENAS_PER_LEAP


def _evolve(bot: Bot, evaluator: Evaluator, arenas: int) -> list[Genomes]:
    """Return the trail of the leaders."""
    for scored in bot.populations:
        scored.level(bot.recipe.schooling.episode_seconds)
    flying: deque[tuple[list[_Entry], RolloutBatch]] = deque()
    trail = []
    for flown in range(0, arenas, _ARENAS_PER_BATCH):
        count = min(_ARENAS_PER_BATCH, arenas - flown) * evaluator.crew_size(bot)
        entries = _untried(bot, [entry for batch, _ in flying for entry in batch])[:count]
        entries += _children(bot, count - len(entries))
        flying.append((entries, evaluator.send(bot, [entry.genomes for entry in entries])))
        if len(flying) == _BATCHES_IN_FLIGHT:
            _take_in(bot, evaluator, *flying.popleft())
        if flown >= arenas * (1 - _TRAIL_SHARE):
            trail.append(leaders(bot)[1])
    while flying:
        _take_in(bot, evaluator, *flying.popleft())
    return trail


def _untried(bot: Bot, flying: list[_Entry]) -> list[_Entry]:
    """Members that have never flown, each with the fittest of modules that have none."""
    waiting, fittest = [], []
    for module, (scored, points) in enumerate(zip(bot.populations, bot.points, strict=True)):
        away = {entry.members[module] for entry in flying if entry.members}
        waiting.append([s for s in scored.untried_slots() if scored.population.ids[s] not in away])
        fittest.append(scored.ranking(points)[0])
    entries = []
    populations = [scored.population for scored in bot.populations]
    for _ in range(max(map(len, waiting))):
        slots = [
            queue.pop() if queue else best for queue, best in zip(waiting, fittest, strict=True)
        ]
        places = list(zip(populations, slots, strict=True))
        genomes = tuple(population.genomes[slot] for population, slot in places)
        entries.append(_Entry(genomes, [population.ids[slot] for population, slot in places]))
    return entries


def _children(bot: Bot, count: int) -> list[_Entry]:
    broods = []
    for scored, points in zip(bot.populations, bot.points, strict=True):
        fitness = scored.fitness(points)
        broods.append([scored.population.breed(fitness, bot.rng) for _ in range(count)])
    return [_Entry(genomes, None) for genomes in zip(*broods, strict=True)]


def _take_in(bot: Bot, evaluator: Evaluator, entries: list[_Entry], batch: RolloutBatch) -> None:
    for entry, tally in zip(entries, evaluator.tallies(bot, batch), strict=True):
        for module, scored in enumerate(bot.populations):
            if entry.members is None:
                bot.births += scored.admit(entry.genomes[module], bot.points[module], tally)
            else:
                scored.credit(entry.members[module], tally, bot.recipe.memory_seconds, live=False)
