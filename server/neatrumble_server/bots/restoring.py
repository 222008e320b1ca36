"""A bot from its stored form, of any format. Nothing stored is trusted."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from neatrumble_server.arena.tally import CATALOGUE, COLUMNS, SECONDS
from neatrumble_server.bots.advice import Advice, added
from neatrumble_server.bots.archive import Champion, nearest
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Genomes, check_fit, senses_dials
from neatrumble_server.bots.fitness import score, weights
from neatrumble_server.bots.hall_of_fame import Rated
from neatrumble_server.bots.recipes import NO_COSTS, NO_REFINEMENT, Recipe
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.bots.skills import Boldness, Skills
from neatrumble_server.bots.stored import (
    StoredAdvice,
    StoredBot,
    StoredChampion,
    StoredPopulation,
    StoredRated,
    StoredSkills,
)
from neatrumble_server.bots.strength import MatchUp
from neatrumble_server.bots.tactics import MAX_TACTICS_LINKS, NO_TACTICS
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.population import Population
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.course_files import parse_course
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import Layout
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.wire.text import plain_line

_Part = TypeVar("_Part")
# What is read is cut down to these, far below what may be stored and far above real use, so that a
# bot can always be saved again however long it goes on.
_ROOMY = 2**50
_MOST_SPECIES = 128
_RETIRED = ("excursions", "dial_share", "dials_from_hours")  # of recipes


def restore(stored: StoredBot, genomes: Mapping[str, Genome]) -> Bot:
    """Rebuild a bot, or raise UserError if its parts do not fit together."""
    reader = _Reader(stored, genomes)
    count = 1 if stored.skills else len(reader.recipe.layout.modules)
    reader.require(len(stored.populations) == count, "it lacks a population for a module")
    rng = np.random.default_rng(0)
    position, increment, spare = stored.rng
    rng.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": int(position, 16), "inc": int(increment, 16) | 1},
        "has_uint32": int(spare >= 0),
        "uinteger": max(spare, 0),
    }
    match_ups = {pilot: MatchUp(*losses) for pilot, losses in stored.match_ups.items()}
    usual = [kept for kept in stored.hall_of_fame if _whole(kept.payments or {}) == DEFAULT_REWARDS]
    bot = Bot(
        name=stored.name,
        recipe=reader.recipe,
        populations=[reader.scored(*pair) for pair in enumerate(stored.populations)],
        rewards=_whole(stored.rewards),
        rng=rng,
        skills=reader.skills(stored.skills) if stored.skills else None,
        taught=reader.tactics(stored.taught) if stored.taught else NO_TACTICS,
        advice=reduce(added, map(_advice, stored.advice), ()),
        teachers={name: plain_line(who) for name, who in stored.teachers.items()},
        archive=tuple(map(reader.champion, stored.archive)),
        hall_of_fame=tuple(sorted(map(reader.rated, usual), key=lambda entry: entry.rating)),
        match_ups=match_ups if stored.strength is None else {"ace": MatchUp(stored.strength, 1.0)},
        courses=tuple(parse_course(text, "a bot's course") for text in stored.courses),
        draft=stored.draft,
        births=min(stored.births, _ROOMY),
        lessons=min(stored.lessons, _ROOMY),
        practised=min(stored.practised, _ROOMY),
        rules_version=stored.rules_version,
    )
    if "tactics" not in stored.recipe and not stored.skills:
        reader.upgrade(bot)
    return bot


def _advice(stored: StoredAdvice) -> Advice:
    hours = min(stored.hours, _ROOMY)
    return Advice(
        parse_rule(stored.rule), plain_line(stored.who), stored.pinned, hours, stored.dropped
    )


def _whole(rewards: Mapping[str, float]) -> dict[str, float]:
    return DEFAULT_REWARDS | check_rewards(rewards)


class _Reader:
    def __init__(self, stored: StoredBot, genomes: Mapping[str, Genome]) -> None:
        self._stored, self._genomes = stored, genomes
        self.recipe = self._read_recipe()

    def _read_recipe(self) -> Recipe:
        """One of format 1 learns as it did, until `growth.make_ready` brings it up to date."""
        stored = self._stored.recipe
        fields = {
            key: {k: v for k, v in part.items() if k not in _RETIRED}
            if isinstance(part, dict)
            else part
            for key, part in stored.items()
        }
        recipe = self._converted(fields, Recipe)
        if "refinement" not in stored:
            schooling = replace(recipe.schooling, kills_a_minute=0.0)
            recipe = replace(recipe, schooling=schooling, costs=NO_COSTS, refinement=NO_REFINEMENT)
        if "dials" not in stored:
            refines = recipe.refinement.share > 0 and stored["refinement"].get("dial_share") != 0
            # In format 1 those sliders were payments, and a champion may have been bred for them.
            unmoved = not any(self._stored.rewards.get(name) for name in DIAL_NAMES)
            first = "refinement" not in stored and recipe.practises and unmoved
            recipe = replace(recipe, dials=refines or first)
        return recipe

    def upgrade(self, bot: Bot) -> None:
        """Before format 3 a bot had no skills. The champion that it flew becomes them."""
        stored, recipe, payments = self._stored, self.recipe, bot.rewards
        if senses_dials(recipe.layout):
            payments = {**payments, **dict.fromkeys(DIAL_NAMES, 0.0)}
        entry = nearest(bot.archive, payments)
        if entry and entry.rewards != payments and not stored.actor_critics:
            entry = max(bot.archive, key=lambda each: score(each.tally, weights(payments, recipe)))
            bot.crown(entry._replace(rewards=payments))
        if not (entry and recipe.practises and (recipe.refinement.share or bot.rules_version == 1)):
            return
        champion = [genome.digest for genome in entry.genomes]
        skills = StoredSkills(
            champion,
            champion if stored.actor_critics else [],
            [critic for _, critic in stored.actor_critics],
            entry.hours or stored.refined_hours,
            stored.boldness,
            stored.habits[0] if stored.habits and stored.habits[1] == 0 else [],
            champion if stored.courses else [],
        )
        bot.set_skills(self.skills(skills), entry.tally)
        bot.archive = (bot.archive[0]._replace(rewards=payments),)
        bot.rescore()

    def _converted(self, fields: dict[str, Any], kind: type[_Part]) -> _Part:
        try:
            return msgspec.convert(fields, kind)
        except msgspec.ValidationError as error:
            raise self._invalid(plain_line(str(error)[:300])) from None

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise self._invalid(fault)

    def _invalid(self, fault: str) -> UserError:
        return UserError(f"the stored bot {self._stored.name!r} is not valid: {fault}")

    def _genome(self, digest: str) -> Genome:
        self.require(digest in self._genomes, "a genome is missing")
        return self._genomes[digest]

    def tactics(self, digest: str) -> Genome:
        genome = self._genome(digest)
        fits = (genome.inputs, genome.outputs) == (NO_TACTICS.inputs, NO_TACTICS.outputs)
        self.require(fits and len(genome.links) <= MAX_TACTICS_LINKS, "its tactics do not fit")
        return genome

    def _member(self, population: int, digest: str) -> Genome:
        if self._stored.skills:
            return self.tactics(digest)
        check_fit(self._genome(digest), self.recipe.layout.modules[population])
        return self._genome(digest)

    def _networks(self, digests: Sequence[str], layout: Layout) -> Genomes:
        self.require(len(digests) == len(layout.modules), "a champion lacks a module")
        for digest, module in zip(digests, layout.modules, strict=True):
            check_fit(self._genome(digest), module)
        return tuple(map(self._genome, digests))

    def rated(self, stored: StoredRated) -> Rated:
        layout = self._converted(stored.layout, Layout)
        return Rated(Brain(layout, self._networks(stored.genomes, layout)), stored.rating)

    def skills(self, stored: StoredSkills) -> Skills:
        layout, critics = self.recipe.layout, tuple(map(self._genome, stored.critics))
        actors, habits, course_genomes = (
            self._networks(digests, layout) if digests else ()
            for digests in (stored.actors, stored.habits, stored.course_genomes)
        )
        self.require(len(critics) == len(actors), "an actor lacks a critic")
        for actor, critic in zip(actors, critics, strict=True):
            fits = critic.inputs == actor.inputs and len(critic.outputs) == 1
            self.require(fits and not critic.recurrent.any(), "a critic does not fit its actor")
        genomes, hours = self._networks(stored.genomes, layout), min(stored.hours, _ROOMY)
        boldness = Boldness(*stored.boldness)
        return Skills(layout, genomes, actors, critics, hours, boldness, habits, course_genomes)

    def _tallies(self, data: bytes, rows: int) -> Floats:
        columns = self._stored.columns
        self.require(len(data) == 8 * rows * len(columns), "its tallies are the wrong size")
        self.require(set(columns) <= set(COLUMNS), "it has tallies that this version lacks")
        tallies = np.zeros((rows, len(COLUMNS)))
        places = [COLUMNS.index(name) for name in columns]
        tallies[:, places] = np.frombuffer(data, "<f8").reshape(rows, -1)
        counts = tallies[:, [not column.signed for column in CATALOGUE]]
        self.require(np.isfinite(tallies).all() and (counts >= 0).all(), "a tally is out of range")
        return tallies.clip(-_ROOMY, _ROOMY)

    def champion(self, stored: StoredChampion) -> Champion:
        [tally] = self._tallies(stored.tally, 1)
        self.require(tally[SECONDS] >= 1e-3, "a champion has never flown")
        whole = len(stored.genomes) == len(self._stored.populations)
        self.require(whole, "a champion lacks a module")
        genomes = tuple(self._member(*pair) for pair in enumerate(stored.genomes))
        return Champion(genomes, tally, _whole(stored.rewards), min(stored.hours, _ROOMY))

    def scored(self, index: int, stored: StoredPopulation) -> ScoredPopulation:
        size, recipe = len(stored.genomes), self.recipe
        complete = len(stored.ids) == len(set(stored.ids)) == len(stored.species) == size
        self.require(complete, "its members' ids or species are incomplete")
        unused = max(stored.ids) < stored.next_id and max(stored.species) < stored.next_species
        self.require(unused, "an id would be used twice")
        members = [self._member(index, digest) for digest in stored.genomes]
        breeding = recipe.tactics.breeding if self._stored.skills else recipe.breeding
        population = Population(members, breeding)
        population.ids, population.next_id = stored.ids.copy(), stored.next_id
        population.species, population.next_species = np.array(stored.species), stored.next_species
        population.threshold = stored.threshold
        if stored.next_id > _ROOMY:
            population.ids, population.next_id = list(range(size)), size
        if stored.next_species > _ROOMY or len(set(stored.species)) > _MOST_SPECIES:
            population.species[:], population.next_species = 0, 1
        practice, live = self._tallies(stored.practice, size), self._tallies(stored.live, size)
        return ScoredPopulation(population, practice, live, stored.turn % size)
