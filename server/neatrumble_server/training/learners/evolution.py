"""Evolution: a stretch of headless rtNEAT, in which each child flies once."""

from collections import deque
from typing import NamedTuple

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.neat.crossover import cross
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.rollouts import RolloutBatch

_ARENAS_PER_BATCH = 6
# The next batch is bred while this many fly, so that workers do not wait for the coordinator.
_BATCHES_IN_FLIGHT = 2
# The leaders of this last share of the stretch are averaged into one contender.
_TRAIL_SHARE = 0.4


class _Entry(NamedTuple):
    genomes: Genomes
    members: list[int] | None  # None for children, who become members when they have flown


def evolve(bot: Bot, evaluator: Evaluator, ship_seconds: float) -> list[Genomes]:
    """Propose the average of the recent leaders, and the fittest."""
    schooling = bot.recipe.schooling
    arenas = int(ship_seconds / schooling.arena_cost)
    for scored in bot.populations:
        scored.level(schooling.episode_seconds)
    flying: deque[tuple[list[_Entry], RolloutBatch]] = deque()
    trail = []
    for flown in range(0, arenas, _ARENAS_PER_BATCH):
        count = min(_ARENAS_PER_BATCH, arenas - flown) * schooling.learners
        entries = _untried(bot, [entry for batch, _ in flying for entry in batch])[:count]
        entries += _children(bot, count - len(entries))
        flying.append((entries, evaluator.send(bot, [entry.genomes for entry in entries])))
        if len(flying) == _BATCHES_IN_FLIGHT:
            _take_in(bot, evaluator, *flying.popleft())
        if flown >= arenas * (1 - _TRAIL_SHARE):
            trail.append(_leaders(bot))
    while flying:
        _take_in(bot, evaluator, *flying.popleft())
    by_module = zip(_leaders(bot), *trail, strict=True)
    return [tuple(cross(first, rest, True, 0) for first, *rest in by_module), bot.fittest()]


def _leaders(bot: Bot) -> Genomes:
    """Each leader is good partly by luck, and their mutations cancel out in their average."""
    averages = []
    for scored, points in zip(bot.populations, bot.points, strict=True):
        ranking = scored.ranking(points)
        first, *others = (
            scored.population.genomes[s] for s in ranking[: max(len(ranking) // 3, 1)]
        )
        averages.append(cross(first, others, True, 0))
    return tuple(averages)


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
    broods, breeding = [], bot.breeding
    for scored, points in zip(bot.populations, bot.points, strict=True):
        fitness = scored.fitness(points)
        broods.append([scored.population.breed(fitness, bot.rng, breeding) for _ in range(count)])
    return [_Entry(genomes, None) for genomes in zip(*broods, strict=True)]


def _take_in(bot: Bot, evaluator: Evaluator, entries: list[_Entry], batch: RolloutBatch) -> None:
    for entry, tally in zip(entries, evaluator.tallies(bot, batch), strict=True):
        for module, scored in enumerate(bot.populations):
            if entry.members is None:
                bot.births += scored.admit(entry.genomes[module], bot.points[module], tally)
            else:
                scored.credit(entry.members[module], tally, bot.recipe.memory_seconds, live=False)
