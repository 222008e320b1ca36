"""A first launch in a real window under Xvfb: all seven challenges, and a course of one's own."""

import math
import os
from pathlib import Path

from neatrumble_server.library.courses import load_course
from neatrumble_server.library.library import Library
from neatrumble_shared.maps import Wall
from tests.support.desktop import display, require, window
from tests.support.servers import QUIET


def hunt(user):
    """Fly at the nearest bot with WASD, and fire at it with the arrows, until the step is done."""
    held = set()

    def act(seen):
        wanted = set()
        if seen["bots"] and seen["own"]["alive"]:
            here = seen["own"]["motion"][:2]
            x, y = min(seen["bots"], key=lambda bot: math.dist(bot, here))
            dx, dy = x - here[0], y - here[1]
            ways = {("d", "Right"): dx, ("a", "Left"): -dx, ("s", "Down"): dy, ("w", "Up"): -dy}
            reach = 0.38 * math.hypot(dx, dy)
            wanted = {key for keys, along in ways.items() if along > reach for key in keys}
        if seen["step"][1]:
            wanted = set()
        for action, keys in (("keyup", held - wanted), ("keydown", wanted - held)):
            if keys:
                user.xdotool(action, *keys)
        held.clear()
        held.update(wanted)
        return seen["step"][1]

    user.until(act)


def test_a_newcomer_meets_the_challenges_and_trains_on_a_course_of_their_own(tmp_path):
    require("Xvfb", "xdotool")
    (tmp_path / "server.toml").write_text(QUIET)
    db = f"sqlite:///{tmp_path}/library.sqlite"
    with display() as screen, window(screen, tmp_path, "--no-discovery", "--db", db) as ann:

        def photograph(name):
            if folder := os.environ.get("NEATRUMBLE_TEST_SCREENSHOTS"):
                ann.photograph(Path(folder) / f"{name}.png")

        def finish(step, button="Next"):
            ann.until(lambda seen: seen["step"] == [step, True])
            photograph(f"step-{step}")
            ann.click(button)

        def course_is(test):
            ann.until(lambda seen: not seen["waiting"] and seen["course"] and test(seen["course"]))

        photograph("menu")
        ann.click("Start the challenges")
        ann.until(lambda seen: seen.get("step") == [1, False] and seen["bots"])
        photograph("start")
        hunt(ann)
        finish(1)
        ann.drag("slider:fire", 0.5, 0.0)
        finish(2)
        ann.click("Page:Advice", "lay mines", "Advise")
        finish(3)
        ann.press("v")
        ann.until(lambda seen: ann.press("e") or seen["step"][1])
        finish(4)
        for step, name in enumerate(("beacon", "behind-the-wall", "turret"), start=5):
            course_is(lambda course, name=name: course["name"] == name)
            assert ann.until(lambda seen: seen["step"]) == [step, False]
            photograph(name)
            ann.click("Fast-forward")
            ann.until(lambda seen, step=step: seen["step"] == [step, True])
            if step < 7:
                finish(step)

        ann.click("Pause", "Clear", "tool:Wall")
        ann.drag("Board", 0.5, 0.5, down=(0.4, 0.6))
        course_is(lambda course: len(course["walls"]) == 1)
        ann.click("tool:Turret")
        ann.drag("Board", 0.7, 0.7, down=(0.2, 0.2))
        ann.press("7")
        ann.drag("Board", 0.5, 0.5)
        course_is(lambda course: course["opponents"] and not course["walls"])
        ann.press("ctrl+z")
        course_is(lambda course: course["walls"])
        ann.press("ctrl+z", "1")
        course_is(lambda course: not course["opponents"])
        ann.drag("Board", 0.5, 0.6)
        ann.press("f")
        ann.until(lambda seen: seen["progress"]["passed"] and seen["progress"]["seconds"])
        ann.click("Pause")
        ann.drag("Population", 0.5, 0.5, down=(0.02, 0.02))
        ann.until(lambda seen: seen["network"])
        photograph("own-course")
        ann.click("Save")
        ann.fill("Course name", "mine")
        ann.press("Return")
        course_is(lambda course: course["name"] == "mine")
        ann.click("Open", "course:mine@1", "Game")
        ann.until(lambda seen: not seen["course"] and seen["own"]["alive"])
        ann.click("The cup")
        ann.until(lambda seen: "Train!" in seen["targets"])
        photograph("first-cup")
    with Library(db) as library:
        assert load_course(library, "mine").walls == (Wall(840, 560, 840, 840),)
        assert len(library.load("auto:tutorial/Pupil").bots[0].courses) >= 4
