from pathlib import Path

import pytest
from msgspec.structs import replace

from neatrumble_shared.course_checks import check_course, start_cells
from neatrumble_shared.course_files import (
    COURSE_FORMAT,
    course_text,
    parse_course,
    read_course,
    shipped_courses,
)
from neatrumble_shared.courses import COURSE_TERMS, CourseRewards, Opponent
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Wall, Zone
from tests.support.courses import EVERY_SETTING

FIXTURES = Path(__file__).parent / "fixtures"
SMALLEST = "starts = [{ x = 200, y = 700, radius = 100 }]\nbeacon = {x=1200, y=700, radius=60}\n"


@pytest.mark.parametrize("number", range(1, COURSE_FORMAT + 1))
def test_a_file_of_every_format_is_read_whole(number):
    assert read_course(FIXTURES / f"format{number}-course.toml") == EVERY_SETTING


@pytest.mark.parametrize("course", [EVERY_SETTING, *shipped_courses().values()])
def test_a_course_survives_being_written(course):
    assert parse_course(course_text(course), "other.toml") == course


def test_every_term_has_a_slider():
    assert tuple(term.name for term in COURSE_TERMS) == CourseRewards.__struct_fields__


def test_a_file_as_people_type_it_takes_its_own_name(tmp_path):
    typed = (
        SMALLEST + 'Goal = " Reach"\n"Pass Mark" = "0.8"\n[[Opponents]]\nX=700\nY=700\nPilot="ACE"'
    )
    path = tmp_path / "My first.toml"
    path.write_bytes(b"\xef\xbb\xbf" + typed.replace("\n", "\r\n").encode())
    course = read_course(path)
    assert (course.name, course.pass_mark) == ("My first", 0.8)
    assert course.opponents == (Opponent(700, 700, "ace"),)


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("format = 2\nlasers = 1", "line 3: .*format 2; upgrade"),
        ("walls = [{ points = [[700, 0], [700, 1400]] }]", "line 2: no way leads"),
        ("walls = [{ points = [[200, 700]], thickness = 300 }]", "line 1: the start .* no room"),
        ("walls = [{points = [[700, 700]]}]\nopponents = [{x=700, y=700}]", "line 4: .*inside a"),
        ("opponents = [{ x = 1500, y = 0 }]", "line 3: .*outside the map"),
        ("goal = 'destroy'", "line 3: .*there are none"),
        ("pass_mark = 90", "line 3: pass_mark must be a number from 0.05 to 1"),
        ("[rewards]\nprogres = 1", "line 4: .*did you mean 'rewards.progress'"),
    ],
)
def test_a_mistake_is_told_with_its_line(more, reason):
    with pytest.raises(UserError, match=reason):
        parse_course(SMALLEST + more, "mine.toml")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"beacon": None}, "no beacon"),
        ({"seconds": float("nan")}, "seconds"),
        ({"starts": (Zone(700, 700, 50),)}, "no room for a ship"),
        (
            {"walls": (Wall(0, 450, 450, 450), Wall(450, 450, 450, 0))},
            r"start at \(230, 230\) is sealed off",
        ),
    ],
)
def test_a_drawn_course_is_checked_too(changes, reason):
    with pytest.raises(UserError, match=reason):
        check_course(replace(shipped_courses()["beacon"], **changes))


@pytest.mark.parametrize("course", shipped_courses().values(), ids=shipped_courses())
def test_a_shipped_course_has_starts_far_apart(course):
    cells = start_cells(course, course.starts)
    assert len(cells.x) > 100 and cells.y.max() - cells.y.min() > 200
