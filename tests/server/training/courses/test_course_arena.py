import numpy as np
import pytest
from msgspec.structs import replace

from neatrumble_server.arena.tally import KILL, PROGRESS
from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.neat.genome import BIAS, build_genome
from neatrumble_server.training.courses.course_arena import CourseArena, take_test
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.layouts import Layout, Module
from tests.support.courses import EVERY_SETTING

COURSES = shipped_courses()


def wired(*links):
    module = Module("pilot", ("move", "shoot"), ("beacon.dx", "beacon.dy", "ship1.seen"))
    return Brain(Layout((module,)), (build_genome(module.inputs, output_nodes(module), links),))


HOMING = (("beacon.dx", "move.x", 1.0), ("beacon.dy", "move.y", 1.0))
STRAIGHT, GUNNER, IDLE = wired(*HOMING), wired(*HOMING, ("ship1.seen", "shoot.x", 1.0)), wired()


@pytest.mark.parametrize("name", COURSES)
def test_flying_straight_passes_only_the_first_course(name):
    result = take_test(STRAIGHT, COURSES[name], 0)
    assert result.success == 1 if name == "beacon" else result.success < 0.25
    assert (result.died > 0.75) == bool(COURSES[name].opponents)


def test_progress_goes_by_the_way_round_the_walls():
    arena = CourseArena(COURSES["behind-the-wall"])
    arena.seat(STRAIGHT)
    progress = arena.fly(1)[PROGRESS]
    first, last = arena.path().poses[[0, -1], :2] - (1130, 700)
    assert np.hypot(*last) < np.hypot(*first) / 2 and progress < 0.25


def test_a_flight_follows_from_its_seed_whatever_flew_before():
    used, fresh = CourseArena(EVERY_SETTING), CourseArena(EVERY_SETTING)
    used.seat(GUNNER)
    fresh.seat(GUNNER)
    starts = set()
    for seed in range(20):
        used.fly(seed)
        starts.add(tuple(used.path().poses[0]))
    assert len(starts) == 20
    assert used.fly(99).tolist() == fresh.fly(99).tolist()
    assert np.array_equal(used.path().poses, fresh.path().poses)


def test_a_turret_stays_put_and_stays_dead():
    weak = replace(COURSES["turret"].opponents[0], shield=1)
    course = replace(COURSES["turret"], opponents=(weak,))
    arena = CourseArena(course)
    arena.seat(GUNNER)
    assert any(arena.fly(seed)[KILL] for seed in range(20))
    [[x, y, _, alive]] = arena.surroundings().opponents
    assert (x, y, alive) == (pytest.approx(weak.x, abs=0.1), pytest.approx(weak.y, abs=0.1), 0)


def test_the_other_goals_are_to_destroy_and_to_survive():
    weak = replace(COURSES["turret"].opponents[0], shield=1)
    destroy = replace(COURSES["turret"], goal="destroy", opponents=(weak,))
    survive = replace(COURSES["turret"], goal="survive", beacon=None)
    shares = [take_test(brain, destroy, 0, 30).success for brain in (GUNNER, STRAIGHT, IDLE)]
    assert shares[0] > 0.3 and shares[1:] == [0, 0]  # shots that meet head on destroy each other
    assert take_test(IDLE, survive, 0, 10).success == 1
    assert take_test(STRAIGHT, replace(COURSES["turret"], goal="survive"), 0, 10).success < 0.5


def test_the_beacon_dial_does_not_fly_a_course():
    arena = CourseArena(COURSES["beacon"])
    arena.seat(wired((BIAS, "move.x", 1.0))._replace(goals=(1.0,) * 5))
    assert (arena.arena.goals[0] < 0).all()
