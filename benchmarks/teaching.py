"""Fly like me: scripted pilots that react late fly for two minutes on a real server, and each
teaches a bot. The bots are compared with their pilots, and after practice with a blank bot.
"""

import argparse
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from neatrumble_client.api import join
from neatrumble_server.arena.seating import set_controls
from neatrumble_server.arena.state import OUTSIDE
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.simulation import advance
from neatrumble_server.library.library import Library
from neatrumble_server.training.duels import count_losses, duel, duel_rollouts
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_server.training.rollouts import set_up
from neatrumble_shared.controls import Controls
from neatrumble_shared.rules import (
    DECISION_SECONDS,
    LASER,
    SCRIPTED_PILOTS,
    SIGHT,
    TICK_RATE,
    TICKS_PER_DECISION,
    WEAPONS,
)
from neatrumble_shared.wire.requests import SetPractice

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.habits import actions_in_sight
from tests.support.servers import CODE, NO_PAUSES, Server, ask

DELAY, SECONDS, MINUTES, LESSONS = 0.2, 120, 18, 8
PILOTS = {"clockwise": -1j, "anticlockwise": 1j, "miner": None}  # the way round the enemy


def decide(turn, me, enemies, rocks):
    """Places are complex. An enemy is a place and a velocity; a rock, a place and a radius."""
    place, velocity = min(enemies, key=lambda enemy: abs(enemy[0] - me), default=(me + 1e4, 0j))
    distance = max(abs(place - me), 1.0)
    move = toward = (place - me) / distance
    fire, mine = 0j, distance < SIGHT and turn is None
    if mine:
        move = -toward
    elif distance < SIGHT:
        move = toward * (turn + (distance - 350) / 150)
        fire = toward + 1j * toward * (velocity / toward).imag / WEAPONS[LASER].speed
    for rock, radius in rocks:
        if 0 < abs(me - rock) < radius + 140:
            move += 1.5 * (me - rock) / abs(me - rock)
    move /= max(abs(move), 1.0)
    return Controls(move.real, move.imag, fire.real, fire.imag, mine)


def show(player, turn):
    late = deque()
    for view in player.views(SECONDS):
        if view.me:
            enemies = [(complex(s.x, s.y), complex(s.vx, s.vy)) for s in view.ships]
            rocks = [(complex(x, y), radius) for x, y, radius in view.asteroids]
            late.append((view.tick, decide(turn, complex(view.me.x, view.me.y), enemies, rocks)))
        while late and late[0][0] <= view.tick - DELAY * TICK_RATE:
            _, controls = late.popleft()
            player.fly(controls[0:2], controls[2:4], controls.mine)


def taught_bots(start, db):
    """Practice runs only while the bots are taught, which is when it could be in the way."""
    settings = f"{NO_PAUSES}[practice]\nshare = 0\nladder = false\n"
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--from", start, "--afresh", db=db, settings=settings) as server,
    ):
        players = [join(server.address, code=CODE, name=f"{name} pilot") for name in PILOTS]
        with ThreadPoolExecutor() as threads:
            list(threads.map(show, players, PILOTS.values()))
        admin, saves = server.admin(), []
        for player, name in zip(players, PILOTS, strict=True):
            ask(admin, SetPractice(1))
            began = time.monotonic()
            print(player.teach(name), f"after {time.monotonic() - began:.1f} s", flush=True)
            ask(admin, SetPractice(0))
            saves.append(player.save(f"taught-{name}", squad=name)["name"])
            player.leave()
        with Library(server.db) as library:
            return [library.load(ref).bots[0] for ref in saves]


def own_ratio(turn, delay):
    """The pilot's duel with `hunter`."""
    losses = []
    for rollout in duel_rollouts(["turret"], ["hunter"], MINUTES, 1):
        arena, buffers = set_up(rollout)
        arena.ships["pilot"][::2] = OUTSIDE
        late = deque([{}] * round(delay / DECISION_SECONDS))
        for _ in range(round(rollout.seconds / DECISION_SECONDS)):
            rows = enumerate(arena.ships[["alive", "x", "y", "vx", "vy"]].tolist())
            ships = {n: (complex(x, y), complex(u, v)) for n, (alive, x, y, u, v) in rows if alive}
            rocks = [
                (complex(x, y), r) for x, y, r in arena.asteroids[["x", "y", "radius"]].tolist()
            ]
            late.append(
                {
                    seat: decide(turn, me, [s for n, s in ships.items() if n != seat], rocks)
                    for seat, (me, _) in ships.items()
                    if seat % 2 == 0
                }
            )
            for seat, controls in late.popleft().items():
                set_controls(arena, seat, controls)
            advance(arena, buffers, TICKS_PER_DECISION)
        losses.append(arena.ships["lost"].copy())
    return count_losses(losses, MINUTES).ratio


def report(label, bot):
    ratios = {p: duel([bot.champion], [p], MINUTES, 1).ratio for p in SCRIPTED_PILOTS}
    move, _, mine = actions_in_sight(bot.champion)
    print(
        f"{label}: against hunter {ratios['hunter']:.2f},"
        f" the panel {geometric_mean(np.maximum(list(ratios.values()), 0.01)):.2f};"
        f" with an enemy in sight, stick clockwise {-move.imag.mean():+.2f},"
        f" toward it {move.real.mean():+.2f}, mining {mine.mean():.0%}",
        flush=True,
    )


def practised(bot):
    for _ in range(LESSONS):
        assignment = assign(bot)
        absorb(bot, assignment, practise(assignment))
    return bot


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", default="starter", help="the ten bots that the pilots fly among")
    parser.add_argument("--db")
    options = parser.parse_args()
    for (name, turn), bot in zip(
        PILOTS.items(), taught_bots(options.start, options.db), strict=True
    ):
        late, prompt = own_ratio(turn, DELAY), own_ratio(turn, 0)
        print(f"{name} pilot: against hunter {late:.2f}, or {prompt:.2f} without the delay")
        report("  its bot", bot)
        report(f"  after {LESSONS} lessons", practised(bot))
    report(f"blank, after {LESSONS} lessons", practised(blank_bot("blank", *PRESETS["default"], 1)))


if __name__ == "__main__":
    main()
