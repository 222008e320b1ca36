"""Whether sparring with a ghost teaches a bot to punish a habit that its league lacks.

Copies of one bot get the same practice, with a habit's ghost or with none. The habit is seen only
as a live server sees a person: through two minutes of its senses and controls.
"""

import argparse
from statistics import median

from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recording import MODULE, Recording
from neatrumble_server.library.library import Library
from neatrumble_server.neat.genome import build_genome
from neatrumble_server.training.duels import duel
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.layouts import Layout
from neatrumble_shared.rules import TICK_RATE

MINUTES = 90
BEATEN = 5  # a habit that the bot already beats by this ratio is left out

LEADING = [("ship1.seen", "shoot.x", 0.95), ("ship1.vy", "shoot.y", 0.48)]
ROAMING = [
    (f"{thing}{axis}", f"move.{axis}", weight)
    for thing, weight in (("enemy.d", 1.0), ("asteroid1.p", -2.0), ("wall1.p", -2.0))
    for axis in "xy"
]
# Each leads its shots. The x axis points at the enemy.
HABITS = {
    "sitting": [],
    "backing away": [*ROAMING, ("ship1.seen", "move.x", -1.5), ("ship1.near", "move.x", -3.0)],
    "circling": [*ROAMING, ("ship1.seen", "move.y", 2.0), ("ship1.near", "move.x", -6.0)],
    "charging": ROAMING,
}


def brain_of(habit):
    genome = build_genome(MODULE.inputs, output_nodes(MODULE), LEADING + HABITS[habit])
    return Brain(Layout((MODULE,)), (genome,))


def record(habit, start, seed):
    match = Match(16, seed)
    for number in range(10):
        match.add_bot(clone_bot(start, f"bot {number}", 10 * seed + number))
    seat = match.add_pilot(brain_of(habit))
    match.recordings[seat] = Recording()
    match.step(120 * TICK_RATE)
    return match.recordings[seat]


def spar(start, recordings, seed, lessons):
    bot = clone_bot(start, "pupil", seed)
    for _ in range(lessons):
        assignment = assign(bot, recordings)
        list(absorb(bot, assignment, practise(assignment)))
    return bot


def ratio(bot, habit, seed, minutes=MINUTES):
    """Hiding is no win."""
    fought = duel([bot.champion], [brain_of(habit)], minutes, seed)
    return fought.ratio if fought.engaged else min(fought.ratio, 1.0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[41, 42, 43])
    parser.add_argument("--lessons", type=int, default=32, help="one arena-hour each")
    parser.add_argument("--habits", type=int, default=2, help="how many, the hardest first")
    parser.add_argument("--start", default="starter")
    parser.add_argument("--db")
    options = parser.parse_args()
    with Library(options.db) as library:
        start = library.load(options.start).bots[0]
    before = {habit: ratio(start, habit, 0, MINUTES / 3) for habit in HABITS}
    print("before:", ", ".join(f"{habit} {r:.2f}" for habit, r in before.items()), flush=True)
    hard = sorted((habit for habit in HABITS if before[habit] < BEATEN), key=before.get)
    plain = {seed: spar(start, [], seed, options.lessons) for seed in options.seeds if hard}
    for habit in hard[: options.habits]:
        pairs = []
        for seed in options.seeds:
            haunted = spar(start, [record(habit, start, seed)], seed, options.lessons)
            pairs.append((ratio(haunted, habit, seed), ratio(plain[seed], habit, seed)))
        haunted, without = map(median, zip(*pairs, strict=True))
        gains = [one / other for one, other in pairs]
        print(
            f"{habit}: with the ghost {haunted:.2f}, without {without:.2f},"
            f" median gain {median(gains):.2f} ({' '.join(f'{g:.2f}' for g in gains)})",
            flush=True,
        )


if __name__ == "__main__":
    main()
