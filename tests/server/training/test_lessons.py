"""Short runs: they show that each mechanism works. benchmarks/ measures how well."""

import numpy as np
import pytest

from neatrumble_server.arena.tally import COMPANY, DAMAGE, DEATH, FIRE, SECONDS
from neatrumble_server.bots.archive import MAX_OTHERS, NICHES, ArchiveEntry, filed
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.ghost import Recording
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PAST_SELF, PRESETS, Recipe
from neatrumble_server.bots.stored import digest_of
from neatrumble_server.neat.crossover import distance
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.settings import Mutation
from neatrumble_server.training.duels import duel
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.executors import InlineExecutor, open_executor
from neatrumble_server.training.lessons import give_lesson, make_excursion
from neatrumble_server.training.practice import STAKES_AMONG_PEOPLE, absorb, assign, practise
from neatrumble_server.training.titles import LEAST_ARENAS, hold_title_match
from neatrumble_server.training.trainer import train
from neatrumble_shared.rewards import DEFAULT_REWARDS
from tests.support.bots import small_bot

EVALUATOR = Evaluator(InlineExecutor())
HOUR = 36_000


@pytest.fixture(scope="module")
def _trained():
    bot = blank_bot("Vega", Recipe(), {}, seed=1)
    list(train(bot, 4, EVALUATOR))
    return bot


@pytest.fixture
def trained(_trained):
    return _trained.copy()


def test_training_beats_the_bots_first_self_within_its_effort(trained):
    blank = blank_bot("Vega", Recipe(), {}, seed=1)
    result = duel([trained.champion], [blank.champion], minutes=10)
    assert result.engaged and result.low > 2
    assert 3.9 * HOUR < trained.practised <= 4 * HOUR


def test_one_seed_gives_one_digest_whatever_the_workers():
    digests = []
    for workers, seed in [(1, 3), (2, 3), (1, 4)]:
        bot = small_bot(seed)
        with open_executor(workers) as executor:
            list(train(bot, 0.4, Evaluator(executor, ["ace", PAST_SELF])))
        digests.append(digest_of([bot]))
    assert digests[0] == digests[1] != digests[2]


def test_paper_preset_trains_too():
    bot = blank_bot("Vega", *PRESETS["paper"], seed=1)
    [progress] = train(bot, 0.2, EVALUATOR)
    assert progress.births > 100 and [len(scored.population) for scored in bot.populations] == [
        10,
        10,
    ]


def test_lucky_score_does_not_take_the_title(trained):
    [scored], before = trained.populations, trained.champion
    scramble = Mutation(weights=1, redraw=1)
    for slot in range(len(scored.population)):
        scored.put(slot, mutate(before.genomes[0], scramble, slot), scored.practice[slot])
    scored.practice[:, DAMAGE] = 1000
    hold_title_match(trained, EVALUATOR, LEAST_ARENAS, [], settled=True)
    assert trained.champion.genomes[0] not in scored.population.genomes
    assert duel([trained.champion], [before]).high > 0.7


def test_one_lesson_finds_how_to_hold_fire(trained):
    before = trained.best_entry().tally
    trained.steer({"fire": -1})
    give_lesson(trained, EVALUATOR, HOUR)
    after = trained.best_entry().tally
    assert after[FIRE] / after[SECONDS] < before[FIRE] / before[SECONDS] / 4


def test_archive_answers_a_slider_at_once_and_brings_the_old_champion_back(trained):
    champion = trained.champion
    make_excursion(trained, EVALUATOR, HOUR, DEFAULT_REWARDS | {"speed": -1.0})
    assert trained.champion == champion
    match = Match(16, seed=1)
    for seed in range(10):
        match.add_bot(clone_bot(trained, f"Clone {seed}", seed))
    speeds = []
    for value in (0, -0.9, 0):
        match.steer({"speed": value})
        match.step(15 * 60)
        speeds.append(match.behaviour()["speed"])
    assert speeds[1] < min(speeds[0], speeds[2]) / 2
    assert all(bot.champion == champion for bot in match.bots.values())


def test_live_game_flies_the_champions_copies_and_not_lucky_children(trained):
    match = Match(16, seed=1)
    runner = match.runners[match.add_bot(trained)]
    champion, distances = trained.champion.genomes[0].links, []
    for _ in range(20):
        distances.append(distance(runner.brain.genomes[0].links, champion, 0.0, 1.0))
        match.step(8 * 60)
    assert np.quantile(distances, 0.8) < 0.1


def test_archive_keeps_every_niche_and_only_the_latest_other_settings():
    archive = ()
    others = [DEFAULT_REWARDS | {"speed": step / 100} for step in range(1, 30)]
    for rewards in (*NICHES, *others, *NICHES):
        archive = filed(archive, ArchiveEntry((), np.zeros(1), rewards))
    assert [entry.rewards for entry in archive] == [*others[-MAX_OTHERS:], *NICHES]


def test_practice_sends_children_one_at_a_time_and_spares_who_beat_a_person(trained):
    [scored] = trained.populations
    scored.live[7, [SECONDS, COMPANY, DAMAGE]] = 8, 8, 40
    veteran, births = scored.population.ids[7], trained.births
    assignment = assign(trained, arena_hours=0.3)
    report = practise(assignment)
    members, steps = set(scored.population.ids), 0
    for _ in absorb(trained, assignment, report):
        assert len(set(scored.population.ids) - members) == 1
        members, steps = set(scored.population.ids), steps + 1
    assert steps > 40 and veteran in members
    assert trained.births > births + 300 and trained.champion == report.champion


def test_children_bred_for_old_sliders_stay_out(trained):
    assignment = assign(trained, arena_hours=0.1)
    report = practise(assignment)
    trained.steer({"fire": -1})
    members = trained.populations[0].population.ids.copy()
    list(absorb(trained, assignment, report))
    assert trained.populations[0].population.ids == members
    assert trained.practised == report.practised


def test_among_people_a_lesson_raises_the_stakes_for_the_copy_alone(trained):
    usual = trained.brain_points.copy()
    assignment = assign(trained, [Recording()], arena_hours=0.1)
    report = practise(assignment)
    list(absorb(trained, assignment, report))
    assert report.brain_points[DEATH] == pytest.approx(STAKES_AMONG_PEOPLE * usual[DEATH])
    assert report.brain_points[DAMAGE] == usual[DAMAGE]
    trained.steer({})
    assert (trained.brain_points == usual).all()
