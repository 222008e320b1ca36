"""A lesson: a stretch of headless rtNEAT for one bot, closed by a title match.

One coordinator breeds, in batches of a fixed size, and takes the outcomes in order. So the result
does not depend on the workers, and between two lessons the bot is the whole state of a run.
"""

from collections import deque
from typing import NamedTuple

from msgspec.structs import replace

from neatrumble_server.bots.archive import NICHES, filed
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain
from neatrumble_server.neat.settings import Mutation
from neatrumble_server.training.drill import Drill
from neatrumble_server.training.flights import Sortie
from neatrumble_server.training.titles import CONTENDERS, hold_title_match

_ARENAS_PER_BATCH = 6
# The next batch is bred while this many fly, so that workers do not wait for the coordinator.
_BATCHES_IN_FLIGHT = 2
_TITLE_SHARE = 0.12
# Under new rewards, the first batches leap far more often.
_RESTLESS_BATCHES, _RESTLESS_BOLDNESS = 4, 0.4


class _Entry(NamedTuple):
    brain: Brain
    members: list[int] | None  # None for children, who become members when they have flown


def give_lesson(bot: Bot, drill: Drill, ship_seconds: float) -> None:
    """Spend up to so much effort; every few lessons, on the archive's answer to other rewards."""
    share = bot.recipe.schooling.excursions if bot.recipe.archive else 0.0
    excursion = int(bot.lessons * share)
    if int((bot.lessons + 1) * share) > excursion and bot.schooled_for == bot.rewards:
        _make_excursion(bot, drill, ship_seconds, NICHES[excursion % len(NICHES)])
    else:
        _school(bot, drill, ship_seconds)
    bot.lessons += 1


def _make_excursion(bot: Bot, drill: Drill, ship_seconds: float, niche: dict[str, float]) -> None:
    scout = bot.copy()
    scout.steer(niche)
    _school(scout, drill, ship_seconds)
    bot.archive = filed(bot.archive, scout.archive[-1])
    bot.rng, bot.practised = scout.rng, scout.practised


def _school(bot: Bot, drill: Drill, ship_seconds: float) -> None:
    restless = bot.schooled_for != bot.rewards
    if restless and bot.recipe.archive and (answer := bot.answer()):
        bot.adopt(answer, bot.recipe.breeding.size // 3)
    bot.schooled_for = bot.rewards
    arenas = int(ship_seconds / drill.arena_cost(bot))
    title_arenas = max(round(arenas * _TITLE_SHARE / CONTENDERS), 1)
    arenas -= title_arenas * CONTENDERS
    flying: deque[tuple[list[_Entry], Sortie]] = deque()
    learners = bot.recipe.schooling.learners
    for batch, flown in enumerate(range(0, arenas, _ARENAS_PER_BATCH)):
        leaping = restless and batch < _RESTLESS_BATCHES
        boldness = _RESTLESS_BOLDNESS if leaping else bot.recipe.schooling.bold
        entries = _enter(bot, min(_ARENAS_PER_BATCH, arenas - flown) * learners, boldness, batch)
        brains = [entry.brain for entry in entries]
        crews = [brains[first : first + learners] for first in range(0, len(brains), learners)]
        flying.append((entries, drill.send(bot, crews)))
        if len(flying) == _BATCHES_IN_FLIGHT:
            _take_in(bot, *flying.popleft())
    while flying:
        _take_in(bot, *flying.popleft())
    hold_title_match(bot, drill, title_arenas)


def _leap(mutation: Mutation) -> Mutation:
    return replace(mutation, rescale=0.7, most_nudge=min(4 * mutation.most_nudge, 100))


def _enter(bot: Bot, count: int, boldness: float, batch: int) -> list[_Entry]:
    """Pick who flies a batch: members that are untried or worth another look, then children."""
    layout, rng = bot.recipe.layout, bot.rng
    populations = [stable.population for stable in bot.stables]
    pairs = list(zip(bot.stables, bot.points, strict=True))
    fitnesses = [stable.fitness(points) for stable, points in pairs]
    rankings = [stable.ranking(points) for stable, points in pairs]
    size = min(map(len, populations))
    untried = min(max(int((fitness != fitness).sum()) for fitness in fitnesses), size)
    if untried:
        # The batch before is still in the air, so alternate ends of the untried.
        ranks = list(range(-untried, 0))[:: -1 if batch % 2 else 1][:count]
    else:
        ranks = list(range(min(round(count * bot.recipe.schooling.retests), size)))
    entries = []
    for rank in ranks:
        slots = list(zip(populations, (ranking[rank] for ranking in rankings), strict=True))
        genomes = tuple(population.genomes[slot] for population, slot in slots)
        entries.append(_Entry(Brain(layout, genomes), [p.ids[slot] for p, slot in slots]))
    leap = _leap(bot.recipe.breeding.mutation)
    while len(entries) < count:
        genomes = tuple(
            population.breed(fitness, rng, leap if rng.random() < boldness else None)
            for population, fitness in zip(populations, fitnesses, strict=True)
        )
        entries.append(_Entry(Brain(layout, genomes), None))
    return [entries[index] for index in rng.permutation(count).tolist()]


def _take_in(bot: Bot, entries: list[_Entry], sortie: Sortie) -> None:
    learners, memory = bot.recipe.schooling.learners, bot.recipe.memory_seconds
    tallies = (tally for outcome in sortie.outcomes() for tally in outcome.tallies[:learners])
    for entry, tally in zip(entries, tallies, strict=True):
        for module, stable in enumerate(bot.stables):
            if entry.members is None:
                bot.births += stable.admit(entry.brain.genomes[module], bot.points[module], tally)
            else:
                stable.credit(entry.members[module], tally, memory, live=False)
    bot.practised += sortie.ship_seconds
