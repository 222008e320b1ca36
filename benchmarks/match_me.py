"""Kills for each death of scripted players among ten bots under Match me, in simulated games.

    python -m benchmarks.match_me --seeds 10
    python -m benchmarks.match_me --from old --players hunter ace
    python -m benchmarks.match_me --together

`beginner` is `hunter` missing three decisions in four. `old` is the `starter` of version 0.1.0.
A player has settled if minutes 5 to 10 give between 0.6 and 1.6.
"""

import argparse
import tempfile
from statistics import median

import numpy as np

from benchmarks.learning import OLD_STARTER
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.hall_of_fame import with_entries
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.matching import REVIEW_TICKS, Skill, match_bot, note_kills
from neatrumble_server.library.levels import starter_champions
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import MATCH_ME, STARTER
from neatrumble_server.modes.free_for_all import FreeForAll
from neatrumble_shared.rules import BASE_SHIPS, TICK_RATE, WINNING_SCORE

PLAYERS = {"beginner": ("hunter", 0.75)} | {
    name: (name, 0.0) for name in ("hunter", "ace", "veteran")
}
BAND, BOTS, MINUTES = (0.6, 1.6), 10, 5


def first_bot(source):
    with tempfile.TemporaryDirectory() as folder, Library(f"sqlite:///{folder}/db") as library:
        library.import_(OLD_STARTER.read_bytes(), name="old")
        bot = library.load(STARTER if source == MATCH_ME else source).bots[0]
        if source == MATCH_ME:
            bot.hall_of_fame = with_entries(bot.hall_of_fame, starter_champions(library))
    return bot


def play(bot, players, seed, minutes=MINUTES, matching=True):
    """Return kills and deaths, by period of so many minutes and by player."""
    match = Match(BASE_SHIPS, seed, FreeForAll(WINNING_SCORE).scenario())
    matched = [match.add_bot(clone_bot(bot, "bot", seed * BOTS + n)) for n in range(BOTS)]
    people = {match.add_pilot(PLAYERS[name][0]): Skill() for name in players}
    ships, seats, totals = match.arena.ships, list(people), [np.zeros((len(players), 2))]
    ships["lapse"][seats] = [PLAYERS[name][1] for name in players]
    for _ in range(2):
        for _ in range(round(minutes * 60 * TICK_RATE / REVIEW_TICKS)):
            for seat in matched * matching:
                match_bot(match, seat, people)
            match.step(REVIEW_TICKS)
            note_kills(match, match.take_events(), people, matched)
        totals.append(np.column_stack([ships["kills"][seats], ships["deaths"][seats]]))
    return np.diff(totals, axis=0)


def report(player, games):
    """`games` holds kills and deaths, by seed and period."""
    line = f"{player:9}"
    for label, period in (("first five minutes", games[:, 0]), ("next five", games[:, 1])):
        ratios = period[:, 0] / np.maximum(period[:, 1], 1)
        inside = ((BAND[0] <= ratios) & (ratios <= BAND[1])).sum()
        line += f" {label}: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}),"
        line += f" {inside} of {len(ratios)} in the band;"
    print(f"{line} {games[:, 1, 1].mean():.0f} deaths", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--from", dest="source", default=MATCH_ME)
    parser.add_argument("--players", nargs="+", choices=PLAYERS, default=list(PLAYERS))
    parser.add_argument("--together", action="store_true", help="all players in one game")
    parser.add_argument("--unmatched", action="store_true", help="the bots do their best")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    bot = first_bot(options.source)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for players in [options.players] if options.together else [[p] for p in options.players]:
        games = np.array(
            [play(bot, players, seed, matching=not options.unmatched) for seed in seeds]
        )
        for place, player in enumerate(players):
            report(player, games[:, :, place])


if __name__ == "__main__":
    main()
