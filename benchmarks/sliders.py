"""How soon ten `starter` bots answer each slider, in each direction.

Kills and suicides are too rare to read from one game, so this pools many simulated games. They
have no practice: the answer is the archive's alone, which a live server then refines.

A behaviour has answered when its pooled five-second rate is halved, or is half as much again.
Where that does not happen from the default, a second row starts from the slider's other end.
"""

import argparse

import numpy as np

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.match import Match
from neatrumble_server.library.library import Library
from neatrumble_server.training.executors import open_executor
from neatrumble_shared.rewards import TERM_NAMES
from neatrumble_shared.rules import TICK_RATE

WARM_UP, BASELINE, WATCHED, WINDOW = 30, 60, 60, 5
NEVER = "not in 60 s"


def play(starter, term, first, end, seed):
    """Return the bots' running total of tallies, for each second."""
    match = Match(16, seed)
    place_beacon(match.arena, (700, 700))
    for number in range(10):
        match.add_bot(clone_bot(starter, f"bot {number}", 10 * seed + number))
    match.steer({} if first is None else {term: first})
    match.step(WARM_UP * TICK_RATE)
    totals = []
    for second in range(BASELINE + WATCHED + 1):
        totals.append(sum(runner.total() for runner in match.runners.values()))
        if second == BASELINE:
            match.steer({term: end})
        match.step(TICK_RATE)
    return np.array(totals)


def respond(starter, term, end, games, first=None):
    totals = sum(play(starter, term, first, end, seed) for seed in range(games))

    def rate(start, stop):
        return behaviour(totals[stop] - totals[start])[term]

    before, after = rate(0, BASELINE), rate(-WATCHED // 2, -1)
    answered = NEVER
    for second in range(WATCHED, 0, -1):
        now = rate(BASELINE + second - WINDOW, BASELINE + second)
        if not (now < before / 2 if end < 0 else now > 1.5 * before):
            break
        answered = f"{second} s"
    start = "default" if first is None else f"{first:+}"
    row = f"| `{term}` | {start} to {end:+} | {before:.3g} | {after:.3g} | {answered} |"
    if answered == NEVER and first is None:
        row += "\n" + respond(starter, term, end, games, first=-end)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--save", default="starter")
    options = parser.parse_args()
    with Library() as library:
        [starter] = library.load(options.save).bots
    print("| Slider | Move | Before | After | Answered, and from then on |\n|---|---|---|---|---|")
    with open_executor() as executor:
        moves = [(term, end) for term in TERM_NAMES for end in (-1, 1)]
        for row in [executor.submit(respond, starter, *move, options.games) for move in moves]:
            print(row.result(), flush=True)


if __name__ == "__main__":
    main()
