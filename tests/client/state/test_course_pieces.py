import random

import msgspec
import pytest

from neatrumble_client.state import course_pieces as editing
from neatrumble_client.state.course_pieces import EMPTY, Piece
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.courses import MAX_OPPONENTS, Course, Opponent
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Wall, Zone

WALL = Piece("walls", Wall(400, 400, 800, 400))
START = Piece("starts", Zone(200, 700, 120))


@pytest.mark.parametrize(
    ("piece", "grip", "moved"),
    [
        (WALL, (600, 400), Wall(500, 440, 900, 440)),
        (WALL, (800, 400), Wall(400, 400, 900, 440)),
        (START, (200, 700), Zone(300, 740, 120)),
        (START, (320, 700), Zone(200, 700, 220)),
    ],
)
def test_where_a_piece_is_held_says_whether_it_moves_or_stretches(piece, grip, moved):
    end = (grip[0] + 100, grip[1] + 40)
    assert editing.dragged(piece, grip, end, EMPTY.size).part == moved


def test_no_drag_takes_a_piece_off_the_course():
    rng, course = random.Random(1), shipped_courses()["gauntlet"]
    for _ in range(1000):
        start, end = ((rng.uniform(-900, 2500), rng.uniform(-900, 2500)) for _ in range(2))
        if piece := editing.piece_at(course, start):
            moved = editing.dragged(piece, start, end, course.size)
            course = editing.with_piece(editing.without(course, piece), moved)
            assert all(n <= course.size for n in msgspec.structs.astuple(moved.part)[:2])
            msgspec.convert(msgspec.to_builtins(course), Course)
    assert course != shipped_courses()["gauntlet"]


def test_erasing_what_a_helper_has_erased_already_changes_nothing():
    assert editing.without(EMPTY, WALL) == EMPTY


def test_one_piece_too_many_is_refused():
    course, turret = EMPTY, Piece("opponents", Opponent(700, 100))
    for _ in range(MAX_OPPONENTS):
        course = editing.with_piece(course, turret)
    with pytest.raises(UserError, match="at most 12 opponents"):
        editing.with_piece(course, turret)
