"""How fast bots learn the shipped courses, and whether they keep them. It uses one core.

    python -m benchmarks.courses --seeds 101 102 103 104 105
    python -m benchmarks.courses --parts fighter lessons --seeds 101

A bot "reaches" 90% when its champion first does so in a test of 100 starts that training never
sees, and whose time is not counted. It "passes" by the learner's own, stricter trial.
"""

import argparse
import math
import time
from statistics import median

import numpy as np

from neatrumble_server import api
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.training.courses.course_arena import take_test
from neatrumble_server.training.courses.flights import FLYING, SUCCEEDED
from neatrumble_server.training.courses.ground import TrainingGround
from neatrumble_server.training.courses.learner import CourseLearner
from neatrumble_server.training.courses.trainer import train_on_courses
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.rules import SCRIPTED_PILOTS

COURSES = [shipped_courses()[name] for name in ("beacon", "behind-the-wall", "gauntlet", "maze")]
MOST_HOURS = 256


def blank(seed):
    return blank_bot("blank", *PRESETS["default"], seed)


def successes(bot, seed):
    return {course.name: take_test(bot.champion, course, seed).success for course in COURSES}


def strength(bot, seed):
    ratios = [duel([bot.champion], [pilot], 20, seed).ratio for pilot in SCRIPTED_PILOTS]
    return math.prod(ratios) ** (1 / len(ratios))


def learn(bot, courses):
    started = time.process_time()
    *_, (bot, progress) = train_on_courses(bot, courses, MOST_HOURS)
    cost = {"CPU s": time.process_time() - started, "arena-hours": progress.arena_hours}
    return bot, cost | {"passed": progress.passed}


def alone(seed):
    figures = {}
    for course in COURSES:
        started, tested, reached = time.process_time(), 0.0, {}
        learner = CourseLearner(blank(seed), course, seed)
        while not learner.passed and learner.arena_hours < MOST_HOURS:
            learner.rush()
            cost = {"CPU s": time.process_time() - started, "arena-hours": learner.arena_hours}
            if not reached and learner.success >= 0.8 and learner.success != tested:
                tested = learner.success
                if take_test(learner.result().champion, course, seed).success >= 0.9:
                    reached = cost
                started = time.process_time() - cost["CPU s"]
        for unit in cost:
            figures[f"{course.name} reaches, {unit}"] = reached.get(unit, math.inf)
            figures[f"{course.name} passes, {unit}"] = cost[unit] if learner.passed else math.inf
        figures[f"{course.name} test"] = take_test(learner.result().champion, course, seed + 1000)[
            0
        ]
    return figures


def watched(seed):
    """The share of successes among the flights that end in each quarter of a minute."""
    ground, figures = TrainingGround(blank(seed), COURSES[0], seed), {}
    for quarter in range(1, 5):
        ended = []
        for _ in range(75):
            before = ground.poses().state
            ground.step(12)
            now = ground.poses().state
            ended += (now[(before == FLYING) & (now > FLYING)] == SUCCEEDED).tolist()
        figures[f"to {15 * quarter} s"] = np.mean(ended)
    return figures


def in_turn(seed):
    bot, cost = learn(blank(seed), COURSES)
    return cost | successes(bot, seed)


def fighter(seed):
    before = clone_bot(api.load("starter")._bots[0], "starter", seed)
    after, cost = learn(before, COURSES)
    levels = {"strength before": strength(before, seed), "strength after": strength(after, seed)}
    return cost | successes(after, seed) | levels


def lessons(seed):
    """16 arena-hours of fighting, with two courses kept, forgotten and never learned."""
    kept, _ = learn(blank(seed), [COURSES[0], COURSES[3]])
    forgotten, figures = kept.copy(), {}
    forgotten.courses = ()
    for name, bot in (("kept", kept), ("forgotten", forgotten), ("blank", blank(seed))):
        started = time.process_time()
        list(train(bot, 16, InlineExecutor()))
        figures[f"{name}, CPU s"] = time.process_time() - started
        figures[f"{name}, maze"] = successes(bot, seed)["maze"]
        figures[f"{name}, strength"] = strength(bot, seed)
    return figures


PARTS = {part.__name__: part for part in (alone, watched, in_turn, fighter, lessons)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(101, 106))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:3])
    options = parser.parse_args()
    learn(blank(0), COURSES[1:2])  # loads the kernels
    for part in options.parts:
        runs = [PARTS[part](seed) for seed in options.seeds]
        for measure in runs[0]:
            values = [run[measure] for run in runs]
            listed = ", ".join(f"{value:.3g}" for value in values)
            print(f"{part}: {measure}: {median(values):.3g} ({listed})", flush=True)


if __name__ == "__main__":
    main()
