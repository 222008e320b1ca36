"""On a real server started from `starter`, with practice on: pull `speed` or `fire` fully negative,
put it back, and duel the genomes that are flying 60 s later against those that flew before.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.stored import genomes_of
from neatrumble_server.library.library import Library
from neatrumble_server.training.duels import duel
from neatrumble_shared.wire.requests import GetStatus, Save, SetPace, Steer

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.servers import Server, ask

SETTLE, HELD, RECOVERY = 15, 20, 60
MINUTES = 240


def flying_now(server, admin):
    """The brains at the controls, taken from a save of the paused game."""
    ask(admin, SetPace(0))
    status, saved = ask(admin, GetStatus()), ask(admin, Save("moment"))
    ask(admin, SetPace(1))
    with Library(server.db) as library:
        bots = library.load(saved.ref).bots
    genomes = {genome.digest: genome for bot in bots for genome in genomes_of(bot)}
    layout = bots[0].recipe.layout
    return [Brain(layout, tuple(genomes[d] for d in bot.flying)) for bot in status.bots]


def behaviour(admin, term):
    return ask(admin, GetStatus()).behaviour[term]


def trial(term, seed):
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--from", "starter", "--seed", str(seed), settings="") as server,
    ):
        admin = server.admin()
        time.sleep(SETTLE - 10)
        usual = mean(time.sleep(1) or behaviour(admin, term) for _ in range(10))
        before = flying_now(server, admin)
        ask(admin, Steer({term: -1}))
        pulled, halved = time.monotonic(), float("inf")
        while (elapsed := time.monotonic() - pulled) < HELD:
            left = behaviour(admin, term) / usual
            halved = min(halved, elapsed) if left <= 0.5 else float("inf")
            time.sleep(0.25)
        ask(admin, Steer({term: 0}))
        time.sleep(RECOVERY)
        after, lessons = flying_now(server, admin), server.metrics()["lessons_total"]
    old, new = (duel(brains, ["ace"], MINUTES, seed).ratio for brains in (before, after))
    distinct = len({brain.genomes[0].digest for brain in after})
    print(
        f"{term}, seed {seed}: halved after {halved:.1f} s, {left:.0%} left at {HELD} s; ratio"
        f" {old:.2f} before, {new:.2f} after; {distinct} of {len(after)} genomes distinct;"
        f" {lessons:.0f} lessons",
        flush=True,
    )
    return halved, new / old


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[21, 22, 23, 24, 25])
    parser.add_argument("--terms", nargs="+", default=["speed", "fire"])
    options = parser.parse_args()
    for term in options.terms:
        halved, kept = zip(*(trial(term, seed) for seed in options.seeds), strict=True)
        print(f"{term}: median {median(halved):.1f} s to halve, {median(kept):.0%} of the ratio")


if __name__ == "__main__":
    main()
