"""Short runs: they show that each mechanism works. benchmarks/ measures how well."""

import numpy as np
import pytest

from benchmarks.learning import old_starter
from neatrumble_server.arena.tally import COMPANY, DAMAGE, KILL, OWN_KILL, RIVAL_HIT, SECONDS
from neatrumble_server.bots.archive import MAX_ENTRIES, ArchiveEntry, filed
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PAST_SELF, PRESETS, Recipe
from neatrumble_server.bots.stored import digest_of
from neatrumble_server.neat.crossover import distance
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Mutation
from neatrumble_server.training import liveliness
from neatrumble_server.training.duels import duel
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.executors import InlineExecutor, open_executor
from neatrumble_server.training.lessons import Company, give_lesson
from neatrumble_server.training.opponents import League
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_server.training.titles import TitleRules, _challenge, hold_title_match
from neatrumble_server.training.trainer import train
from neatrumble_shared.layouts import BASIC_SENSORS
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.sensors import DIAL_SENSORS, THREAT_SENSORS

INLINE = InlineExecutor()
HOUR = 36_000


def new_bot(seed=1, **changes):
    return blank_bot("Vega", changed(Recipe(), changes), {}, seed)


@pytest.fixture(scope="module")
def _trained():
    bot = new_bot()
    list(train(bot, 5, INLINE))
    return bot


@pytest.fixture
def trained(_trained):
    return _trained.copy()


def test_training_beats_the_bots_first_self_within_its_effort(trained):
    result = duel([trained.champion], [new_bot().champion], minutes=10)
    assert result.engaged and result.low > 2
    assert 4.8 * HOUR < trained.practised <= 5 * HOUR
    assert trained.strength.worst_ratio < trained.strength.rating


def test_one_seed_gives_one_digest_whatever_the_workers():
    digests = []
    for workers, seed in [(1, 3), (2, 3), (1, 4)]:
        bot = new_bot(seed)
        with open_executor(workers) as executor:
            list(train(bot, 0.4, executor, Company(["ace", PAST_SELF])))
        digests.append(digest_of([bot]))
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("preset", ["paper", "evolution"])
def test_without_refinement_genomes_grow_only_by_mutation(preset):
    bot = blank_bot("Vega", *PRESETS[preset], seed=1)
    [progress] = train(bot, 0.3, INLINE)
    assert progress.births > 100 and progress.nodes < 8
    assert bot.recipe.layout == PRESETS[preset].recipe.layout
    assert not bot.actor_critics and not bot.has_dials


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
    make_ready(bot)
    before = bot.actor_critics
    give_lesson(bot, INLINE, HOUR / 5)
    for old, new in zip(before, bot.actor_critics, strict=True):
        assert distance(old.actor.links, new.actor.links, 0.0, 1.0) > 1e-3
        assert np.isfinite(new.actor.links["weight"]).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"schooling": {"episode_seconds": 180}},
        {"schooling": {"learners": 16}, "refinement": {"share": 1.0, "children": 64}},
    ],
)
def test_a_lesson_too_short_for_any_learner_still_crowns_a_champion(changes):
    bot = new_bot(**changes)
    give_lesson(bot, INLINE, HOUR / 2)
    assert bot.has_champion


def test_an_older_bot_gains_the_new_senses_and_flies_as_before():
    bot = old_starter()
    before = bot.champion
    assert before.layout.modules[0].sensors == BASIC_SENSORS and not bot.has_dials
    make_ready(bot)
    assert {*THREAT_SENSORS, *DIAL_SENSORS} <= {*bot.recipe.layout.modules[0].sensors}
    old, new = (fly(Rollout([brain, "ace"] * 2, 8, 1)) for brain in (before, bot.champion))
    assert new.tallies == pytest.approx(old.tallies, abs=1e-4)


def test_an_older_bots_actor_is_tempered_even_if_a_payment_has_moved():
    bot = old_starter()
    bot.steer({"kill": 0.3})
    give_lesson(bot, INLINE, 1.0)  # too short to refine it
    [(actor, _)], [champion] = bot.actor_critics, bot.champion.genomes
    assert abs(actor.links["weight"]).sum() < 0.95 * abs(champion.links["weight"]).sum()


def test_an_older_bot_soon_stops_losing_to_a_turret_while_it_flies_live():
    bot, match = old_starter(), Match(16, seed=1)
    match.add_bot(bot)
    assert duel([bot.champion], ["turret"], 12).ratio < 0.6
    for _ in range(3):
        assignment = assign(bot)
        report = practise(assignment)
        match.step(600)
        list(absorb(bot, assignment, report))
        match.step(600)
    assert duel([bot.champion], ["turret"], 12).ratio > 1


def test_the_league_draws_most_often_whom_the_bot_does_worst_against(trained):
    league, rng = League(trained, [trained.champion], [trained.champion]), np.random.default_rng(0)
    sides = {side.name: side for side in league.sides()}
    assert {*SCRIPTED_PILOTS, "peer0", "ghost0"} < sides.keys()
    for name, side in sides.items():
        league.report(side, *((900, 100) if name == "turret" else (0, 1000)))
    drawn = [league.draw(rng).name for _ in range(1000)]
    assert max(sides, key=drawn.count) == "turret" and drawn.count("ace") > 0


def test_a_challenger_that_has_forgotten_one_opponent_does_not_take_the_title():
    opponents = [*SCRIPTED_PILOTS] * 8
    holder, challenger = np.random.default_rng(0).normal(0, 1, (2, len(opponents)))
    challenger += 3
    assert _challenge(np.array([challenger, holder]), [0.0], opponents) == 0
    challenger[np.array(opponents) == "turret"] -= 9
    assert challenger.mean() > holder.mean() + 1
    assert _challenge(np.array([challenger, holder]), [0.0], opponents) == 1


def test_a_poor_or_dull_challenger_does_not_take_the_title(trained):
    before, evaluator = trained.champion.genomes, Evaluator(INLINE, League(trained))
    scrambled = (mutate(before[0], Mutation(weights=1, redraw=1), 0),)
    rules = TitleRules(HOUR / 4, 1.0, -1.5, 3.0, True)
    assert hold_title_match(trained, evaluator, [scrambled], rules).genomes is before
    twin, easy = (*before,), rules._replace(heir_margin=-99.0)
    assert hold_title_match(trained, evaluator, [twin], easy, lively=False).genomes is before
    assert hold_title_match(trained, evaluator, [twin], easy).genomes is twin


def test_a_challenger_that_wins_once_by_luck_does_not_take_the_title(trained):
    before, evaluator = trained.champion.genomes, Evaluator(INLINE, League(trained))
    mutant, matches = (mutate(before[0], Mutation(weights=1, redraw=1), 0),), []

    class LuckyAtFirst(Evaluator):
        def compare(self, bot, brains, sides):
            matches.append(evaluator.compare(bot, brains, sides))
            matches[-1][0, :, KILL] += 1000 * (len(matches) == 1)
            return matches[-1]

    lucky = LuckyAtFirst(INLINE, evaluator.opponents)
    rules = TitleRules(HOUR / 8, 0.1, -1.5, 3.0, True, rematch=True)
    assert hold_title_match(trained, lucky, [mutant], rules).genomes is before
    assert len(matches) == 2


def test_a_stand_off_makes_a_bot_bolder_and_a_brawl_more_careful(trained):
    def watch(genomes, wanted):
        bot = trained.copy()
        bot.recipe = changed(bot.recipe, {"schooling": {"kills_a_minute": wanted}})
        lively = liveliness.keep_lively(bot, Evaluator(INLINE, League(bot)), genomes, 2, 40 * HOUR)
        return lively, bot.brain_points

    lively, points = watch(trained.champion.genomes, 10)
    assert not lively and points[OWN_KILL] > points[KILL]
    lively, points = watch(trained.champion.genomes, 0.1)
    assert lively and points[OWN_KILL] == 0 and points[RIVAL_HIT] < -2 * trained.recipe.costs.hit


@pytest.mark.parametrize("dial", ["speed", "fire", "mine"])
def test_a_dial_is_answered_by_degrees_within_seconds(trained, dial):
    match = Match(16, seed=1)
    for seed in range(10):
        match.add_bot(clone_bot(trained, f"Clone {seed}", seed))
    amounts = []
    for position in (0, 0.5, 1) if dial == "mine" else (-1, -0.5, 0.8):
        match.steer({dial: position})
        match.step(12 * 60)
        amounts.append(match.behaviour()[dial])
    assert amounts[0] < 0.5 * amounts[1] and amounts[1] < 0.85 * amounts[2]
    assert all(bot.champion.genomes == trained.champion.genomes for bot in match.bots.values())


def test_a_frozen_champion_keeps_its_dials(trained):
    trained.steer({"fire": -1})
    assert duel([trained.champion], ["turret"], 2).b_lost <= 1


def test_a_payment_is_learned_and_putting_it_back_brings_the_old_champion_back(trained):
    before = trained.best_entry()
    trained.steer({"damage": -1, "kill": -1})
    for _ in range(2):
        give_lesson(trained, INLINE, HOUR)
    after = trained.best_entry().tally
    assert after[DAMAGE] / after[SECONDS] < before.tally[DAMAGE] / before.tally[SECONDS] / 2
    trained.steer(DEFAULT_REWARDS)
    assert trained.best_entry() is before


def test_live_game_flies_the_champions_copies_and_not_lucky_children(trained):
    match = Match(16, seed=1)
    runner = match.runners[match.add_bot(trained)]
    champion, distances = trained.champion.genomes[0].links, []
    for _ in range(20):
        distances.append(distance(runner.brain.genomes[0].links, champion, 0.0, 1.0))
        match.step(8 * 60)
    assert np.median(distances) < 0.01


def test_archive_keeps_the_usual_champion_and_the_latest_others():
    archive = ()
    others = [DEFAULT_REWARDS | {"death": -step / 30} for step in range(2, 30)]
    for rewards in (DEFAULT_REWARDS, *others):
        archive = filed(archive, ArchiveEntry((), np.zeros(1), rewards))
    assert [entry.rewards for entry in archive] == [DEFAULT_REWARDS, *others[1 - MAX_ENTRIES :]]


def test_practice_sends_children_one_at_a_time_and_spares_who_beat_a_person(trained):
    [scored] = trained.populations
    scored.live[7, [SECONDS, COMPANY, DAMAGE]] = 8, 8, 40
    tested, births = scored.population.ids[7], trained.births
    assignment = assign(trained, arena_hours=0.3)
    report = practise(assignment)
    members, steps = set(scored.population.ids), 0
    for _ in absorb(trained, assignment, report):
        assert len(set(scored.population.ids) - members) == 1
        members, steps = set(scored.population.ids), steps + 1
    assert steps >= len(members) / 2 and tested in members
    assert trained.births > births and trained.champion == report.champion


def test_children_bred_for_old_payments_stay_out(trained):
    assignment = assign(trained, arena_hours=0.1)
    report = practise(assignment)
    trained.steer({"damage": -1})
    members = trained.populations[0].population.ids.copy()
    list(absorb(trained, assignment, report))
    assert trained.populations[0].population.ids == members
    assert trained.practised == report.practised
