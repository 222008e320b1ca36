"""Match me: rated champions, handicaps, and the staircase that chooses them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import match_me
from neatrumble_server.arena.state import NOBODY, Event
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.hall_of_fame import MAX_ENTRIES, Rated, with_entries
from neatrumble_server.bots.handicap import NO_HANDICAP, handicap_for
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.matching import Skill, match_bot, note_kills
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.restoring import restore
from neatrumble_server.bots.stored import genomes_of, store
from neatrumble_server.bots.strength import MatchUp
from neatrumble_server.bots.tactics import sentences
from neatrumble_server.compiled import table
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.errors import UserError
from neatrumble_shared.events import KILLED
from neatrumble_shared.scenarios import Scenario
from tests.support.bots import skilled_bot, small_bot, tactics


@pytest.fixture
def bot():
    """Rated 8, with champions of another layout that are rated 0.1 and 2."""
    bot = skilled_bot()
    bot.match_ups = {"ace": MatchUp(7, 0)}
    bot.hall_of_fame = tuple(
        Rated(small_bot(seed, layout="modular").champion, rating)
        for seed, rating in enumerate((0.1, 2.0))
    )
    return bot


@given(st.lists(st.floats(-7, 7), min_size=1))
def test_the_hall_of_fame_stays_small_and_spans_all_the_strengths(levels):
    kept = [entry.rating for entry in with_entries((), (Rated(None, np.exp(n)) for n in levels))]
    assert 1 <= len(kept) <= MAX_ENTRIES
    assert min(kept) / 2 < np.exp(min(levels)) and np.exp(max(levels)) < max(kept) * 2


def test_a_lesson_brings_a_rated_champion_home():
    bot = small_bot(breeding={"size": 4})
    assignment = assign(bot, arena_hours=0.05)
    absorb(bot, assignment, practise(assignment))
    (rated,) = bot.hall_of_fame
    assert (rated.brain.genomes, rated.rating) == (bot.champion.genomes, bot.strength.rating)


def test_champions_are_stored_in_their_own_layout_and_checked_against_it(bot):
    stored, genomes = store(bot), {genome.digest: genome for genome in genomes_of(bot)}
    assert restore(stored, genomes).hall_of_fame == bot.hall_of_fame
    stored.hall_of_fame[0].genomes.reverse()
    with pytest.raises(UserError, match="not those of its module"):
        restore(stored, genomes)


@pytest.mark.parametrize(
    ("wanted", "flown", "lapse"),
    [(1e-6, 0.1, 0.9), (0.1, 0.1, 0), (0.5, 2, 0.5), (4.5, None, 0.25), (9, None, 0)],
)
def test_the_weakest_champion_that_is_strong_enough_flies(bot, wanted, flown, lapse):
    handicap = handicap_for(bot, wanted)
    assert (handicap.skills and handicap.skills.rating) == flown
    assert handicap.lapse == pytest.approx(lapse)


def test_earlier_skills_fly_with_the_bots_present_tactics_and_dials(bot):
    bot.steer({"speed": 1})
    bot.instil(tactics(("bias", "mine", 2.0)))
    match = Match(4, seed=1)
    seat = match.add_bot(bot)
    match_bot(match, seat, {match.add_pilot("ace"): Skill(0.5)})
    brain = match.runners[seat].brain
    assert brain.genomes == bot.hall_of_fame[1].brain.genomes and brain.goals == bot.goals
    assert sentences(brain.tactics) == ["lay mines"]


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
        ([0, 50, 100, 900], [0, 50, 900, 100]), bot.hall_of_fame, strict=True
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
