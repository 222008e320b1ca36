"""Match me: rated champions, handicaps, and the staircase that chooses them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import match_me
from neatrumble_server.arena.state import NOBODY, Event
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.handicap import NO_HANDICAP, handicap_for
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.matching import Skill, match_bot, note_kills
from neatrumble_server.bots.rated_champions import (
    MAX_RATED_CHAMPIONS,
    RatedChampion,
    with_champions,
)
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.stored import genomes_of, restore, store
from neatrumble_server.bots.strength import MatchUp
from neatrumble_server.compiled import table
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.errors import UserError
from neatrumble_shared.events import KILLED
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.scenarios import Scenario
from tests.support.bots import bot_with_dials, small_bot


@pytest.fixture
def bot():
    """Rated 8, with champions of another layout that are rated 0.1 and 2."""
    bot = bot_with_dials()
    bot.match_ups = {"ace": MatchUp(7, 0)}
    bot.rated_champions = tuple(
        RatedChampion(small_bot(seed, layout="modular").champion, rating, bot.payments)
        for seed, rating in enumerate((0.1, 2.0))
    )
    return bot


@given(st.lists(st.tuples(st.floats(-7, 7), st.sampled_from([0.0, 0.0, 0.5, 1.0])), min_size=1))
def test_champions_stay_few_and_span_all_the_strengths_of_the_default_payments(history):
    offered = [
        RatedChampion(None, np.exp(level), DEFAULT_REWARDS | ({"kill": -kill} if kill else {}))
        for level, kill in history
    ]
    kept = with_champions((), offered)
    assert 1 <= len(kept) <= MAX_RATED_CHAMPIONS
    usual = [one.rating for one in kept if one.payments == DEFAULT_REWARDS]
    for one in offered:
        assert one.payments != DEFAULT_REWARDS or min(usual) / 2 < one.rating < max(usual) * 2


def test_a_lesson_brings_a_rated_champion_home():
    bot = small_bot(breeding={"size": 4})
    assignment = assign(bot, arena_hours=0.05)
    list(absorb(bot, assignment, practise(assignment)))
    (rated,) = bot.rated_champions
    assert (rated.brain.genomes, rated.rating) == (bot.champion.genomes, bot.strength.rating)


def test_champions_are_stored_in_their_own_layout_and_checked_against_it(bot):
    stored, genomes = store(bot), {genome.digest: genome for genome in genomes_of(bot)}
    assert restore(stored, genomes).rated_champions == bot.rated_champions
    stored.rated_champions[0].genomes.reverse()
    with pytest.raises(UserError, match="not those of its module"):
        restore(stored, genomes)


@pytest.mark.parametrize(
    ("wanted", "flown", "lapse"),
    [(1e-6, 0.1, 0.9), (0.1, 0.1, 0), (0.5, 2, 0.5), (4.5, None, 0.25), (9, None, 0)],
)
def test_the_weakest_champion_that_is_strong_enough_flies(bot, wanted, flown, lapse):
    handicap = handicap_for(bot, wanted)
    assert (handicap.champion and handicap.champion.rating) == flown
    assert handicap.lapse == pytest.approx(lapse)


def test_a_bot_with_other_payments_flies_its_own_genomes(bot):
    bot.steer({"speed": 1})
    assert handicap_for(bot, 0.5).champion  # which has the dials too
    bot.steer({"kill": -1})
    assert handicap_for(bot, 0.5)[:2] == (None, 0.75)


def test_bots_that_know_nothing_or_learn_only_in_the_game_are_never_held_back(bot):
    paper = blank_bot("Paper", *PRESETS["paper"], seed=1)
    paper.archive = bot.archive
    assert handicap_for(small_bot(), 0.01) == handicap_for(paper, 0.01) == NO_HANDICAP


@pytest.mark.parametrize("wanted", [0.5, 4.5])
def test_flying_held_back_leaves_the_bot_as_it_was(bot, wanted):
    match = Match(4, seed=1)
    seat, people = match.add_bot(bot), {match.add_pilot("ace"): Skill(wanted)}
    before = store(bot)
    match_bot(match, seat, people)
    match.step(120 * 60)
    assert (store(bot).populations, bot.births) == (before.populations, 0)
    match_bot(match, seat, {})
    match.step(120 * 60)
    assert bot.births > 0 and match.arena.ships[seat].lapse == 0
    match.remove(seat)
    assert not bot.populations[0].engaged


def test_each_bot_suits_the_nearest_enemy_among_the_people(bot):
    match = Match(4, seed=1)
    seat = match.add_bot(bot, team=1)
    people = {match.add_person(team=t): Skill(r) for t, r in ((1, 5.0), (2, 0.1), (2, 2.0))}
    match.step()
    ships, runner = match.arena.ships, match.runners[seat]
    ships["y"][:] = 500
    for places, champion in zip(
        ([0, 50, 100, 900], [0, 50, 900, 100]), bot.rated_champions, strict=True
    ):
        ships["x"][:] = places
        match_bot(match, seat, people)
        assert runner.brain.genomes == champion.brain.genomes
    match.praise(seat, 1)
    match_bot(match, seat, people)
    assert runner.members and runner.handicap.rating == 2


@pytest.mark.parametrize(
    ("victim", "killer", "goal", "steps"),
    [
        (0, 1, "kills", 1),
        (0, 1, "waves", 0.25),
        (1, 0, "kills", -1),
        (1, NOBODY, "kills", -1),
        (1, 1, "kills", -1),
        (2, 1, "kills", 1),
        (0, NOBODY, "kills", 0),
    ],
)
def test_a_persons_kills_and_deaths_move_their_rating(bot, victim, killer, goal, steps):
    match, skill, events = Match(4, 1, Scenario(goal=goal)), Skill(1.0, step=1.0), table(Event, 1)
    seats = match.add_bot(bot), match.add_person(), match.add_pilot("ace")
    events[0] = (KILLED, victim, killer, 0, 0, 0)
    note_kills(match, events, {seats[1]: skill}, {seats[0]})
    assert np.log(skill.rating) == pytest.approx(steps)


def test_a_long_run_of_kills_is_not_held_against_a_player():
    skill = Skill()
    for steps in [1] * 100 + [-1, -1]:
        skill.move(steps, strongest=8)
    assert 1 < skill.rating < 8


def test_a_beginner_gets_a_fight_from_the_starter():
    bot = match_me.first_bot("match-me")
    (kills, deaths), (unmatched_kills, unmatched_deaths) = (
        match_me.play(bot, ["beginner"], 1, 4, matching).sum(0)[0] for matching in (True, False)
    )
    assert kills > 0.4 * deaths and unmatched_kills < 0.25 * unmatched_deaths
