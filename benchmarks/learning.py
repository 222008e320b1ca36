"""How strong the default preset gets from random genomes, and how strong the built-in saves are.

python benchmarks/learning.py [--seeds 21 22 23 24 25] [--hours 16 64]
"""

import argparse
from statistics import median

from neatrumble_server import api
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.training.duels import duel
from neatrumble_server.training.evaluator import Evaluator
from neatrumble_server.training.executors import InlineExecutor, open_executor
from neatrumble_server.training.trainer import train

MINUTES = 60
RIVALS = ("hunter", "ace")


def learn(seed, hours):
    """The same run as `neatrumble-server train --seed SEED --arena-hours HOURS`."""
    bot = blank_bot("pupil", *PRESETS["default"], seed)
    list(train(bot, hours, Evaluator(InlineExecutor())))
    return [duel([bot.champion], [rival], MINUTES, seed) for rival in RIVALS]


def show(label, by_seed):
    for rival, duels in zip(RIVALS, zip(*by_seed, strict=True), strict=True):
        ratios = " ".join(f"{result.ratio:.2f}" for result in duels)
        slowest = min(result.b_lost for result in duels) / MINUTES
        print(
            f"{label} against {rival}: median {median(result.ratio for result in duels):.2f}"
            f" ({ratios}); {rival} lost at least {slowest:.1f} ships a minute",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[21, 22, 23, 24, 25])
    parser.add_argument("--hours", type=float, nargs="*", default=[16, 64])
    options = parser.parse_args()
    with open_executor() as executor:
        for hours in options.hours:
            runs = [executor.submit(learn, seed, hours) for seed in options.seeds]
            show(f"{hours:g} arena-hours", [run.result() for run in runs])
    for name in ("starter-easy", "starter-medium", "starter"):
        save = api.load(name)
        duels = [
            [api.duel(save, r, minutes=MINUTES, seed=s) for r in RIVALS] for s in options.seeds
        ]
        show(name, duels)


if __name__ == "__main__":
    main()
