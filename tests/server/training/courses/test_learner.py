import pytest
from msgspec.structs import replace

from neatrumble_server import api
from neatrumble_server.bots.bot import MAX_COURSES
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.library.contents import pack, stored_bots, unpack
from neatrumble_server.training.courses.course_arena import take_test
from neatrumble_server.training.courses.trainer import train_on_courses
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.lessons import give_lesson
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.errors import UserError
from tests.support.saves import digest_of

BEACON, WALL = shipped_courses()["beacon"], shipped_courses()["behind-the-wall"]


def trained(bot, *courses):
    *_, (bot, progress) = train_on_courses(bot, courses, 30.0)
    assert progress.passed
    return bot


def successes(bot):
    return [take_test(bot.champion, course, 7).success for course in bot.courses]


@pytest.fixture(scope="module")
def graduate():
    """It passed the harder course first, and the easier one needs nothing of that."""
    return trained(blank_bot("Vega", *PRESETS["default"], 1), WALL, BEACON)


def test_a_new_course_does_not_erase_an_old_one_and_both_are_stored(graduate):
    packed = pack([graduate])
    [loaded] = unpack(stored_bots(packed.content), packed.genomes.values())
    assert loaded.courses == (WALL, BEACON)
    assert min(successes(loaded)) >= 0.8
    assert len(loaded.populations[0].population) == loaded.breeding.size


def test_practice_at_fighting_keeps_the_courses(graduate):
    bot = graduate.copy()
    for _ in range(2):
        assignment = assign(bot, arena_hours=0.5)
        absorb(bot, assignment, practise(assignment))
    assert bot.champion.digests != graduate.champion.digests
    assert len(bot.courses) == 2 and min(successes(bot)) >= 0.7


def test_a_bot_without_refinement_keeps_a_course_by_evolution():
    bot = trained(blank_bot("Vega", *PRESETS["evolution"], 1), BEACON)
    give_lesson(bot, InlineExecutor(), 36_000)
    assert not bot.skills and min(successes(bot)) >= 0.7


def test_a_fighter_learns_a_course_and_goes_on_winning():
    [starter] = api.load("starter")._bots
    bot = trained(starter, WALL)
    assert min(successes(bot)) >= 0.8
    assert duel([bot.champion], ["hunter"], 5, 1).ratio > 4


def test_a_layout_that_lacks_the_beacon_gains_it_and_learns_without_refinement():
    bot = trained(blank_bot("Vega", *PRESETS["paper"], 1), BEACON)
    assert min(successes(bot)) >= 0.8 and not bot.skills


def test_a_run_repeats_and_one_that_falls_short_keeps_no_course(blank):
    maze = shipped_courses()["maze"]
    runs = [list(train_on_courses(blank.copy(), [maze, BEACON], 0.1))[-1] for _ in range(2)]
    (bot, progress), (twin, _) = runs
    assert (progress.course, progress.passed, bot.courses) == ("maze", False, ())
    assert digest_of([bot]) == digest_of([twin])


def test_a_bot_keeps_the_newest_of_a_name_and_every_drawing_and_refuses_one_too_many(blank):
    names = ("a", "A", *["untitled"] * (MAX_COURSES - 1))
    for number, name in enumerate(names):
        blank.keep_course(replace(BEACON, name=name, seconds=2 + number))
    drawn = [f"drawn {number}" for number in range(1, MAX_COURSES)]
    assert [course.name for course in blank.courses] == ["A", *drawn]
    with pytest.raises(UserError, match="which is the limit"):
        next(train_on_courses(blank, [replace(BEACON, seconds=60)], 0.1))
