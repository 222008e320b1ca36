"""Makes the README's animation, from a blank bot's real training.

    python -m benchmarks.animation [--out docs/images/evolution.gif] [--seed 2]

Real time is shown at double speed. Of the fast-forward, only the beginning is shown.
"""

import argparse
import os
from itertools import count
from pathlib import Path

import numpy as np
import pygame

from benchmarks.staged_ground import FRAME_SECONDS, StagedGround
from neatrumble_client.app import App, open_display
from neatrumble_client.art.gif import GIF_RATE, write_gif
from neatrumble_client.preferences import SMALLEST_WINDOW, Preferences
from neatrumble_shared.course_files import shipped_courses

STEP = 2 / GIF_RATE  # seconds of the ground in each frame
RUSHED_FRAMES = 12
SLIGHT = 26  # of 255


def watch(app, stage, seconds):
    for frame in range(round(seconds / STEP)):
        for _ in range(int((frame + 1) * STEP / FRAME_SECONDS) - int(frame * STEP / FRAME_SECONDS)):
            stage.advance("watch")
        app.frame([], STEP)
        yield app.ui.surface


def rush(app, stage):
    for slice_ in count():
        if stage.ground.progress.passed:
            return
        stage.advance("fast")
        app.frame([], STEP)
        if slice_ < RUSHED_FRAMES:
            yield app.ui.surface


def steadied(frames):
    """Leave slight changes until they add up. Most are trails that fade, and they are costly."""
    shown = None
    for frame in frames:
        shown = shown or frame.copy()
        old, new = pygame.surfarray.pixels3d(shown), pygame.surfarray.array3d(frame)
        changed = np.abs(new.astype(int) - old).max(axis=2) > SLIGHT
        old[changed] = new[changed]
        del old  # which locks the surface
        yield shown


def skip(frames):
    for _ in frames:
        pass


def film(app, seed):
    stage = StagedGround(app, shipped_courses()["behind-the-wall"], seed)
    skip(watch(app, stage, 17))
    yield from watch(app, stage, 4)
    yield from rush(app, stage)
    skip(watch(app, stage, 24))
    yield from watch(app, stage, 4)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("docs/images/evolution.gif"))
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    open_display(driver_chosen=True)
    app = App(Preferences(window=SMALLEST_WINDOW, hint_seen=True, muted=True))
    write_gif(options.out, steadied(film(app, options.seed)))
    print(f"wrote {options.out}, {options.out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
