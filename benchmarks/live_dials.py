"""The dials on a real server of ten `starter` bots, with practice on, as its status reports them.

Each figure is a mean from the time allowed for a dial to answer: over ten seconds, or over a minute
for the two dials that send bots into fights, since they then die in waves.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from benchmarks.sliders import BEACON, row, table
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.wire.requests import GetStatus, PlaceBeacon, Steer
from tests.support.servers import Server, ask

POSITIONS = (-1, 1, -0.5, 0.5, 0)  # each far from the one before
ALLOWED = {"approach": 15, "beacon": 15}  # seconds; the others get 5
WINDOW = 5  # of a status's `behaviour`
SETTINGS = "[rounds]\ncountdown_seconds = 0\nstandings_seconds = 0\n"


def measured(admin, name, position):
    ask(admin, Steer({name: position}))
    time.sleep(ALLOWED.get(name, 5))
    windows = []
    for _ in range(12 if name in ALLOWED else 2):
        time.sleep(WINDOW)
        windows.append(ask(admin, GetStatus()).behaviour[name])
    return fmean(windows)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--from", "starter", "--bots", "10", settings=SETTINGS) as server,
    ):
        admin = server.admin()
        table("Dial", *(f"{position:+g}" for position in sorted(POSITIONS)))
        for name in sys.argv[1:] or DIAL_NAMES:
            ask(admin, PlaceBeacon(BEACON if name == "beacon" else None))
            found = {position: measured(admin, name, position) for position in POSITIONS}
            row(f"`{name}`", *(f"{found[position]:.2f}" for position in sorted(found)))


if __name__ == "__main__":
    main()
