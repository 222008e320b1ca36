"""What a run of training does: as its save was trained, but for the options that are given."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile, product
from pathlib import Path

import msgspec
from msgspec.structs import replace

from neatrumble_server.api.courses import CourseSource, courses_of
from neatrumble_server.api.saves import Contestant, Save, load, pilots_of
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.recipes import PAST_SELF
from neatrumble_server.library.training_plan import Opponent, TrainingPlan
from neatrumble_server.modes.headless import HEADLESS_MODES, headless_mode, scenario_on
from neatrumble_server.training.environments import Environment
from neatrumble_server.training.lessons import SHORTEST_LESSON
from neatrumble_server.training.opponents import Company
from neatrumble_shared.courses import Course, with_sliders
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import check_map, load_map
from neatrumble_shared.maps import Map
from neatrumble_shared.rules import SCRIPTED_PILOTS, SHIP_SECONDS_PER_ARENA_HOUR
from neatrumble_shared.util.settings import converted
from neatrumble_shared.util.spelling import known

_USUAL = TrainingPlan()
_FIGHT_HOURS = 16.0
_COURSE_HOURS = 256.0  # only a limit, since a run ends when its courses are passed


def plan_fights(
    earlier: TrainingPlan,
    modes: Sequence[str] | None,
    maps: Sequence[str | Path | Map] | None,
    against: Sequence[Contestant] | None,
    db: str | None,
) -> tuple[TrainingPlan, Company]:
    """Each mode on each map. What is None stays as it was."""
    modes = earlier.modes if modes is None else [modes] if isinstance(modes, str) else modes
    maps = earlier.maps if maps is None else [maps] if isinstance(maps, str | Path | Map) else maps
    if against is None:
        against = [_recalled(opponent, db) for opponent in earlier.against]
    rivals = [
        _loaded(each, db) for each in ([against] if isinstance(against, Contestant) else against)
    ]
    plan = TrainingPlan(
        tuple(known("mode", mode, HEADLESS_MODES) for mode in modes),
        tuple(map(load_map, maps)),
        tuple(map(_recorded, rivals)),
    )
    for chosen in plan.maps:
        check_map(chosen)
    pilots: list[Pilot] = []
    for rival in rivals:
        pilots += [PAST_SELF] if rival == PAST_SELF else pilots_of(rival, db)
    environments = [
        Environment(scenario_on(mode, chosen).endless(), mode.sides())
        for mode, chosen in product(map(headless_mode, plan.modes), plan.maps)
    ]
    return plan, Company(pilots, environments=environments)


def _loaded(opponent: Contestant, db: str | None) -> Contestant:
    if isinstance(opponent, Save):
        return opponent
    name = opponent.strip().lower()
    return name if name in (PAST_SELF, *SCRIPTED_PILOTS) else load(opponent, db=db)


def _recorded(opponent: Contestant) -> Opponent:
    if isinstance(opponent, str):
        return Opponent(opponent)
    is_whole = len(opponent.bots) == len(opponent._info.bots)
    ref = opponent.ref if is_whole else f"{opponent.ref}/{opponent.bots[0]}"
    return Opponent(ref, opponent.digest)


def _recalled(opponent: Opponent, db: str | None) -> Contestant:
    with suppress(UserError):
        if _recorded(found := _loaded(opponent.ref, db)) == opponent:
            return found
    raise UserError(
        f"the bot was training against {opponent.ref!r}, and that save is not in this library; "
        "name others with --against, or give --league"
    )


def with_courses(
    plan: TrainingPlan,
    courses: Sequence[CourseSource],
    rewards: Mapping[str, float],
    db: str | None,
) -> TrainingPlan:
    if plan != _USUAL:
        raise UserError("a course has its own map and opponents: give no others, and no mode")
    syllabus = (
        replace(course, rewards=with_sliders(course.rewards, rewards))
        for course in courses_of(courses, db)
    )
    return TrainingPlan(courses=tuple(syllabus))


def courses_left(plan: TrainingPlan, bot: Bot) -> Sequence[Course]:
    """Where a run was. One that had passed all its courses goes on with the last."""
    return list(dropwhile(bot.courses.__contains__, plan.courses)) or plan.courses[-1:]


def with_hours(
    plan: TrainingPlan, earlier: TrainingPlan, bot: Bot, arena_hours: float | None
) -> tuple[TrainingPlan, float]:
    """Also return this run's effort. By default, a run that was cut short is finished."""
    if arena_hours is None:
        arena_hours = earlier.hours_wanted - earlier.hours_done
        shortest = SHORTEST_LESSON * bot.recipe.schooling.arena_cost / SHIP_SECONDS_PER_ARENA_HOUR
        if arena_hours < shortest or bool(plan.courses) != bool(earlier.courses):
            arena_hours = _COURSE_HOURS if plan.courses else _FIGHT_HOURS
    if not 0 < arena_hours < math.inf:
        raise UserError("the arena-hours must be a positive, finite number")
    done, effort = earlier.hours_done, float(arena_hours)
    plan = replace(plan, hours_done=done, hours_wanted=done + effort)
    return converted(msgspec.to_builtins(plan), TrainingPlan), effort
