"""How long the window takes over a frame of 60 learners and their trails.

    python -m benchmarks.ground_draw [--course gauntlet] [--size 1280 720] [--frames 1200]

The flights are a blank bot's real ones, and the learner's own time is left out. Halfway, a member
is picked, so that its network is drawn too.
"""

import argparse
import time

import numpy as np

from benchmarks.staged_ground import StagedGround
from neatrumble_client.app import App, open_display
from neatrumble_client.preferences import Preferences
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.rules import DT
from neatrumble_shared.wire.flights import TICKS_PER_FRAME

WARM_UP = 240  # frames, by the end of which all have been launched


def measure(app, course, frames):
    """Return each frame's milliseconds, by clock and processor."""
    stage, times = StagedGround(app, shipped_courses()[course], seed=1), []
    for frame in range(WARM_UP + frames):
        if frame % TICKS_PER_FRAME == 0:
            stage.advance("watch")
        if frame == WARM_UP + frames // 2:
            stage.screen.session.ground.pick(stage.ground.ranking[0].member)
        start, used = time.perf_counter(), time.thread_time()
        app.frame([], DT)
        times.append((time.perf_counter() - start, time.thread_time() - used))
    return 1000 * np.array(times[WARM_UP:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--course", choices=shipped_courses(), default="gauntlet")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--frames", type=int, default=1200)
    options = parser.parse_args()
    open_display(driver_chosen=True)
    app = App(Preferences(window=tuple(options.size), hint_seen=True, muted=True))
    times = measure(app, options.course, options.frames)
    for label, column in zip(("clock", "processor"), times.T, strict=True):
        median, high = np.percentile(column, (50, 95))
        print(f"{label} time a frame: median {median:.2f} ms, 95th percentile {high:.2f} ms")


if __name__ == "__main__":
    main()
