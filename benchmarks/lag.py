"""How one's own ship feels through a slow link.

    python benchmarks/lag.py [--delay 100] [--jitter 20] [--seconds 60]

The real game screen joins a real server on loopback, through a proxy that holds back each piece
of data, in each direction, by the delay plus or minus the jitter. Keys are pressed at random.
A correction is how far a snapshot moves the predicted ship. Free flight leaves out the snapshots
in which the ship touches an asteroid, which the window does not predict.
"""

import argparse
import asyncio
import os
import random
import tempfile
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import pygame
from pygame.event import Event

from neatrumble_client.app import App, open_display
from neatrumble_client.net.local_server import LocalServer
from neatrumble_client.preferences import Preferences
from neatrumble_client.screens.game import GameScreen
from neatrumble_client.screens.waiting import Joining
from neatrumble_shared.wire.snapshot import unpack

KEYS = {
    pygame.KSCAN_W: (0, -1),
    pygame.KSCAN_A: (-1, 0),
    pygame.KSCAN_S: (0, 1),
    pygame.KSCAN_D: (1, 0),
}
TOUCHING = 20  # pixels between ship and asteroid: what they can part by between two snapshots


@contextmanager
def lag_proxy(port, delay, jitter):
    """Yield an address on loopback that leads to a port there. Order is kept, as TCP keeps it."""
    rng, loop = random.Random(1), asyncio.new_event_loop()

    async def relay(reader, writer):
        due = 0.0
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                due = max(loop.time() + delay + rng.uniform(-jitter, jitter), due + 1e-6)
                loop.call_at(due, writer.write, data)
        loop.call_at(due + 0.01, writer.close)

    async def serve(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(relay(reader, far_writer), relay(far_reader, writer))

    async def finish():
        listener.close()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait([task], timeout=5)
        await asyncio.sleep(delay + jitter + 0.05)

    listener = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        asyncio.run_coroutine_threadsafe(finish(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def record_corrections(sender):
    """Return a list that gains (pixels, whether in free flight) with each snapshot."""
    corrections, confirm = [], sender.confirm

    def recorded(snapshot, world):
        confirm(snapshot, world)
        if snapshot.own and snapshot.own.alive:
            rocks, (x, y, *_) = unpack(snapshot).asteroids, snapshot.own.motion
            gaps = np.hypot(rocks["x"] - x, rocks["y"] - y) - rocks["radius"] - snapshot.own.radius
            corrections.append((sender.predictor.correction, gaps.min() > TOUCHING))

    sender.confirm = recorded
    return corrections


def turned_toward(before, ship, direction):
    """Whether the ship that is drawn now faces more nearly that way, or faced it already."""
    was, now = (np.dot(direction, (np.cos(s.heading), np.sin(s.heading))) for s in (before, ship))
    return now > was or now > 0.999


def fly_about(app, seconds):
    """Return the corrections and, for each key press, whether the very next frame answered it."""
    game, rng, answers = app.screen, random.Random(2), []
    corrections = record_corrections(game.session.sender)
    held, change_at, end = None, 0.0, time.monotonic() + seconds
    pressed, before = False, None
    for _ in app.frames():
        ship = game.render_state.ships[game.session.own.seat]
        if pressed and ship.alive:
            answers.append(ship.thrusting and turned_toward(before, ship, KEYS[held]))
        pressed, before = False, ship
        if time.monotonic() > end:
            break
        if time.monotonic() > change_at:
            if held:
                pygame.event.post(Event(pygame.KEYUP, scancode=held, key=0))
            held = None if held else rng.choice(list(KEYS))
            pressed = held is not None
            if held:
                pygame.event.post(Event(pygame.KEYDOWN, scancode=held, key=0))
            change_at = time.monotonic() + (rng.uniform(0.3, 1.5) if held else 0.1)
    return corrections, answers


def measure(app, port, code, delay, jitter, seconds):
    def refused(trouble):
        raise RuntimeError(trouble)

    with lag_proxy(port, delay, jitter) as address:
        app.show(Joining(app, address, code, "player", refused))
        for _ in app.frames():
            game = app.screen
            if (
                isinstance(game, GameScreen)
                and game.render_state
                and game.session.sender.predictor.motion
            ):
                break
        corrections, answers = fly_about(app, seconds)
        game.close()
    return corrections, answers, game.session.link.round_trip


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--delay", type=float, default=100, help="milliseconds, each way")
    parser.add_argument("--jitter", type=float, default=20, help="milliseconds, each way")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        server = LocalServer(lan=False, options=[f"--db=sqlite:///{folder}/lag.db", "--bots=0"])
        try:
            listening = server.ready.result()
            open_display(driver_chosen=True)
            app = App(Preferences(hint_seen=True, muted=True))
            port = int(listening.address.rpartition(":")[2])
            lag = options.delay / 1000, options.jitter / 1000
            corrections, answers, round_trip = measure(
                app, port, listening.code, *lag, options.seconds
            )
        finally:
            server.stop()
    print(f"last round trip: {round_trip * 1000:.0f} ms")
    print(f"key presses answered in the next frame: {sum(answers)} of {len(answers)}")
    free = [pixels for pixels, is_free in corrections if is_free]
    for label, sample in (("free flight", free), ("all", [pixels for pixels, _ in corrections])):
        median, high, higher = np.percentile(sample, (50, 95, 99))
        print(
            f"corrections, {label} ({len(sample)} snapshots): median {median:.2f} px, "
            f"95th percentile {high:.2f} px, 99th {higher:.2f} px"
        )


if __name__ == "__main__":
    main()
