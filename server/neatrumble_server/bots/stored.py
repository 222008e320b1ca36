"""A bot as plain data, for the library. Genomes are referred to by digest.

Tallies and rewards go by name, so that a later release can add columns and terms.
"""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field

from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.bot import MAX_COURSES, Bot
from neatrumble_server.bots.hall_of_fame import MAX_ENTRIES
from neatrumble_server.bots.scored_population import ScoredPopulation
from neatrumble_server.bots.skills import LEAST_BOLDNESS, MOST_BOLDNESS, Boldness, Skills
from neatrumble_server.neat.genome import Genome
from neatrumble_shared.advice import MAX_RULES
from neatrumble_shared.course_files import course_text
from neatrumble_shared.courses import Course
from neatrumble_shared.layouts import MAX_MODULES
from neatrumble_shared.map_files import MAX_CHARACTERS

Count = Annotated[int, Meta(ge=0, le=2**62)]
Amount = Annotated[float, Meta(ge=0, le=1e18)]
Share = Annotated[float, Meta(ge=0, le=1)]
Word = Annotated[str, Meta(max_length=32)]
Line = Annotated[str, Meta(max_length=256)]
CourseText = Annotated[str, Meta(max_length=MAX_CHARACTERS)]
Hex128 = Annotated[str, Meta(pattern=r"^[0-9a-f]{1,32}\Z")]
StoredBoldness = tuple[
    Annotated[float, Meta(ge=LEAST_BOLDNESS, le=MOST_BOLDNESS)],
    Annotated[float, Meta(ge=-10, le=10)],
]


class StoredPopulation(Struct, frozen=True, forbid_unknown_fields=True):
    genomes: Annotated[list[str], Meta(min_length=2, max_length=1000)]
    ids: list[Count]
    next_id: Count
    species: list[Count]
    next_species: Count
    threshold: Annotated[float, Meta(gt=0, le=1e6)]
    turn: Count
    practice: bytes  # little-endian float64, a row for each member
    live: bytes


class StoredChampion(Struct, frozen=True, forbid_unknown_fields=True):
    genomes: list[str]
    tally: bytes
    rewards: dict[str, float]
    hours: Amount = field(default=0.0, name="refined_hours")


class StoredRated(Struct, frozen=True, forbid_unknown_fields=True):
    layout: dict[str, Any]
    genomes: list[str]
    rating: Annotated[float, Meta(ge=1e-18, le=1e18)]
    payments: dict[str, float] | UnsetType = UNSET  # only in format 2


class StoredSkills(Struct, frozen=True, forbid_unknown_fields=True):
    genomes: list[str]
    actors: list[str]
    critics: Annotated[list[str], Meta(max_length=MAX_MODULES)]
    hours: Amount
    boldness: StoredBoldness
    habits: list[str]
    course_genomes: list[str]


class StoredAdvice(Struct, frozen=True, forbid_unknown_fields=True):
    rule: Line
    who: Line
    pinned: bool
    hours: Amount
    dropped: bool


class StoredBot(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    recipe: dict[str, Any]
    rewards: dict[str, float]
    columns: Annotated[list[str], Meta(min_length=1, max_length=256)]
    populations: list[StoredPopulation] = field(name="stables")
    archive: Annotated[list[StoredChampion], Meta(max_length=256)]
    rng: tuple[Hex128, Hex128, Annotated[int, Meta(ge=-1, lt=2**32)]]  # PCG64; a spare draw or -1
    births: Count
    lessons: Count
    practised: Amount
    rules_version: Annotated[int, Meta(ge=1, le=10**6)] = 1
    match_ups: Annotated[dict[Word, tuple[Amount, Amount]], Meta(max_length=256)] = {}
    courses: Annotated[list[CourseText], Meta(max_length=MAX_COURSES)] = []
    hall_of_fame: Annotated[list[StoredRated], Meta(max_length=MAX_ENTRIES)] = field(
        default=[], name="rated_champions"
    )
    # From format 3.
    draft: Course | None = None  # it need not be fit to fly
    skills: StoredSkills | None = None
    taught: str | None = None
    advice: Annotated[list[StoredAdvice], Meta(max_length=MAX_RULES)] = []
    teachers: Annotated[dict[Word, Line], Meta(max_length=64)] = {}
    # Only before format 3.
    past_champions: Annotated[list[list[str]], Meta(max_length=64)] = field(
        default=[], name="elders"
    )
    schooled_for: dict[str, float] = {}
    strength: Amount | None = None  # in format 1: the duel ratio against ace
    actor_critics: Annotated[list[tuple[str, str]], Meta(max_length=MAX_MODULES)] = []
    refined_hours: Amount = 0.0
    boldness: StoredBoldness = Boldness()
    loss_shares: Annotated[dict[Word, Share], Meta(max_length=256)] = {}
    habits: tuple[list[str], Amount] | None = None


def genomes_of(bot: Bot) -> list[Genome]:
    """Every genome that the bot holds."""
    held = [*(scored.population.genomes for scored in bot.populations)]
    held += [[bot.taught]] if len(bot.taught.links) else []
    held += (list(entry.genomes) for entry in bot.archive)
    held += (list(entry.brain.genomes) for entry in bot.hall_of_fame)
    if s := bot.skills:
        held.append([*s.genomes, *s.actors, *s.critics, *s.habits, *s.course_genomes])
    return [genome for genomes in held for genome in genomes]


def digests_in(bot: StoredBot) -> list[str]:
    """Of every genome that it holds, in an order that every format keeps."""
    held = [members.genomes for members in bot.populations]
    held += [champion.genomes for champion in bot.archive] + bot.past_champions
    held += [*map(list, bot.actor_critics), bot.habits[0] if bot.habits else []]
    held += (entry.genomes for entry in bot.hall_of_fame)
    if s := bot.skills:
        held += [s.genomes, s.actors, s.critics, s.habits, s.course_genomes]
    return [*(digest for digests in held for digest in digests), *filter(None, [bot.taught])]


def digest_of(bots: Iterable[StoredBot]) -> str:
    """A hash of the bots' genomes alone."""
    listed = "/".join(",".join(digests_in(bot)) for bot in bots)
    return hashlib.sha256(listed.encode()).hexdigest()


def _digests(genomes: Iterable[Genome]) -> list[str]:
    return [genome.digest for genome in genomes]


def store(bot: Bot) -> StoredBot:
    state = bot.rng.bit_generator.state
    spare = state["uinteger"] if state["has_uint32"] else -1
    return StoredBot(
        name=bot.name,
        recipe=msgspec.to_builtins(bot.recipe),
        rewards=dict(bot.rewards),
        columns=list(COLUMNS),
        populations=[_store_population(scored) for scored in bot.populations],
        archive=[
            StoredChampion(_digests(c.genomes), c.tally.tobytes(), dict(c.rewards), c.hours)
            for c in bot.archive
        ],
        rng=(f"{state['state']['state']:x}", f"{state['state']['inc']:x}", spare),
        births=bot.births,
        lessons=bot.lessons,
        practised=float(bot.practised),
        rules_version=bot.rules_version,
        match_ups={pilot: (beaten, lost) for pilot, (beaten, lost) in bot.match_ups.items()},
        courses=[course_text(course) for course in bot.courses],
        hall_of_fame=[
            StoredRated(msgspec.to_builtins(brain.layout), _digests(brain.genomes), rating)
            for brain, rating in bot.hall_of_fame
        ],
        draft=bot.draft,
        skills=_store_skills(bot.skills) if bot.skills else None,
        taught=bot.taught.digest if len(bot.taught.links) else None,
        advice=[StoredAdvice(str(one.rule), *one[1:]) for one in bot.advice],
        teachers=dict(bot.teachers),
    )


def _store_skills(skills: Skills) -> StoredSkills:
    genomes, actors, critics = map(_digests, (skills.genomes, skills.actors, skills.critics))
    habits, courses = _digests(skills.habits), _digests(skills.course_genomes)
    return StoredSkills(genomes, actors, critics, skills.hours, skills.boldness, habits, courses)


def _store_population(scored: ScoredPopulation) -> StoredPopulation:
    population = scored.population
    return StoredPopulation(
        genomes=_digests(population.genomes),
        ids=population.ids.copy(),
        next_id=population.next_id,
        species=population.species.tolist(),
        next_species=population.next_species,
        threshold=population.threshold,
        turn=scored.turn,
        practice=scored.practice.tobytes(),
        live=scored.live.tobytes(),
    )
