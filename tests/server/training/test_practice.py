"""Lessons beside a live game, which goes on changing the bot meanwhile."""

import pytest

from neatrumble_server.arena.tally import COMPANY, DAMAGE, SECONDS
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.match import Match
from neatrumble_server.training.practice import absorb, assign, practise, shares_practice
from tests.support.bots import skilled_bot, small_bot, starter


@pytest.fixture
def bot():
    bot = starter()
    make_ready(bot)
    return bot


def test_a_lesson_spares_who_is_flying_and_who_beat_a_person_and_reuses_no_id(bot):
    match = Match(4, 1)
    runner = match.runners[match.add_bot(bot)]
    assignment = assign(bot, arena_hours=0.6, frozen=True)
    report = practise(assignment)
    [scored], before = bot.populations, set(bot.populations[0].population.ids)
    scored.live[7, [SECONDS, COMPANY, DAMAGE]] = 8, 8, 40
    scored.live[8, [SECONDS, COMPANY]] = 8, 8
    bot.give_birth()
    tested, born_live = scored.population.ids[7], scored.population.next_id - 1
    absorb(bot, assignment, report)
    [scored] = bot.populations
    members = set(scored.population.ids)
    assert {tested, *runner.members} <= members and len(members) == len(before)
    assert len(members - before) > len(before) / 2 and born_live not in members
    assert scored.live[scored.slot_of(tested), DAMAGE] == 40
    match.step(20 * 60)
    assert scored.engaged[-1:] == runner.members


def test_members_bred_for_old_sliders_stay_out(bot):
    assignment = assign(bot, arena_hours=0.1, frozen=True)
    report = practise(assignment)
    bot.steer({"damage": -1})
    members = bot.populations[0].population.ids.copy()
    absorb(bot, assignment, report)
    assert bot.populations[0].population.ids == members and bot.practised == report.practised


def test_bots_that_share_skills_share_their_practice_and_keep_their_own_tactics(bot):
    twin, stranger, other = bot.copy(), skilled_bot(), bot.copy()
    twin.steer({"kill": 1})
    other.recipe = changed(other.recipe, {"refinement": {"share": 0}})
    assert [shares_practice(bot, each) for each in (twin, stranger, other)] == [True, False, False]
    before, members = bot.skills, twin.populations[0].population.ids.copy()
    assignment = assign(bot, arena_hours=0.3)
    absorb(bot, assignment, practise(assignment), [twin])
    assert twin.skills is bot.skills and bot.skills.digest != before.digest
    assert twin.populations[0].population.ids == members


def test_two_lessons_at_once_both_count(bot):
    twin, hours = bot.copy(), bot.skills.hours
    twin.rng = small_bot(5).rng
    assignments = [assign(each, arena_hours=0.3) for each in (bot, twin)]
    reports = [practise(assignment) for assignment in assignments]
    gained = [report.skills.hours - hours for report in reports]
    absorb(bot, assignments[0], reports[0], [twin])
    absorb(twin, assignments[1], reports[1], [bot])
    assert bot.skills is twin.skills and bot.skills.hours == pytest.approx(hours + sum(gained))
    assert bot.skills.digest not in [report.skills.digest for report in reports]


def test_a_blank_bot_gains_its_skills_while_it_flies():
    bot, match = small_bot(refinement={"from_hours": 0.05}), Match(4, 1)
    runner = match.runners[match.add_bot(bot)]
    for _ in range(2):
        assignment = assign(bot, arena_hours=0.1)
        match.step(300)
        absorb(bot, assignment, practise(assignment))
        match.step(600)
    assert bot.skills and runner.brain.genomes == bot.skills.genomes
    match.remove(runner.seat)
    assert not bot.populations[0].engaged
