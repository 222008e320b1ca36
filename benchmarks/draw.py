"""How long the window takes over a frame of 32 ships in heavy fire.

    python benchmarks/draw.py [--size 1280 720] [--frames 1200] [--map NAME] [--screenshot FILE]

The fight is staged, so that it is heavier than a real one: every ship stays on screen, thrusts
and fires without a break, and two explode each second. It reaches the real game screen as wire
snapshots. A frame is all that the window does: unpacking, interpolation, effects, the arena,
the open training panel, and handing the picture to the display. With no display, set
SDL_VIDEODRIVER=dummy, which leaves out that last step.
"""

import argparse
import math
import statistics
import time
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from neatrumble_client.app import App, open_display
from neatrumble_client.preferences import Preferences
from neatrumble_client.screens.game import GameScreen
from neatrumble_shared import rules
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.events import FIRED, HIT, KILLED
from neatrumble_shared.map_files import load_map
from neatrumble_shared.maps import OPEN
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire import messages
from neatrumble_shared.wire import snapshot as wire
from neatrumble_shared.wire.results import Reading

SHIPS = 32
SIZE = rules.world_size(SHIPS)
MIDDLE = SIZE / 2
WARM_UP = 120


def packed(row, records):
    rows = np.zeros(len(records), row)
    for name, column in zip(row.names, zip(*records, strict=True), strict=False):
        unit = wire.STEPS_PER_PIXEL if name in ("x", "y") else 1
        rows[name] = (np.array(column) * unit).astype(int)
    return rows.tobytes()


def position(seat, beat):
    turn = beat / 90 * (-1) ** seat + seat * 2.4
    reach = 500 * math.sqrt(seat / SHIPS)
    return MIDDLE + reach * math.cos(turn), MIDDLE + 0.8 * reach * math.sin(turn)


def steps(angle):
    return round(angle / math.tau * wire.STEPS_PER_TURN) % wire.STEPS_PER_TURN


def staged_snapshot(beat):
    ships, shots, events = [], [], []
    for seat in range(SHIPS):
        x, y = position(seat, beat)
        weapon = rules.ROCKET if seat % 16 == 5 else rules.DOUBLE if seat % 4 == 1 else rules.LASER
        flags = wire.ALIVE | wire.THRUSTING | wire.FIRING | weapon << wire.WEAPON_SHIFT
        shield = (beat + 40 * seat) % 256
        ships.append((seat, flags, x, y, 0, 0, steps(beat / 90 + seat), shield, 255, seat % 9))
        reload = round(rules.WEAPONS[weapon].delay * rules.TICK_RATE)
        for fired in range(beat - (beat + seat) % reload, beat - 70, -reload):
            aim, distance = fired / 40 + seat * 1.3, (beat - fired) * 640 * rules.DT
            for side in (-8, 8) if weapon == rules.DOUBLE else (0,):
                offset = complex(distance, side) * complex(math.cos(aim), math.sin(aim))
                place = complex(*position(seat, fired)) + offset
                shots.append((len(shots), place.real, place.imag, steps(aim), seat, weapon))
            if beat - fired < 2:
                events.append((FIRED, seat, seat, weapon, x, y))
        if (beat // 2 + seat) % 16 == 0:
            events.append((HIT, seat, (seat + 1) % SHIPS, rules.LASER, x, y))
        if beat % 30 == 0 and seat == 1 + beat // 30 % (SHIPS - 1):
            events.append((KILLED, seat, seat - 1, rules.LASER, x, y))
    rocks = [
        (MIDDLE + 260 * (n % 6 - 2.4) * 1.7, MIDDLE + 330 * (n // 6 - 2.2), (32, 60, 96)[n % 3])
        for n in range(OPEN.fitted(SHIPS).asteroids)
    ]
    own = wire.Own(0, beat, True, (MIDDLE, MIDDLE, 0, 0, 1, 0), rules.SHIELDED_RADIUS, 0, 0, 0)
    parts = {wire.SHIP: ships, wire.ASTEROID: rocks, wire.SHOT: shots, wire.EVENT: events}
    arrays = (packed(row, records) for row, records in parts.items())
    return wire.Snapshot(beat, beat, 1, 0, None, own, None, None, *arrays)


class StagedLink:
    """Stands where the connection does, and hands over whatever is put in `inbox`."""

    state = "connected"
    snapshot = pulse = round_trip = None

    def __init__(self, map=OPEN):
        self.inbox, self.sent = [], 0
        self.welcome = messages.Welcome("stage", "Ship 0", False, SHIPS, 1, [])
        ships = [
            messages.Ship(seat, f"Ship {seat}", "person" if seat < 6 else "bot", seat % 8)
            for seat in range(SHIPS)
        ]
        self.roster = messages.Roster(ships, [], "free", 20, False, 1.0, None, map=map, room=SHIPS)
        shared = {term: messages.Setting(value, None) for term, value in DEFAULT_REWARDS.items()}
        self.sliders = messages.Sliders(shared, {}, None)

    def poll(self):
        arrived, self.inbox = self.inbox, []
        return arrived

    def send_controls(self, _controls):
        self.sent += 1
        return self.sent

    def request(self, _request):
        return Future()


def measure(app, frames, map=OPEN):
    """Return each frame's milliseconds, by clock and processor, and the mean count of shots."""
    link, rng = StagedLink(map), np.random.default_rng(1)

    def pulse():
        dials = {name: Reading(*rng.random(3).tolist()) for name in DIAL_NAMES}
        behaviour = {term: rng.random() for term in DEFAULT_REWARDS}
        return messages.Pulse(behaviour, [], 0.0, dials)

    link.inbox += [pulse() for _ in range(60)]
    app.screen = GameScreen(app, link, print)
    times, shots = [], []
    for beat in range(WARM_UP + frames):
        if beat % 2 == 0:
            link.snapshot = staged_snapshot(beat)
            link.inbox.append(link.snapshot)
            shots.append(len(link.snapshot.shots) // wire.SHOT.itemsize)
        if beat % 60 == 0:
            link.pulse = pulse()
            link.inbox.append(link.pulse)
        start, used = time.perf_counter(), time.thread_time()
        app.frame([], rules.DT)
        times.append((time.perf_counter() - start, time.thread_time() - used))
    return 1000 * np.array(times[WARM_UP:]), statistics.mean(shots)


def empty_frame(app):
    start = time.perf_counter()
    app.window.get_surface().fill((0, 0, 0))
    app.window.flip()
    return 1000 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--frames", type=int, default=1200)
    parser.add_argument("--map", type=load_map, default=OPEN)
    parser.add_argument("--screenshot", type=Path)
    options = parser.parse_args()
    open_display(driver_chosen=True)
    app = App(Preferences(window=tuple(options.size), hint_seen=True, muted=True))
    times, shots = measure(app, options.frames, options.map)
    if options.screenshot:
        app.save_screenshot(options.screenshot)
    empty = statistics.median(empty_frame(app) for _ in range(100))
    print(f"{SHIPS} ships and {shots:.0f} shots at {'×'.join(map(str, options.size))}")
    for label, column in zip(("clock", "processor"), times.T, strict=True):
        median, high = np.percentile(column, (50, 95))
        print(f"{label} time a frame: median {median:.2f} ms, 95th percentile {high:.2f} ms")
    print(f"clearing and showing an empty window: {empty:.2f} ms")


if __name__ == "__main__":
    main()
