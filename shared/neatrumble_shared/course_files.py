"""Courses as TOML text, which is also how libraries and bots store them."""

import json
from collections.abc import Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from neatrumble_shared.course_checks import check_course
from neatrumble_shared.courses import MAX_NAME, Course, CourseRewards
from neatrumble_shared.map_files import MAX_CHARACTERS, Line, wall_pieces
from neatrumble_shared.maps import Wall
from neatrumble_shared.util.files import read_text
from neatrumble_shared.util.mistakes import Mistake
from neatrumble_shared.util.settings import as_number, converted, tidied
from neatrumble_shared.util.spelling import fold
from neatrumble_shared.util.toml import parse_toml
from neatrumble_shared.wire.text import plain_line

COURSE_FORMAT = 1
_SHIPPED = ("beacon", "behind-the-wall", "turret", "gauntlet", "maze")  # the easiest first


class _CourseFile(Course, frozen=True):
    name: str = ""
    description: str = ""  # `check_course` says better what is wrong with a long one
    walls: tuple[Line, ...] = ()  # type: ignore[assignment]
    format: int = COURSE_FORMAT


@cache
def shipped_courses() -> Mapping[str, Course]:
    folder = resources.files("neatrumble_shared") / "builtin_courses"
    return {
        name: parse_course((folder / f"{name}.toml").read_text("utf-8"), name) for name in _SHIPPED
    }


def read_course(path: Path) -> Course:
    return parse_course(read_text(path, MAX_CHARACTERS), str(path))


def parse_course(text: str, origin: str) -> Course:
    """`origin` is the file's name, which a course without a name takes."""
    with parse_toml(text, origin).located() as table:
        return _from_table(table, Path(origin).stem)


def _from_table(table: Mapping[str, Any], name: str) -> Course:
    if not table:
        raise Mistake((), "it is empty; a course has starts, and a beacon or opponents")
    for key, value in table.items():
        # Before all else, since a later format's settings would be refused as unknown.
        if fold(key) == "format" and (as_number(value) or 0) > COURSE_FORMAT:
            raise Mistake(
                (key,), f"this course is in format {value}; upgrade neatrumble to read it"
            )
    file = converted(tidied(table, _CourseFile, msgspec.to_builtins(_CourseFile())), _CourseFile)
    fields: dict[str, Any] = structs.asdict(file) | {
        "name": plain_line(file.name) or plain_line(name)[:MAX_NAME].strip(),
        "description": plain_line(file.description),
        "walls": tuple(wall_pieces(file.walls, file.size)),
    }
    del fields["format"]
    course = Course(**fields)
    check_course(course)
    return course


def course_text(course: Course) -> str:
    """Every setting is written out, so that the text means the same if a default changes."""
    table = {"format": COURSE_FORMAT} | structs.asdict(course) | {"walls": _lines(course.walls)}
    rewards: CourseRewards = table.pop("rewards")  # type: ignore[assignment]
    return f"{_assignments(table)}\n[rewards]\n{_assignments(structs.asdict(rewards))}"


def _lines(walls: tuple[Wall, ...]) -> tuple[Line, ...]:
    """Join up the pieces that follow on from each other."""
    lines: list[Line] = []
    for wall in walls:
        start, end = (wall.x1, wall.y1), (wall.x2, wall.y2)
        if lines and (lines[-1].points[-1], lines[-1].thickness) == (start, wall.thickness):
            lines[-1].points += (end,)
        else:
            lines.append(Line((start, end), wall.thickness))
    return tuple(lines)


def _assignments(table: Mapping[str, object]) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in table.items() if value is not None)


def _toml(value: object) -> str:
    match value:
        case msgspec.Struct():
            return "{ " + ", ".join(_assignments(structs.asdict(value)).splitlines()) + " }"
        case (msgspec.Struct(), *_):
            return "[\n" + "".join(f"  {_toml(item)},\n" for item in value) + "]"
        case tuple():
            return "[" + ", ".join(map(_toml, value)) + "]"
        case str():
            return json.dumps(value, ensure_ascii=False)
    return str(value).removesuffix(".0")
