#!/usr/bin/env python3
"""Play or test neatrumble from a checkout. What it needs is installed into .venv on first use.

python3 run.py              open the game
python3 run.py ARGS         neatrumble ARGS, such as: solo
python3 run.py server ARGS  neatrumble-server ARGS, such as: run
python3 run.py test [ARGS]  the tests; ARGS go to pytest
python3 run.py setup        only install, with the development tools
"""

import hashlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = VENV / "neatrumble-installed"
# Each includes the ones before it. The game alone is much the quickest to install.
GAME, SERVER, DEVELOPMENT = LEVELS = (".", ".[postgres,lab,cluster,env]", ".[dev]")
OLDEST_PYTHON = (3, 11)


def fingerprint() -> str:
    """Changes when the dependencies do, or when the checkout moves."""
    declared = b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")
    )
    return hashlib.sha256(os.fsencode(ROOT) + declared).hexdigest()


def is_installed(level: str) -> bool:
    enough = [f"{fingerprint()} {other}" for other in LEVELS[LEVELS.index(level) :]]
    return PYTHON.exists() and STAMP.exists() and STAMP.read_text() in enough


def succeeds(*command: "str | Path") -> bool:
    # Standard output is left to the program that was asked for: a script may be reading it.
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0


def install(level: str) -> None:
    print(f"Installing into {VENV}. This is needed once, and takes a minute.", file=sys.stderr)
    STAMP.unlink(missing_ok=True)
    usable = PYTHON.exists() and succeeds(PYTHON, "-c", "import pip")
    if not usable and not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit("error: could not make .venv; on Debian or Ubuntu, install python3-venv first")
    options = ("--quiet", "--disable-pip-version-check", "--no-compile", "-c", "constraints.txt")
    if not succeeds(PYTHON, "-m", "pip", "install", *options, "--editable", level):
        sys.exit("error: the installation failed for the reason above; run this again to retry")
    STAMP.write_text(f"{fingerprint()} {level}")


def prepare(level: str) -> None:
    if is_installed(level):
        return
    # Two launches at once take turns. SQLite's is the one portable lock in the standard library.
    with closing(sqlite3.connect(ROOT / ".venv.lock", timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not is_installed(level):
            install(level)


def become(*command: "str | Path") -> None:
    """Signals and the exit status then belong to the program itself."""
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"error: neatrumble needs Python 3.11 or newer; this is {sys.version.split()[0]}")
    first, rest = arguments[:1], arguments[1:]
    if first in (["-h"], ["--help"]):
        print(__doc__, flush=True)
    if first == ["setup"]:
        prepare(DEVELOPMENT)
    elif first == ["test"]:
        prepare(DEVELOPMENT)
        os.chdir(ROOT)
        become(PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *rest)
    elif first == ["server"]:
        prepare(SERVER)
        become(PROGRAMS / "neatrumble-server", *rest)
    else:
        prepare(GAME)
        become(PROGRAMS / "neatrumble", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
