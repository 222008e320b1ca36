"""What a style costs once tactics have evolved for it, and what each part of them is worth.

    python -m benchmarks.tactics styles
    python -m benchmarks.tactics ablation

`starter` gets a dial and four arena-hours, and then duels an untouched `starter`.
"""

import argparse
from contextlib import ExitStack
from statistics import median
from unittest.mock import patch

import numpy as np

from benchmarks.sliders import plain_starter, row, table
from neatrumble_server.bots.description import evolved
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.fitness import amounts
from neatrumble_server.bots.revision import revise
from neatrumble_server.bots.tactics import URGE_NAMES, pruned
from neatrumble_server.training.duels import count_losses, duel_rollouts
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.rollouts import fly
from neatrumble_server.training.trainer import train
from neatrumble_shared.dials import DIAL_NAMES

HOURS, MINUTES = 4, 30
STYLES = [("approach", 0.3), ("fire", -0.5), ("approach", 0.2), ("speed", -0.2)]


def breeding(**changes):
    return {"tactics": {"breeding": changes}}


# Changes to the recipe, and to constants.
WITHOUT = {
    "nothing": ({}, {}),
    "parsimony": ({"tactics": {"parsimony": 0}}, {}),
    "averaging of parents": (breeding(crossover=0), {}),
    "a lifespan": (breeding(lifespan=0), {}),
    "pruning": ({}, {"bots.tactics._WEAKEST_GENE": 0.0}),
    "the short list of conditions": ({}, {"bots.tactics._CONDITIONAL": URGE_NAMES}),
    "practice among its own kind": ({}, {"training.evolution._OWN_SHARE": 0.0}),
    "species by style": ({"tactics": {"difference": 0}}, {}),
}


def styled(start, dial, position, seed, hours=HOURS, changes=None):
    """Return its duel ratio, the amounts that were asked and shown, how its species differ, and
    how many genes its champion has.
    """
    bot = clone_bot(start, "styled", seed)
    revise(bot, changes or {})
    bot.steer({dial: position})
    list(train(bot, hours, InlineExecutor()))
    outcomes = [
        fly(each) for each in duel_rollouts([bot.champion], [start.champion], MINUTES, seed)
    ]
    fought, place = count_losses([each.lost for each in outcomes], MINUTES), DIAL_NAMES.index(dial)
    shown = amounts(sum(each.tallies[::2].sum(0) for each in outcomes))[place]
    species = np.array([list(each.behaviour.values()) for each in evolved(bot).species])
    spread = np.ptp(species, axis=0).max()
    genes = len(evolved(bot).tactics)
    return fought.ratio, fought.b_lost / MINUTES, bot.goals[place], shown, spread, genes


def spread_of(values):
    return f"{median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def styles(start, seeds):
    table("Dial", "Usual", "Asked", "Shown", "Ratio at once", "Evolved", "Least kills a minute")
    for dial, position in STYLES:
        at_once = [styled(start, dial, position, seed, 0)[0] for seed in seeds]
        ratios, kills, asked, shown, *_ = zip(
            *(styled(start, dial, position, seed) for seed in seeds), strict=True
        )
        usual = start.usual_amounts[DIAL_NAMES.index(dial)]
        figures = (f"{value:.2f}" for value in (usual, asked[0], median(shown), median(at_once)))
        row(f"`{dial}` {position:+g}", *figures, spread_of(ratios), f"{min(kills):.1f}")


def ablation(start, seeds):
    table("Without", "Ratio", "Difference between species", "Genes in the champion")
    for name, (changes, constants) in WITHOUT.items():
        pruned.cache_clear()
        with ExitStack() as patches:
            for constant, value in constants.items():
                patches.enter_context(patch(f"neatrumble_server.{constant}", value))
            runs = [styled(start, *STYLES[1], seed, changes=changes) for seed in seeds]
        row(name, *(spread_of([run[column] for run in runs]) for column in (0, 4, 5)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=("styles", "ablation"))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(41, 46))
    parser.add_argument("--db")
    options = parser.parse_args()
    part = styles if options.part == "styles" else ablation
    part(plain_starter("starter", options.db), options.seeds)


if __name__ == "__main__":
    main()
