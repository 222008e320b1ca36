"""What advice does and what evolution makes of it, what presets cost, and how sure a test fight is.

python -m benchmarks.coaching [--seeds N...] [--db URL] [PART...]
"""

import argparse
import copy
import time
from statistics import median

import numpy as np

from benchmarks.sliders import plain_starter, row, table
from neatrumble_server.arena import tally
from neatrumble_server.bots.advice import Advice, share_in
from neatrumble_server.bots.description import advised
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.simulation import advance, install_tactics, last_thoughts
from neatrumble_server.bots.tactics import NO_TACTICS, URGES
from neatrumble_server.modes.headless import headless_mode, scenario_on
from neatrumble_server.training import bouts
from neatrumble_server.training.comparison import Team, compare
from neatrumble_server.training.duels import duel
from neatrumble_server.training.environments import PLAIN, Environment
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.opponents import Company
from neatrumble_server.training.rollouts import Rollout, set_up
from neatrumble_server.training.trainer import train
from neatrumble_shared.advice import ACTIONS, CONDITIONS, Rule, parse_rule
from neatrumble_shared.map_files import load_map
from neatrumble_shared.rewards import TEMPERAMENTS
from neatrumble_shared.rules import TICK_RATE, TICKS_PER_DECISION

MOMENTS, SECONDS = 100, 2
# By action: the column of the tally that it should move, and which way.
MEASURES = {
    "close in": (tally.APPROACH, 1),
    "back off": (tally.APPROACH, -1),
    "speed up": (tally.SPEED, 1),
    "slow down": (tally.SPEED, -1),
    "hold fire": (tally.FIRE, -1),
    "lay mines": (tally.MINES_LAID, 1),
    "keep with team-mates": (tally.TOGETHER, 1),
    "spread out": (tally.TOGETHER, -1),
    "go for the hill": (tally.HILL, 1),
}
JUDGED = ("go for power-ups", "spread out", "hold fire", "slow down", "close in", "lay mines")
JUDGED += ("when the enemy is near, hold fire", "when it is under fire, slow down")


def environment(mode, map="open"):
    mode = headless_mode(mode)
    return Environment(scenario_on(mode, load_map(map)), mode.sides())


def advised_copy(start, text, seed=0):
    bot = clone_bot(start, "advised", seed)
    bot.set_advice((Advice(parse_rule(text), "benchmark"),))
    return bot


def moment(start, mode, seed):
    """A fight that is under way, with a power-up in it."""
    scenario, sides = environment(mode)
    rollout = Rollout([start.champion] * 10, 0, seed, scenario=scenario.endless(), sides=sides)
    arena, buffers = set_up(rollout._replace(powerups="plenty"))
    advance(arena, buffers, (10 + seed % 20) * TICK_RATE)
    arena.tallies[:] = 0
    return arena, buffers


def went_on(state, brain, action):
    """By ship of one side: how much it then shows of what an action is about."""
    arena, buffers = copy.deepcopy(state)
    for seat in range(0, 10, 2):
        install_tactics(arena, buffers, seat, brain)
    advance(arena, buffers, TICKS_PER_DECISION)
    thoughts = [last_thoughts(buffers, seat, tactics=True)[0].values for seat in range(0, 10, 2)]
    urged = np.array(
        [abs(values[brain.tactics.first_output :][: len(URGES)]).sum() for values in thoughts]
    )
    own, world = arena.ships[::2], arena.worlds[0]
    powerup = complex(world.powerup_x, world.powerup_y)
    advance(arena, buffers, SECONDS * TICK_RATE)
    if action not in MEASURES:
        return -abs(own["x"] + 1j * own["y"] - powerup), (urged > 0) & own["alive"]
    column, sign = MEASURES[action]
    tallies = arena.tallies[:-1].reshape(10, -1, len(tally.COLUMNS))[::2].sum(1)
    return sign * tallies[:, column] / tallies[:, tally.ALIVE].clip(0.1), (urged > 0) & own["alive"]


def obedience(start, seeds):
    """Each cell is the change, in standard errors, in the direction that is advised.

    It is of the ships for which the condition holds, beside the same moment without the advice.
    """
    table("Action", *CONDITIONS)
    (start := start.copy()).archive = (start.best_entry()._replace(genomes=(NO_TACTICS,)),)
    for action in ACTIONS:
        mode = "hill" if "hill" in action else "teams"
        moments = [moment(start, mode, 1000 * seed + n) for seed in seeds for n in range(MOMENTS)]
        usual, cells = np.array([went_on(one, start.champion, action)[0] for one in moments]), []
        for condition in CONDITIONS:
            brain = advised_copy(start, str(Rule(condition, action))).champion
            shown, holds = zip(*(went_on(one, brain, action) for one in moments), strict=True)
            changes = (shown - usual)[np.array(holds)]
            errors = changes.mean() / (changes.std() + 1e-12) * len(changes) ** 0.5
            cells.append(f"{min(errors, 99):+.1f}")
        row(action, *cells)


def team_duel(bot, start, seed, map="open", minutes=30):
    scenario, sides = environment("teams", map)
    return duel([bot.champion], [start.champion], minutes, seed, None, scenario, sides).ratio


def powerups(start, seeds):
    table("Map", "Ratio", "By seed")
    for map in ("open", "pillars", "quarters"):
        bot = advised_copy(start, "go for power-ups")
        ratios = [team_duel(bot, start, seed, map, 60) for seed in seeds]
        row(map, f"{median(ratios):.2f}", ", ".join(f"{ratio:.2f}" for ratio in ratios))


def fates(start, seeds):
    """Each bot practises for 8 arena-hours as a team, and duels an untouched one."""
    table("Advice", "Ratio at once", "Afterwards", "Fates")
    company = Company(environments=[environment("teams")])
    for text in JUDGED:
        first, ratios, found = team_duel(advised_copy(start, text), start, seeds[0]), [], []
        for seed in seeds:
            bot, hours = advised_copy(start, text, seed), 0.0
            for progress in train(bot, 8, InlineExecutor(), company):
                hours = progress.arena_hours
                if bot.advice[0].dropped:
                    break
            share = share_in(bot.best_entry().genomes[0], bot.advice[0].rule)
            found.append(f"{advised(bot)[0].fate} ({share:.1f} at {hours:.0f} h)")
            ratios.append(team_duel(bot, start, seed, minutes=15))
        row(text, f"{first:.2f}", f"{median(ratios):.2f}", ", ".join(found))


def presets(start, seeds):
    table("Preset", "Rounds won in ten, after 4 arena-hours")
    for name, rewards in list(TEMPERAMENTS.items())[1:]:
        wins = []
        for seed in seeds:
            (bot := clone_bot(start, name, seed)).steer(rewards)
            list(train(bot, 4, InlineExecutor()))
            wins.append(bouts.fight([bot.champion], [start.champion], 20, seed, PLAIN).in_ten)
        row(name, ", ".join(map(str, wins)))


def tests(start, seeds):
    """Between equal sides, each of a test fight's verdicts should be that it is too close."""
    team, named, began = Team("starter", [start.champion]), [], time.process_time()
    for seed in (100 * seed + 2 * n for seed in seeds for n in range(4)):
        named.append(compare(team, team, team, seed, PLAIN).text.count("too close to call") < 2)
    seconds = (time.process_time() - began) / len(named)
    print(f"{sum(named)} of {len(named)} named a winner; each took {seconds:.1f} s of one core")


PARTS = {part.__name__: part for part in (obedience, powerups, fates, presets, tests)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seeds", type=int, nargs="+", default=[301, 302, 303])
    parser.add_argument("--db")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        PARTS[part](plain_starter("starter", options.db), options.seeds)


if __name__ == "__main__":
    main()
