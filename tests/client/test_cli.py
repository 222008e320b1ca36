import os
import subprocess
import sys

import pygame
import pytest

CLIENT = [sys.executable, "-c", "from neatrumble_client.cli import main; main()"]
IN_MEMORY = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}


def run(*command, **changes):
    dropped = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    environment = {k: v for k, v in os.environ.items() if k not in dropped} | changes
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_points_to_the_server_command():
    done = run(*CLIENT, "solo", XDG_RUNTIME_DIR="/nonexistent")
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "no display" in line and "neatrumble-server run" in line


def test_menu_appears_without_numba_or_sqlalchemy():
    script = """
import sys
from neatrumble_client import app, cli

def report(self):
    self.frame([], 0.01)
    print("Play solo" in self.ui.targets, "numba" in sys.modules, "sqlalchemy" in sys.modules)
    return []

app.App.frames = report
cli.main()
"""
    assert run(sys.executable, "-c", script, **IN_MEMORY).stdout.endswith("True False False\n")


def test_solo_plays_takes_a_picture_and_saves(tmp_path):
    db, picture = tmp_path / "solo.sqlite", tmp_path / "frame.png"
    options = ["--db", f"sqlite:///{db}", "--bots", "2", "--screenshot", picture]
    picture.write_text("an earlier one")
    done = run(*CLIENT, "solo", "--quit-after", "0.5", "--force", *options, **IN_MEMORY)
    assert (done.returncode, done.stderr) == (0, "")
    frame = pygame.image.load(picture)
    assert frame.get_size() == (1280, 720)
    assert len({tuple(frame.get_at((x, 360))) for x in range(1280)}) > 30
    assert db.stat().st_size > 0


def test_a_picture_that_would_replace_a_file_is_refused_before_the_game(tmp_path):
    picture, db = tmp_path / "frame.png", tmp_path / "solo.sqlite"
    picture.write_text("precious")
    solo = [*CLIENT, "solo", "--quit-after", "0.1", "--db", f"sqlite:///{db}", "--screenshot"]
    assert "pass --force" in run(*solo, picture, **IN_MEMORY).stderr
    assert "the library itself" in run(*solo, db, "--force", **IN_MEMORY).stderr
    assert picture.read_text() == "precious" and not db.exists()


def test_server_that_cannot_start_gives_one_plain_line():
    done = run(*CLIENT, "solo", "--db", "nonsense", **IN_MEMORY)
    assert done.returncode == 1
    assert done.stderr.startswith("error: ") and len(done.stderr.splitlines()) == 1
