"""A stretch of rtNEAT in headless arenas, and the champion that comes of it."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import FORGOT, MISSED, SECONDS
from neatrumble_server.bots.advice import DROPPED_BELOW, Advice, share_in
from neatrumble_server.bots.archive import Champion
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Genomes
from neatrumble_server.bots.fitness import missed
from neatrumble_server.bots.scored_population import Child, ScoredPopulation
from neatrumble_server.bots.species import styles
from neatrumble_server.bots.tactics import NO_TACTICS, pruned
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.crossover import mean_of, with_weights_of
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_server.rng import draw_seed
from neatrumble_server.training.courses.course_arena import CourseArena, forgets
from neatrumble_server.training.environments import draw_environment
from neatrumble_server.training.opponents import Company, Opponents
from neatrumble_server.training.rollouts import Rollout, RolloutBatch
from neatrumble_shared.rules import SHIP_SECONDS_PER_ARENA_HOUR

# The next batch is bred while this many fly, so that workers do not wait for the coordinator.
_BATCHES_IN_FLIGHT = 2
_BATCH_SHARE = 0.2  # of the population
# The champion is the average of the leaders over about this last share of the evolution.
_AVERAGED_SHARE, _MOST_AVERAGED_HOURS = 0.2, 4.0
# While the beacon earns nothing it is mostly absent, or bots come to steer by it.
_IDLE_BEACON = 0.15
# Pick-ups are too rare to learn from, so a bot whose slider is beyond this gets more of them.
_KEEN = 0.1
_OWN_SHARE = 0.8

Entrant = Child | int  # a child, which is admitted once it has flown, or a member's id


class _Flight(NamedTuple):
    entrants: Sequence[Entrant]  # by population
    genomes: Genomes


def evolve(bot: Bot, executor: Executor, ship_seconds: float, company: Company) -> None:
    """Spend up to so much effort on the bot's populations, and crown their leaders' average."""
    schooling, opponents = (
        bot.recipe.schooling,
        Opponents(bot, company, _OWN_SHARE if bot.skills else 0.0),
    )
    seconds = bot.recipe.tactics.episode_seconds if bot.skills else schooling.episode_seconds
    arenas = max(int(ship_seconds / (schooling.seats * seconds)), 1)
    each = 1 if bot.skills else schooling.learners  # genomes in an arena
    together = max(int(bot.breeding.size * _BATCH_SHARE / each**0.5), 1)
    courses, entry = [CourseArena(course) for course in bot.courses], bot.best_entry()
    champion = entry._replace(rewards=bot.rewards, hours=bot.evolved_hours) if entry else None
    began = champion.hours if champion else 0.0
    flying: deque[tuple[list[_Flight], RolloutBatch]] = deque()
    while arenas or flying:
        if arenas and len(flying) < _BATCHES_IN_FLIGHT:
            count = min(together, arenas)
            flights = _flights(bot, count * each, [f for b, _ in flying for f in b])
            rollouts = _rollouts(bot, flights, each, seconds, opponents, company)
            flying.append((flights, RolloutBatch(executor, rollouts)))
            arenas -= count
            continue
        flights, batch = flying.popleft()
        tallies = np.concatenate([out.tallies[: schooling.learners] for out in batch.outcomes()])
        tallies = tallies.reshape(len(flights), -1, tallies.shape[1]).sum(1)
        for flight, tally in zip(flights, tallies, strict=True):
            if courses and forgets(bot.brain(flight.genomes), courses, bot.rng):
                tally[FORGOT] = tally[SECONDS]
            tally[MISSED] = missed(tally, bot.goals)
            _credit(bot, flight, tally)
        bot.practised += batch.ship_seconds + sum(arena.take_effort() for arena in courses)
        champion = _averaged(bot, champion, batch.ship_seconds / SHIP_SECONDS_PER_ARENA_HOUR)
    assert champion is not None
    _crown(bot, champion)
    if bot.skills:
        _review_advice(bot, champion, champion.hours - began)


def _flights(bot: Bot, count: int, away: Sequence[_Flight]) -> list[_Flight]:
    """Members that have never flown go first. The rest are children."""
    by_population = []
    for index, scored in enumerate(bot.populations):
        ids, busy = scored.population.ids, [flight.entrants[index] for flight in away]
        slots = [slot for slot in scored.untried_slots() if ids[slot] not in busy]
        entrants: list[Entrant] = [ids[slot] for slot in slots[:count]]
        genomes = [scored.population.genomes[slot] for slot in slots[:count]]
        children = scored.breed(bot.rng, count - len(entrants))
        genomes += (child.genome for child in children)
        by_population.append(list(zip([*entrants, *children], genomes, strict=True)))
    return [_Flight(*zip(*pairs, strict=True)) for pairs in zip(*by_population, strict=True)]


def _rollouts(
    bot: Bot,
    flights: Sequence[_Flight],
    each: int,
    seconds: float,
    opponents: Opponents,
    company: Company,
) -> list[Rollout]:
    learners, rollouts = bot.recipe.schooling.learners, []
    for first in range(0, len(flights), each):
        crew = [bot.brain(flight.genomes) for flight in flights[first : first + each]]
        crew *= learners // each
        scenario, sides = draw_environment(bot, company.environments, tactics=bool(bot.skills))
        rollouts.append(
            Rollout(
                [*crew, *opponents.mixed_side(bot.rng)],
                seconds,
                draw_seed(bot.rng),
                learners,
                beacon=bot.rewards["beacon"] != 0
                or (not bot.skills and bot.rng.random() < _IDLE_BEACON),
                powerups="plenty"
                if abs(bot.rewards["powerup"]) >= _KEEN
                else "usual"
                if bot.skills
                else "early",
                scenario=scenario,
                sides=sides,
            )
        )
    return rollouts


def _credit(bot: Bot, flight: _Flight, tally: Floats) -> None:
    for scored, entrant in zip(bot.populations, flight.entrants, strict=True):
        if isinstance(entrant, Child):
            bot.births += scored.admit(entrant, tally) is not None
        else:
            scored.credit(entrant, tally, live=False)


def _averaged(bot: Bot, champion: Champion | None, hours: float) -> Champion:
    """Each leader is good partly by luck, and their useless mutations cancel out in an average."""
    age = champion.hours if champion else 0.0
    step = hours / (hours + min(_AVERAGED_SHARE * age, _MOST_AVERAGED_HOURS))
    genomes = []
    for index, scored in enumerate(bot.populations):
        leaders = [scored.population.genomes[slot] for slot in scored.leaders()]
        before = champion.genomes[index] if champion else leaders[0]
        if bot.skills:
            shares = [step / len(leaders)] * len(leaders)
            genomes.append(weighted_sum([before, *leaders], [1 - step, *shares], least=step / 4))
        else:
            genomes.append(with_weights_of(mean_of(leaders), before, 1 - step))
    first = bot.populations[0]
    tally = first.practice[first.leaders()].sum(0)
    if tally[SECONDS] == 0:
        tally = first.practice.sum(0)
    tally *= bot.recipe.memory_seconds / tally[SECONDS]
    if champion:
        tally += (champion.tally * tally[SECONDS] / champion.tally[SECONDS] - tally) * (1 - step)
    return Champion(tuple(genomes), tally, bot.rewards, age + hours)


def _review_advice(bot: Bot, champion: Champion, hours: float) -> None:
    """Parsimony would go on drawing members back to a rule that selection has worn away."""

    def reviewed(advice: Advice) -> Advice:
        worn = share_in(champion.genomes[0], advice.rule) < DROPPED_BELOW
        return advice._replace(hours=advice.hours + hours, dropped=advice.dropped or worn)

    bot.set_advice(tuple(map(reviewed, bot.advice)))


def average_tactics(scored: ScoredPopulation, slots: Sequence[int]) -> Genome:
    genomes = [scored.population.genomes[slot] for slot in slots]
    return pruned(weighted_sum(genomes, [1 / len(slots)] * len(slots)), scored.taught or NO_TACTICS)


def _crown(bot: Bot, champion: Champion) -> None:
    """Mutants fly worse than their average. So the live game gets that of each species to fly.

    It takes the place of the species' weakest, with the record of its best.
    """
    bot.crown(champion)
    for scored, genome in zip(bot.populations, bot.champion_genomes, strict=True):
        species, own = scored.by_species(), styles(champion.tally)
        gaps = [abs(styles(scored.practice[slots].sum(0)) - own).max() for slots in species]
        for slots, gap in zip(species, gaps, strict=True):
            if gap == min(gaps) or (bot.skills and len(slots) > 2):
                best = slots[: max(len(slots) // 3, 2)]
                average = genome if gap == min(gaps) else average_tactics(scored, slots)
                child = Child(average, int(scored.population.species[slots[0]]))
                scored.put(slots[-1], child, scored.practice[best].sum(0))
