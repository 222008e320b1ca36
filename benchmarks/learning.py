"""How strong the default preset gets from random genomes, and how strong saves are.

    python -m benchmarks.learning --db sqlite:///runs.sqlite --seeds 21 22 23 --hours 64 256 1024
    python -m benchmarks.learning --saves starter starter-medium starter-easy

Each stage goes on from the one before, as `train --from` does, and is kept in the library, so a
second command finds it there. `old` is the `starter` of version 0.1.0. Neither it nor the three
styles is ever met in training.
"""

import argparse
from pathlib import Path
from statistics import median

from benchmarks.styles import STYLES, duel_style
from neatrumble_server import api
from neatrumble_server.arena.tally import ALONE, BLIND_FIRE, KILL, SECONDS
from neatrumble_server.library import files
from neatrumble_server.library.library import Library
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import open_executor
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.rules import SCRIPTED_PILOTS

MINUTES = 60
OLD_STARTER = Path(__file__).with_name("old-starter.rumble")


def old_starter():
    return files.bots_in(files.decode(OLD_STARTER.read_bytes()))[0]


def among_copies(brain, seed):
    tally = sum(fly(Rollout([brain] * 10, 180, 100 * seed + n)).tallies.sum(0) for n in range(10))
    return {
        "kills a ship-minute": 60 * tally[KILL] / tally[SECONDS],
        "firing with none in sight": tally[BLIND_FIRE] / tally[ALONE],
    }


def figures(brain, seed, earlier=None):
    """A duel in which the other side hardly lost a ship is no win, so it counts as 1 at most."""
    rivals = {pilot: pilot for pilot in SCRIPTED_PILOTS} | {"old": old_starter().champion}
    rivals |= {"the stage before": earlier} if earlier else {}
    duels = {name: duel([brain], [rival], MINUTES, seed) for name, rival in rivals.items()}
    duels |= {style: duel_style(brain, style, MINUTES, seed) for style in STYLES}
    ratios = {name: d.ratio if d.engaged else min(d.ratio, 1.0) for name, d in duels.items()}
    return ratios | among_copies(brain, seed)


def champion(name, db):
    with Library(db) as library:
        return library.load(name).bots[0].champion if library.has(name) else None


def stages(seed, hours, db):
    found, name, done = [], None, 0.0
    for total in hours:
        start, name = name, f"seed{seed}-{total:g}"
        if champion(name, db) is None:
            luck = None if start else seed
            api.train(name, arena_hours=total - done, seed=luck, start=start, db=db)
        found.append(figures(champion(name, db), seed, start and champion(start, db)))
        done = total
    return found


def show(label, by_seed):
    print(label)
    for name in by_seed[0]:
        values = [row[name] for row in by_seed]
        print(
            f"  {name}: {median(values):.2f} ({' '.join(f'{v:.2f}' for v in values)})", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[21, 22, 23, 24, 25])
    parser.add_argument("--hours", type=float, nargs="+", default=[])
    parser.add_argument("--saves", nargs="+", default=[])
    parser.add_argument("--workers", type=int)
    parser.add_argument("--db")
    options = parser.parse_args()
    if options.hours and not options.db:
        parser.error("--hours needs --db, a library for the runs")
    with open_executor(options.workers) as executor:
        runs = [executor.submit(stages, seed, options.hours, options.db) for seed in options.seeds]
        for total, by_seed in zip(
            options.hours, zip(*(run.result() for run in runs), strict=True), strict=True
        ):
            show(f"{total:g} arena-hours", by_seed)
        for name in options.saves:
            brain = champion(name, options.db)
            runs = [executor.submit(figures, brain, seed) for seed in options.seeds]
            show(name, [run.result() for run in runs])


if __name__ == "__main__":
    main()
