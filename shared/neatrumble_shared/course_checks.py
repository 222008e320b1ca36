"""Whether a course can be flown, and where its flights begin."""

import msgspec
import numpy as np

from neatrumble_shared.courses import MAX_DESCRIPTION, MAX_NAME, MAX_OPPONENTS, Course
from neatrumble_shared.free_space import MAKE_ROOM, OPEN_UP, Cells, grid, reachable
from neatrumble_shared.geometry import capsules, clearance
from neatrumble_shared.map_files import check_inside, check_titles, check_walls_inside
from neatrumble_shared.maps import MAX_SPAWNS, MAX_WALLS, Zone
from neatrumble_shared.rules import SHIELDED_RADIUS
from neatrumble_shared.util.mistakes import Mistake
from neatrumble_shared.util.settings import converted

# A start is moved within its cell, and must still be clear of what lies around it.
_START_ROOM = SHIELDED_RADIUS + 12
_MOST = {
    "walls": (MAX_WALLS, "straight pieces of wall"),
    "starts": (MAX_SPAWNS, "starts"),
    "opponents": (MAX_OPPONENTS, "opponents"),
}


def start_cells(course: Course, zones: tuple[Zone, ...]) -> Cells:
    """Places in these zones with room for a ship that has not yet arrived."""
    cells = reachable(course.map)
    chosen = np.any([cells.within(zone) for zone in zones], axis=0) & (cells.room >= _START_ROOM)
    for opponent in course.opponents:
        chosen &= ~cells.within(Zone(opponent.x, opponent.y, _START_ROOM + SHIELDED_RADIUS))
    if (beacon := course.beacon) and course.goal == "reach":
        chosen &= ~cells.within(Zone(beacon.x, beacon.y, beacon.radius + _START_ROOM))
    return cells.where(chosen)


def check_course(course: Course) -> None:
    """Refuse a course that cannot be flown, with the reason, wherever it came from."""
    _check_limits(course)
    if not course.starts:
        raise Mistake(("starts",), "a course needs a start")
    if course.goal == "reach" and course.beacon is None:
        raise Mistake(("goal",), "the goal is to reach the beacon, and there is no beacon")
    if course.goal == "destroy" and not course.opponents:
        raise Mistake(("goal",), "the goal is to destroy the opponents, and there are none")
    _check_room(course)


def _check_limits(course: Course) -> None:
    for key, (most, what) in _MOST.items():
        if (count := len(getattr(course, key))) > most:
            raise Mistake((key,), f"a course has at most {most} {what}, and this has {count}")
    check_titles("course", course, {"name": MAX_NAME, "description": MAX_DESCRIPTION})
    for key in ("starts", "opponents"):
        for index, part in enumerate(getattr(course, key)):
            check_inside(part.x, part.y, course.size, (key, index))
    if course.beacon:
        check_inside(course.beacon.x, course.beacon.y, course.size, ("beacon",))
    check_walls_inside(course.walls, course.size)
    converted(msgspec.to_builtins(course), Course)


def _check_room(course: Course) -> None:
    cells = reachable(course.map)
    if len(cells.spawnable().x) == 0:
        raise Mistake(("walls",), f"the walls leave no open place; {MAKE_ROOM}")
    for index, zone in enumerate(course.starts):
        if len(start_cells(course, (zone,)).x) == 0:
            everywhere = grid(course.map)
            roomy = everywhere.within(zone) & (everywhere.room >= _START_ROOM)
            fault = "has no room for a ship, clear of walls, opponents and the beacon"
            if roomy.any() and not cells.within(zone).any():
                fault = f"is sealed off from the rest; {OPEN_UP}"
            raise Mistake(("starts", index), f"the start at ({zone.x:g}, {zone.y:g}) {fault}")
    if course.beacon and not cells.within(course.beacon).any():
        raise Mistake(("beacon",), f"no way leads from the start to the beacon; {OPEN_UP}")
    for index, opponent in enumerate(course.opponents):
        if any(clearance(wall, opponent.x, opponent.y)[0] < 0 for wall in capsules(course.walls)):
            place = f"({opponent.x:g}, {opponent.y:g})"
            raise Mistake(("opponents", index), f"the {opponent.pilot} at {place} is inside a wall")
