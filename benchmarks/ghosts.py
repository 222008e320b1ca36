"""Whether sparring with a ghost teaches bots to punish a habit.

Two copies of `starter` get the same practice, one with the habit's ghost and one without. The
habit is seen only as a live server sees a person: through its recorded senses and controls.
"""

import argparse
from statistics import median

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.ghost import Recording
from neatrumble_server.bots.match import Match
from neatrumble_server.library.library import Library
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import open_executor
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.rules import TICK_RATE

MINUTES = 240


def record(habit, starter, seed):
    match = Match(16, seed)
    for number in range(10):
        match.add_bot(clone_bot(starter, f"bot {number}", 10 * seed + number))
    seat = match.add_pilot(habit)
    match.recordings[seat] = Recording()
    match.step(180 * TICK_RATE)
    return match.recordings[seat]


def spar(habit, haunted, starter, seed, lessons):
    bot = clone_bot(starter, "pupil", seed)
    recordings = [record(habit, starter, seed)] if haunted else []
    for _ in range(lessons):
        assignment = assign(bot, recordings)
        list(absorb(bot, assignment, practise(assignment)))
    return duel([bot.champion], [habit], MINUTES, seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[41, 42, 43, 44, 45])
    parser.add_argument("--lessons", type=int, default=16, help="one arena-hour each")
    options = parser.parse_args()
    with Library() as library:
        [starter] = library.load("starter").bots
    with open_executor() as executor:
        for habit in ("miner", "orbiter"):
            runs = [
                [executor.submit(spar, habit, h, starter, seed, options.lessons) for h in (1, 0)]
                for seed in options.seeds
            ]
            pairs = [[run.result() for run in pair] for pair in runs]
            gains = [haunted.ratio / plain.ratio for haunted, plain in pairs]
            print(
                f"{habit}: with the ghost {median(pair[0].ratio for pair in pairs):.2f},"
                f" without {median(pair[1].ratio for pair in pairs):.2f},"
                f" median gain {median(gains):.2f} ({' '.join(f'{g:.2f}' for g in gains)});"
                f" all engaged: {all(pair[0].engaged for pair in pairs)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
