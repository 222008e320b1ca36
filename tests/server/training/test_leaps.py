"""Leaps answer new payments within a few lessons."""

import numpy as np
import pytest

from neatrumble_server.arena.tally import ASTEROID, SECONDS, SHIELD_HIT
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.library.library import Library
from neatrumble_server.neat.crossover import distance
from neatrumble_server.training import leaps
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import NO_COMPANY, Company, give_lesson, plan_lesson
from neatrumble_server.training.opponents import League
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.rewards import DEFAULT_REWARDS, TEMPERAMENTS

HOUR = 36_000


@pytest.fixture
def starter(tmp_path):
    with Library(f"sqlite:///{tmp_path}/library.sqlite") as library:
        return library.load("starter").bots[0]


def rates(*brains):
    tallies = sum(fly(Rollout([*brains] * 5, 120, seed)).tallies for seed in range(2))
    by_brain = tallies.reshape(5, len(brains), -1).sum(0)
    return by_brain / by_brain[:, [SECONDS]]


def test_a_grown_bot_answers_a_payment_within_three_lessons(starter):
    before = starter.champion
    starter.steer({"asteroid": 1})
    for _ in range(3):
        give_lesson(starter, InlineExecutor(), HOUR)
    paid, usual = rates(starter.champion, before)
    assert paid[ASTEROID] > 2 * usual[ASTEROID]


def test_the_starter_has_an_evasive_champion_at_hand(starter):
    before = starter.champion
    starter.steer(TEMPERAMENTS["evasive"])
    evasive, usual = rates(starter.champion, before)
    assert evasive[SHIELD_HIT] < 0.6 * usual[SHIELD_HIT]


def test_the_live_bot_flies_what_it_has_learned_about_a_rare_event(starter):
    starter.steer({"death": -1})
    before = starter.champion.genomes[0].links
    for _ in range(2):
        assignment = assign(starter)
        list(absorb(starter, assignment, practise(assignment)))
    champion = starter.champion.genomes[0].links
    for member in starter.populations[0].population.genomes:
        assert abs(member.links["weight"] - champion["weight"]).max() < 0.05
    assert distance(before, champion, 0.0, 1.0) > 0


def test_a_slight_move_of_any_payment_keeps_the_usual_champion(starter):
    usual = starter.best_entry()
    for name, value in DEFAULT_REWARDS.items():
        for step in (-0.2, 0.2):
            starter.steer(DEFAULT_REWARDS | {name: value + step})
            assert starter.best_entry() is usual


def test_only_new_payments_and_ghosts_take_effort_from_refinement(starter):
    assert plan_lesson(starter, HOUR, NO_COMPANY).leaping == 0
    assert plan_lesson(starter, HOUR, Company(ghosts=[starter.champion])).leaping > 0


def test_no_leap_gets_in_the_way_of_the_fire_dial(starter):
    [genome] = leaps.Leap([(leaps._HOLDING_FIRE_AFAR, -1.0)]).applied_to(starter.champion.genomes)
    hold = genome.first_output + genome.outputs.index("hold")
    [bias] = genome.links[(genome.links["source"] == 0) & (genome.links["target"] == hold)]
    assert bias["weight"] == pytest.approx(0, abs=0.02)


def test_only_what_helps_is_found_to_gain():
    rng = np.random.default_rng(0)
    tried = rng.random((300, 4)) < 0.12
    arenas = rng.normal(0, 50, 60).repeat(5)
    gains = leaps._gains(tried, tried @ [3, 0, 0, -3] + arenas + rng.normal(0, 1, 300), 5)
    assert gains[0] > 10 and gains[3] < -10 and abs(gains[1:3]).max() < 3


def test_a_brain_without_the_traits_makes_no_leap():
    bot = blank_bot("Vega", *PRESETS["paper"], 1)
    assert leaps.find_leap(bot, Evaluator(InlineExecutor(), League(bot)), HOUR, 1) == leaps.NO_LEAP
