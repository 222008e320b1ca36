"""Short runs: they show that each mechanism works. benchmarks/ measures how well."""

import dataclasses

import numpy as np
import pytest

from benchmarks.learning import old_starter
from neatrumble_server.arena.tally import ASTEROID, KILL, OWN_KILL, RIVAL_HIT
from neatrumble_server.bots.archive import MAX_ENTRIES, Champion, filed
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.description import evolved
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.growth import hand_over, make_ready, with_actors
from neatrumble_server.bots.recipes import PAST_SELF, PRESETS, Recipe
from neatrumble_server.bots.strength import MatchUp
from neatrumble_server.bots.tactics import NO_TACTICS, sentences
from neatrumble_server.neat.crossover import distance
from neatrumble_server.neat.genome import Genome
from neatrumble_server.training import liveliness
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import InlineExecutor, open_executor
from neatrumble_server.training.lessons import give_lesson
from neatrumble_server.training.opponents import Company, Opponents
from neatrumble_server.training.refinement import refine
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.layouts import BASIC_SENSORS
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.sensors import THREAT_SENSORS
from tests.support.bots import starter, tactics
from tests.support.saves import digest_of

INLINE = InlineExecutor()
HOUR = 36_000


def new_bot(seed=1, **changes):
    return blank_bot("Vega", changed(Recipe(), changes), {}, seed)


def test_a_blank_bot_evolves_and_then_goes_on_by_gradients_within_its_effort():
    bot = new_bot(refinement={"from_hours": 2.5})
    phases = [(bool(bot.skills), lesson.changed) for lesson in train(bot, 4, INLINE)]
    assert phases == [(False, True)] * 3 + [(True, True)]
    assert 3.8 * HOUR < bot.practised <= 4 * HOUR and bot.skills.hours > 0.5
    result = duel([bot.champion], [new_bot().champion], minutes=10)
    assert result.engaged and result.low > 2


def test_practice_never_enables_a_link_that_evolution_disabled():
    bot = new_bot()
    population = bot.populations[0].population
    links = (founder := population.genomes[0]).copy_links()
    links["enabled"][::2] = False
    population.genomes[0] = Genome(founder.inputs, founder.outputs, founder.nodes, links)
    hand_over(bot)
    refine(bot, INLINE, HOUR / 10, Company())
    for genome in (*bot.skills.genomes, *bot.skills.actors):
        assert (~genome.links["enabled"]).sum() == len(links[::2])


def test_only_a_bot_with_skills_pays_extra_for_an_opponents_hits():
    assert new_bot().populations[0].scoring.points[RIVAL_HIT] == 0
    assert starter().populations[0].scoring.points[RIVAL_HIT] < 0


def test_one_seed_gives_one_digest_whatever_the_workers():
    digests = []
    for workers, seed in [(1, 3), (2, 3), (1, 4)]:
        bot = new_bot(seed, refinement={"from_hours": 0.1, "share": 0.5})
        with open_executor(workers) as executor:
            for _ in range(2):
                give_lesson(bot, executor, HOUR / 5, Company(["ace", PAST_SELF]))
        digests.append(digest_of([bot]))
    assert bot.skills.actors and digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("preset", ["paper", "evolution"])
def test_without_refinement_genomes_grow_only_by_mutation(preset):
    recipe, rewards = PRESETS[preset]
    bot = blank_bot("Vega", changed(recipe, {"refinement": {"from_hours": 0}}), rewards, seed=1)
    [progress] = train(bot, 0.3, INLINE)
    assert progress.births > 100 and progress.nodes < 8
    assert bot.recipe.layout == recipe.layout and not bot.skills


@pytest.mark.parametrize(
    "make",
    [
        lambda: new_bot(layout="modular", credit="own"),
        lambda: new_bot(layout="paper-modular"),
        lambda: bot_from_file("Vega", "duellist.toml", Recipe(), {}, 1),
    ],
    ids=["modular", "directions", "machine"],
)
def test_refinement_moves_the_weights_of_every_kind_of_brain(make):
    bot = make()
    hand_over(bot)
    bot.set_skills(before := with_actors(bot))
    give_lesson(bot, INLINE, HOUR / 5)
    for old, new in zip(before.genomes, bot.skills.genomes, strict=True):
        assert distance(old.links, new.links, 0.0, 1.0) > 1e-3
        assert np.isfinite(new.links["weight"]).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"schooling": {"episode_seconds": 180}},
        {
            "schooling": {"learners": 16},
            "refinement": {"share": 1, "children": 64, "from_hours": 0},
        },
    ],
)
def test_a_lesson_too_short_for_any_learner_still_leaves_a_champion(changes):
    bot = new_bot(**changes)
    give_lesson(bot, INLINE, HOUR / 2)
    assert bot.best_entry()


def test_train_knows_when_the_champion_did_not_change():
    bot = starter()
    bot.recipe = changed(bot.recipe, {"refinement": {"share": 0}})
    [progress] = train(bot, 0.2, INLINE)
    assert progress.births > starter().births and not progress.changed


def test_the_first_formats_champion_becomes_skills_and_gains_senses_and_flies_as_before():
    bot = old_starter()
    before = bot.champion
    assert bot.skills.layout.modules[0].sensors == BASIC_SENSORS
    make_ready(bot)
    assert {*THREAT_SENSORS} <= {*bot.skills.layout.modules[0].sensors}
    old, new = (fly(Rollout([brain, "ace"] * 2, 8, 1)) for brain in (before, bot.champion))
    assert new.tallies == pytest.approx(old.tallies, abs=1e-4)


def test_an_older_bot_soon_stops_losing_to_a_turret():
    bot = old_starter()
    assert duel([bot.champion], ["turret"], 12).ratio < 0.6
    for _ in range(4):
        list(train(bot, 1, INLINE))
    assert duel([bot.champion], ["turret"], 12).ratio > 1


def test_the_league_draws_most_often_whom_the_bot_does_worst_against():
    bot, rng = starter(), np.random.default_rng(0)
    bot.match_ups = dict.fromkeys(SCRIPTED_PILOTS, MatchUp(99, 0)) | {"turret": MatchUp(1, 9)}
    league = Opponents(bot, Company())
    drawn = [league.side(rng)[0] for _ in range(1000)]
    assert max(SCRIPTED_PILOTS, key=drawn.count) == "turret" and drawn.count("ace") > 0
    haunted = Opponents(bot, Company(ghosts=[ghost := new_bot().champion]))
    assert [haunted.side(rng)[0] is ghost for _ in range(400)].count(True) > 150


def test_a_stand_off_makes_skills_bolder_and_a_brawl_more_careful():
    def points_when(wanted):
        bot = starter()
        bot.recipe = changed(bot.recipe, {"schooling": {"kills_a_minute": wanted}})
        skills = dataclasses.replace(with_actors(bot), boldness=(0.5, 0.0))
        bot.set_skills(liveliness.adjusted(bot, skills, INLINE, 2, 40))
        return bot.populations[0].scoring.points

    bold, careful = points_when(10), points_when(0.1)
    assert bold[OWN_KILL] > bold[KILL]
    assert careful[OWN_KILL] == 0 and careful[RIVAL_HIT] < -2 * Recipe().costs.hit


def test_no_slider_reaches_the_skills():
    usual, steered = starter(), starter()
    steered.steer({"kill": -1, "suicide": 1, "speed": -1})
    for bot in (usual, steered):
        refine(bot, INLINE, HOUR / 2, Company())
    assert usual.skills.digest == steered.skills.digest != starter().skills.digest


def test_evolution_answers_a_payment_by_genes_that_the_slider_brings_and_takes_away():
    bot = starter()
    make_ready(bot)
    skills = bot.skills
    bot.steer({"asteroid": 1})
    for _ in range(2):
        give_lesson(bot, INLINE, HOUR)
    evolved_brain, bare = bot.champion, bot.champion._replace(tactics=NO_TACTICS)
    hits = [fly(Rollout([b] * 10, 60, 1)).tallies[:, ASTEROID].sum() for b in (evolved_brain, bare)]
    assert bot.skills is skills and hits[0] > 5 * hits[1]
    assert "ram asteroids" in sentences(evolved_brain.tactics)[:2]
    bot.steer(DEFAULT_REWARDS)
    assert not any(len(genome.links) for genome in bot.populations[0].population.genomes)
    bot.steer({"asteroid": 1})
    assert bot.champion.digests == evolved_brain.digests


def test_under_the_default_sliders_species_form_and_the_champion_stays_as_it_was():
    bot = starter()
    give_lesson(bot, INLINE, 1.5 * HOUR, frozen=True)
    found = evolved(bot)
    styles = np.array([list(species.behaviour.values()) for species in found.species])
    assert len(styles) >= 3 and np.ptp(styles, axis=0).max() >= 0.25
    assert found.tactics == []


def test_what_a_bot_was_taught_outlasts_evolution():
    def kept(seed, held):
        (bot := starter(seed)).instil(tactics(("bias", "circle", 0.6)))
        bot.taught = bot.taught if held else NO_TACTICS
        bot.crown(bot.best_entry()._replace(hours=0.0))
        give_lesson(bot, INLINE, HOUR, frozen=True)
        return "circle anticlockwise" in sentences(bot.champion.tactics)

    assert sum(kept(seed, False) for seed in range(3)) < 2 <= sum(kept(s, True) for s in range(3))


def test_archive_keeps_the_usual_champion_and_the_latest_others():
    archive = ()
    others = [DEFAULT_REWARDS | {"death": -step / 30} for step in range(2, 30)]
    for rewards in (DEFAULT_REWARDS, *others):
        archive = filed(archive, Champion((), np.zeros(1), rewards))
    assert [entry.rewards for entry in archive] == [DEFAULT_REWARDS, *others[1 - MAX_ENTRIES :]]
