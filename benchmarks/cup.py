"""Whether the plan decides a cup, how hard the built-in rivals are, and how long a cup takes.

    python -m benchmarks.cup plans [--seeds N...]
    python -m benchmarks.cup rivals
    python -m benchmarks.cup server

A plan's figure is the geometric mean of its ratios of ships against the others, as teams.
"""

import argparse
import tempfile
import time
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.coaching import environment
from benchmarks.crowd import ticks_within
from benchmarks.sliders import plain_starter, row, table
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.training import bouts, cup_steps
from neatrumble_shared.cups import HEAD_START_SHARE, OWN, RIVALS, USUAL_BUDGET, Plan, steps
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire import requests
from tests.support.servers import Server, ask, until

TEAMS = environment("teams")
AFTER_MACHINE = USUAL_BUDGET * (1 - HEAD_START_SHARE)
PLANS = {
    **{name: steps((8, name)) for name in ("turret", "hunter", "ace", "starter")},
    "in turn": steps((2, "turret"), (3, "hunter"), (3, "ace")),
    "widening": steps((2, "turret hunter"), *[(1, "turret hunter ace veteran self")] * 6),
    "then itself": steps((2, "turret hunter"), *[(1, "self")] * 6),
    "machine": ("duellist", *steps((AFTER_MACHINE, "turret hunter ace"))),
}


@cache
def level(name):
    return plain_starter(name, None).champion


def trained(plans, seed):
    """As a server does it."""
    bot = blank_bot("blank", *PRESETS["default"], seed)
    for number, plan in enumerate(plans, start=1):
        if isinstance(plan, str):
            bot = bot_from_file("machine", plan, *PRESETS["default"], seed)
            continue
        named = {OWN: bot.champion} | {pilot: pilot for pilot in SCRIPTED_PILOTS}
        against = [named.get(name) or level(name) for name in plan.against]
        bot = cup_steps.prepared(bot, plan, "benchmark", seed + number)
        for hours in cup_steps.lessons_in(plan):
            bot, _ = cup_steps.taught(bot, hours, cup_steps.Task(TEAMS, against))
    return bot.champion


def round_robin(champions, seed, rounds=12):
    """The logarithm of each one's ratio against each other."""
    ratios = np.zeros((len(champions), len(champions)))
    for (a, one), (b, other) in combinations(enumerate(champions), 2):
        ours, theirs = bouts.fight([one], [other], rounds, seed, TEAMS).scores.sum(0)
        ratios[a, b] = np.log((ours + 1) / (theirs + 1))
    return ratios - ratios.T


def plans(options):
    table("Seed", *PLANS)
    results = []
    for seed in options.seeds:
        results.append(round_robin([trained(plan, seed) for plan in PLANS.values()], seed))
        row(seed, *(f"{x:.2f}" for x in np.exp(results[-1].sum(1) / (len(PLANS) - 1))))
    ratios, names = np.mean(results, axis=0), list(PLANS)
    row("All", *(f"{x:.2f}" for x in np.exp(ratios.sum(1) / (len(PLANS) - 1))))
    order = np.argsort(-ratios.sum(1))
    best, worst, top, bottom = order[0], order[-1], order[:4], order[4:]
    print(f"\n{names[best]!r} beats {names[worst]!r} by {np.exp(ratios[best, worst]):.1f}")
    print(
        "the top half against the bottom:",
        *(f"{np.exp(r[top][:, bottom].mean()):.1f}" for r in results),
    )
    print(
        "squads in the other half:",
        *(len(set(np.argsort(-r.sum(1))[:4]) - set(top)) for r in results),
    )
    table("Against", *names)
    for name, against in zip(names, np.exp(ratios), strict=True):
        row(name, *(f"{x:.2f}" for x in against))


def rivals(options):
    champions = [trained(rival.plans, rival.seed) for rival in RIVALS]
    table("Against", *(rival.name for rival in RIVALS))
    for rival, ratios in zip(
        RIVALS, np.exp(round_robin(champions, options.seeds[0], 30)), strict=True
    ):
        row(rival.name, *(f"{x:.2f}" for x in ratios))


def server(_):
    """Eight entrants spend the usual budget in four steps each, on a default server."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), settings="") as running:
        admin, links = running.admin(), [running.join(f"Trainer {n}") for n in range(8)]
        ask(admin, requests.OpenCup())
        for number, link in enumerate(links):
            ask(link, requests.EnterCup(f"Squad {number}"))
        ticks, began = running.metrics(), time.monotonic()

        def spent():
            for number, link in enumerate(links):
                link.poll()
                own = ask(link, requests.GetCup()).mine
                if own.training is None and own.spent < USUAL_BUDGET:
                    against = SCRIPTED_PILOTS[(number + own.at) % len(SCRIPTED_PILOTS)]
                    ask(link, requests.TrainInCup(Plan(2, (against,))))
            time.sleep(0.5)
            return all(one.training is None for one in ask(admin, requests.GetCup()).entrants)

        until(spent, 1200)
        closed = time.monotonic()
        ask(admin, requests.CloseCup())
        until(lambda: time.sleep(0.3) or ask(admin, requests.GetCup()).table, 600)
        print(
            f"training took {closed - began:.0f} s, and the close {time.monotonic() - closed:.0f} s"
        )
        grown = {name: value - ticks.get(name, 0) for name, value in running.metrics().items()}
        print("ticks that ended within", ticks_within(grown))


def main():
    parts = {part.__name__: part for part in (plans, rivals, server)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, nargs="+", default=[421, 422, 423, 424, 425])
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
