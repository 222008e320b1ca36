"""What the ten bots of a real server learn, with the default settings, alone or with a visitor.

    python -m benchmarks.live_learning --from starter --minutes 60 --against start
    python -m benchmarks.live_learning --from starter-medium --minutes 10 --unpaced --against ace
    python -m benchmarks.live_learning --from starter --minutes 10 --visitor circling

A visitor is a scripted player with one habit. The bots then duel a network with the same habit, as
does the save that they came from. `old` is the `starter` of version 0.1.0.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.learning import MINUTES, OLD_STARTER
from neatrumble_client.api import join
from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.recording import MODULE
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.library.library import Library
from neatrumble_server.neat.genome import build_genome
from neatrumble_server.training.duels import duel
from neatrumble_shared.layouts import Layout
from neatrumble_shared.rules import SCRIPTED_PILOTS, SHIP_SECONDS_PER_ARENA_HOUR, SIGHT, TOP_SPEED
from neatrumble_shared.wire.requests import GetStatus, Save
from tests.support.servers import CODE, Server, ask, until

# The stick, where 1 points at the enemy and 1j to the right of it: at any distance, while the
# enemy is in sight, and for each unit of its nearness.
HABITS = {"sitting": (0, 0, 0), "charging": (1, 0, 0), "circling": (1, 2j, -6)}
TRIGGER, LEAD = 0.95, 0.48
REPORT_MINUTES = 10


def brain_of(habit):
    always, in_sight, near = HABITS[habit]
    links = [("ship1.seen", "shoot.x", TRIGGER), ("ship1.vy", "shoot.y", LEAD)]
    links += [("enemy.dx", "move.x", always), ("enemy.dy", "move.y", always)]
    links += [("ship1.seen", "move.y", in_sight.imag), ("ship1.near", "move.x", near)]
    return Brain(Layout((MODULE,)), (build_genome(MODULE.inputs, output_nodes(MODULE), links),))


def visit(address, habit, seconds):
    always, in_sight, near = HABITS[habit]
    with join(address, code=CODE, name="Visitor") as player:
        for view in player.views(seconds):
            if not (view.me and view.ships):
                continue
            me = complex(view.me.x, view.me.y)
            enemy = min(view.ships, key=lambda ship: abs(complex(ship.x, ship.y) - me))
            way = complex(enemy.x, enemy.y) - me
            ahead, nearness = way / max(abs(way), 1), max(1 - abs(way) / SIGHT, 0)
            move, fire = always * ahead, 0j
            if nearness:
                across = (complex(enemy.vx, enemy.vy) / ahead).imag / TOP_SPEED
                move += (in_sight + near * nearness) * ahead
                fire = (TRIGGER + 1j * LEAD * across) * ahead
            move, fire = (stick / max(abs(stick), 1) for stick in (move, fire))
            player.fly((move.real, move.imag), (fire.real, fire.imag))


def report_species(server, admin, minutes, before):
    """Return the kills so far."""
    bots = ask(admin, GetStatus()).bots
    spreads = [
        np.ptp([list(species.behaviour.values()) for species in bot.species], axis=0).max()
        for bot in bots
    ]
    with server.join("Counter", role="spectator") as watcher:
        standings = until(lambda: watcher.pulse).standings
    kills = sum(each.kills for each in standings if each.seat in {b.seat for b in bots})
    print(
        f"species in a bot: {sorted(len(bot.species) for bot in bots)}, differing by at least "
        f"{min(spreads):.2f}; {len({bot.skills for bot in bots})} skills; "
        f"{(kills - before) / len(bots) / minutes:.2f} kills a ship-minute",
        flush=True,
    )
    return kills


def serve(options):
    """Return the bots as they began, and as they ended."""
    settings = "[practice]\n" + ("niceness = 0\n" if options.busy else "")
    settings += "pace_levels = false\n" if options.unpaced else ""
    arguments = ("--from", options.source, "--seed", str(options.seed))
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), *arguments, settings=settings)
        with Library(server.db) as library:
            library.import_(OLD_STARTER.read_bytes(), name="old")
            with server:
                admin, kills = server.admin(), 0
                first = ask(admin, Save("first"))
                for done in np.arange(0, options.minutes, REPORT_MINUTES):
                    minutes = min(options.minutes - done, REPORT_MINUTES)
                    if options.visitor:
                        visit(server.address, options.visitor, 60 * minutes)
                    else:
                        time.sleep(60 * minutes)
                    kills = report_species(server, admin, minutes, kills)
                last = ask(admin, Save("last"))
            return library.load(first.ref).bots, library.load(last.ref).bots


def ratios(brains, rival, seed):
    """Hiding is no win. Brains that are alike duel once."""
    duels = {brain: duel([brain], [rival], MINUTES, seed) for brain in set(brains)}
    found = sorted(d.ratio if d.engaged else min(d.ratio, 1.0) for d in map(duels.get, brains))
    return f"{median(found):.2f} ({found[0]:.2f} to {found[-1]:.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--from", dest="source", default="blank")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--against", nargs="+", default=SCRIPTED_PILOTS, help="or `start`")
    parser.add_argument("--visitor", choices=HABITS)
    parser.add_argument("--unpaced", action="store_true", help="easy levels do not rest")
    parser.add_argument("--busy", action="store_true", help="do not yield to other programs")
    options = parser.parse_args()
    first, last = serve(options)
    effort = sum(new.practised - old.practised for old, new in zip(first, last, strict=True))
    print(f"they practised for {effort / SHIP_SECONDS_PER_ARENA_HOUR:.0f} arena-hours in all")
    champions, start = [bot.champion for bot in last], first[0].champion
    if options.visitor:
        rival, bare = brain_of(options.visitor), champions[0]._replace(tactics=NO_TACTICS)
        for name, brains in (("before", [start]), ("after", champions), ("skills alone", [bare])):
            print(f"{name}: {ratios(brains, rival, options.seed)}", flush=True)
        return
    for name in options.against:
        print(f"{name}: {ratios(champions, start if name == 'start' else name, options.seed)}")


if __name__ == "__main__":
    main()
