"""Whether praise teaches. On a real server, each of many bots has a scripted trainer of its own.

    python -m benchmarks.praise [--runs 10] [--seed N] [--standard median|first|last]

A trainer likes more of one behaviour, or less, or gives random verdicts. It judges the bot's last
five seconds every 8 s for three minutes, and is wrong one time in seven. A bot's move is the share
of the way from its usual amount to what the dial gives at its end.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean, median

from benchmarks.sliders import row, table
from neatrumble_shared.dials import DIALS
from neatrumble_shared.wire.requests import GetStatus, Praise
from tests.support.servers import Server, ask

DIAL_MOSTS = {dial.name: dial.most for dial in DIALS[:3]}
ENDS = {"speed": 0.84, "approach": 0.40, "fire": 1.0}  # from `benchmarks.sliders positions`
TASTES = [*product(DIAL_MOSTS, (-1, 1)), (None, 0)]
PAUSE, VERDICTS, WRONG = 8, 22, 1 / 7
WATCHED, LATER = 120, 300  # seconds
BOTS = 14  # on one server
STANDARDS = {"median": median, "first": lambda seen: fmean(seen[:5]), "last": lambda seen: seen[-1]}


class Trainer:
    def __init__(self, dial, sign, standard, seed):
        self.dial, self.sign, self._standard = dial, sign, STANDARDS[standard]
        self._luck, self._seen = Random(seed), []
        self.rewards = {}  # its bot's, in the end

    def watch(self, behaviour):
        self._seen.append(behaviour[self.dial or "speed"])

    def verdict(self, behaviour):
        shown, standard = behaviour[self.dial or "speed"], self._standard(self._seen)
        self.watch(behaviour)
        # To have done all that can be done is good, though it is no more than before.
        good = (shown - standard) * self.sign > 0 or (shown == 0 and self.sign < 0)
        return good != (self._luck.random() < WRONG) if self.dial else self._luck.random() < 0.5

    def move(self, before, after):
        """For random verdicts, along the dial that leans the most, if any does."""
        dial = self.dial or max(DIAL_MOSTS, key=lambda dial: abs(self.rewards[dial]))
        if not (sign := self.sign or self.rewards[dial]):
            return 0.0
        was, now = (fmean(b[dial] for b in each) / DIAL_MOSTS[dial] for each in (before, after))
        return (now - was) / (ENDS[dial] - was if sign > 0 else -was)


def report(trainers, *spans):
    """Each span has, by trainer, the behaviours that were seen in it."""
    table("Taste", "Moved a quarter", "Five minutes later", "Median move then")
    for taste in TASTES:
        own = [n for n, trainer in enumerate(trainers) if (trainer.dial, trainer.sign) == taste]
        moves = [[trainers[n].move(spans[0][n], span[n]) for n in own] for span in spans[1:]]
        counts = (f"{sum(move >= 0.25 for move in each)} of {len(each)}" for each in moves)
        name = f"{'more' if taste[1] > 0 else 'less'} {taste[0]}" if taste[0] else "random"
        row(name, *counts, f"{median(moves[-1]):.2f}")


def run(links, trainers):
    def look():
        return [bot for link in links for bot in ask(link, GetStatus()).bots]

    def watch(seconds):
        seen = []
        for _ in range(seconds // 5):
            time.sleep(5)
            seen.append([bot.behaviour for bot in look()])
        return list(zip(*seen, strict=True))

    before = watch(WATCHED)
    for trainer, behaviours in zip(trainers, before, strict=False):
        for behaviour in behaviours[-5:]:
            trainer.watch(behaviour)
    for _ in range(VERDICTS):
        due = time.monotonic() + PAUSE
        for link in links:
            own = trainers[links.index(link) * BOTS :]
            for bot, trainer in zip(ask(link, GetStatus()).bots, own, strict=False):
                link.request(Praise(bot.name, trainer.verdict(bot.behaviour)))
        time.sleep(max(due - time.monotonic(), 0))
    after = watch(WATCHED)
    for trainer, bot in zip(trainers, look(), strict=False):
        trainer.rewards = bot.rewards
    time.sleep(LATER - WATCHED)
    report(trainers, before, after, watch(WATCHED))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=301)
    parser.add_argument("--standard", choices=STANDARDS, default="median")
    options = parser.parse_args()
    tastes = enumerate(TASTES * options.runs)
    trainers = [Trainer(*taste, options.standard, 1000 * options.seed + n) for n, taste in tastes]
    with ExitStack() as stack:
        links = []
        for number in range(-(-len(trainers) // BOTS)):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            given = f"--from starter --bots {BOTS} --seed {options.seed + number}".split()
            server = Server(folder, *given, settings="winning_score = 0\n")
            links.append(stack.enter_context(server).admin())
        run(links, trainers)


if __name__ == "__main__":
    main()
