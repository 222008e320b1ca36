"""How bots answer the dials, the presets and the payments.

    python -m benchmarks.sliders [--save NAME] [--db URL] [PART...]

Each figure pools simulated games of ten copies of one bot, in the `Match` that a server runs. Dials
are measured without practice. For presets and payments the bot first takes some of a server's
lessons, with its skills frozen.
"""

import argparse
import math
from functools import cache
from itertools import combinations, product

import numpy as np

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.arena.tally import ALIVE, COLUMNS, KILL, SECONDS
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.library.library import Library
from neatrumble_server.training.environments import environment_of
from neatrumble_server.training.practice import absorb, assign, practise
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.rewards import TEMPERAMENTS, TERMS
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import ENDLESS, Scenario

BOTS, BEACON = 10, (700, 700)
SETTLING, WATCHED = 20, 60  # seconds of each game
POSITIONS, ENDS = np.linspace(-1, 1, 9).tolist(), (-1, 1)
PAYMENTS = [term.name for term in TERMS if term.name not in DIAL_NAMES]
TEAM_TERMS, HILL = ("hill", "together", "guard"), Scenario(goal="hill")
LEAST_ROOM = 0.1  # between the usual amount and an end of the scale
# A ship that stands can go nowhere, one at full speed cannot stay, and ten at a beacon are close.
CONTRADICTIONS = [
    *({("speed", -1), other} for other in product(("approach", "beacon"), ENDS)),
    {("speed", 1), ("beacon", 1)},
    {("approach", -1), ("beacon", 1)},
]


def plain_starter(save, db):
    """Without its champions for other sliders, which would give evolution a head start."""
    with Library(db) as library:
        bot = library.load(save).bots[0]
    make_ready(bot)
    bot.archive = (bot.best_entry(),)
    return bot


def new_game(bots, seed, beacon=False, teams=False):
    """With `teams` they play for the hill, and the first of each team is the others' owner."""
    match = Match(16, seed, HILL if teams else ENDLESS, watched=False)
    place_beacon(match.arena, BEACON if beacon else None)
    for number, bot in enumerate(bots):
        loadout = {"team": 1 + number % 2, "owner": number % 2} if teams else {}
        match.add_bot(clone_bot(bot, f"bot {number}", 100 * seed + number), **loadout)
    return match


def fly_bare(bot, teams, seed):
    """The tally of a game of its champion, with the evolved genes taken out."""
    match = new_game([], seed, teams=teams)
    for number in range(BOTS):
        loadout = {"team": 1 + number % 2, "owner": number % 2} if teams else {}
        match.add_pilot(bot.champion._replace(tactics=NO_TACTICS), **loadout)
    match.step(WATCHED * TICK_RATE)
    return match.arena.tallies.sum(0)


def totals(match):
    return np.array([runner.total() for runner in match.runners.values()])


def watch(match, seconds):
    """By second: the seconds alive, then each style × those. Fire and mines go by the time spent
    reloading, which is the share of the most whatever the weapon."""
    rows, ships, before = [], match.arena.ships, totals(match).sum(0)
    for _ in range(seconds):
        match.step(TICK_RATE)
        after = totals(match).sum(0)
        tally, before, alive = after - before, after, ships[ships["alive"]]
        shown = dict(zip(COLUMNS, tally, strict=True))
        for name, timer in (("fire", "reload"), ("mine", "mine_reload")):
            shown[name] = tally[ALIVE] * (alive[timer] > 0).sum() / max(len(alive), 1)
        rows.append([tally[ALIVE], *(shown[name] for name in DIAL_NAMES)])
    return np.array(rows)


def amounts(rows):
    return dict(zip(DIAL_NAMES, (rows[..., 1:] / rows[..., :1]).T, strict=True))


def table(*head):
    print(f"\n| {' | '.join(head)} |\n{'|---' * len(head)}|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def label(setting):
    return ", ".join(f"`{name}` {position:+g}" for name, position in setting)


class Benchmark:
    def __init__(self, bot, games, lessons, terms=PAYMENTS, seed=0):
        self.bot, self.games, self.lessons, self.terms = bot, games, lessons, terms
        self.seed = seed
        self.settled = cache(self._settled)

    def _settled(self, *setting):
        """The amounts in each game, with these dials at these positions."""
        games = []
        for seed in range(self.games):
            match = new_game([self.bot] * BOTS, seed, "beacon" in dict(setting))
            match.steer(dict(setting))
            match.step(SETTLING * TICK_RATE)
            games.append(watch(match, WATCHED).sum(0))
        return amounts(np.array(games))

    def amount(self, name, position):
        return self.settled((name, position))[name].mean()

    def share(self, amount, name, end):
        """How far an amount lies along the way from a dial's 0 to its end."""
        usual = self.amount(name, 0)
        return (amount - usual) / (self.amount(name, end) - usual)

    def has_room(self, name, end):
        return abs(max(end, 0) - self.amount(name, 0)) >= LEAST_ROOM

    def ends(self):
        return [end for end in product(DIAL_NAMES, ENDS) if self.has_room(*end)]

    def positions(self):
        table("Dial", *(f"{p:+g}" for p in POSITIONS), "Error", "At -0.5", "At +0.5", "In order")
        for name in DIAL_NAMES:
            games = np.array([self.settled((name, position))[name] for position in POSITIONS])
            means, error = games.mean(1), math.sqrt(games.var(1, ddof=1).mean() / self.games)
            halves = (
                f"{self.share(self.amount(name, end / 2), name, end):.0%}"
                if self.has_room(name, end)
                else "no room"
                for end in ENDS
            )
            ordered = (np.diff(means) >= -2 * math.sqrt(2) * error).all()
            shown = (f"{value:.2f}" for value in (*means, error))
            row(f"`{name}`", *shown, *halves, "yes" if ordered else "no")
        print(f"\nA lone bot at `beacon` +1: a median {self._from_beacon():.0f} px from it.")

    def _from_beacon(self):
        distances = []
        for seed in range(self.games):
            match = new_game([self.bot], seed, beacon=True)
            match.steer({"beacon": 1})
            match.step(SETTLING * TICK_RATE)
            for _ in range(WATCHED):
                match.step(TICK_RATE)
                if (ship := match.arena.ships[0]).alive:
                    distances.append(math.dist((ship.x, ship.y), BEACON))
        return np.median(distances)

    def delays(self):
        table("Dial", "Four fifths of the way after")
        for name, end in self.ends():
            rows = 0
            for seed in range(3 * self.games):
                match = new_game([self.bot] * BOTS, seed, name == "beacon")
                match.step(SETTLING * TICK_RATE)
                match.steer({name: end})
                rows += watch(match, SETTLING)
            there = self.share(amounts(rows)[name], name, end) >= 0.8
            row(label([(name, end)]), f"{there.argmax() + 1} s" if there.any() else "too long")

    def pairs(self):
        table("Dials together", "Each reaches, of what it does alone")
        settings = [
            pair
            for pair in combinations(self.ends(), 2)
            if len(dict(pair)) == 2 and set(pair) not in CONTRADICTIONS
        ]
        for setting in (*settings, (("speed", -1), ("fire", -1), ("mine", 1))):
            found = self.settled(*setting)
            shares = (self.share(found[name].mean(), name, end) for name, end in setting)
            row(label(setting), ", ".join(f"{share:.0%}" for share in shares))

    def practised(self, sliders, lessons, teams=False):
        match = new_game([self.bot], self.seed, teams=teams)
        match.steer(sliders)
        match.step()
        bot = match.bots[0].copy()
        for _ in range(lessons):
            assignment = assign(bot, environment=environment_of(match, 0), frozen=True)
            absorb(bot, assignment, practise(assignment))
        return bot

    def tallies(self, bots, teams=False):
        """By game and bot. These count rare things, so the games are three times as long."""
        games = []
        for seed in range(self.games):
            match = new_game(bots, seed, teams=teams)
            match.step(SETTLING * TICK_RATE)
            before = totals(match)
            match.step(3 * WATCHED * TICK_RATE)
            games.append(totals(match) - before)
        return np.array(games)

    def presets(self):
        terms = ("shield_hit", "speed", "approach", "fire", "accuracy", "damage")
        print("\nFive bots with a preset, as multiples of the five default bots in their game:")
        table("Preset", "Lessons", *(f"`{term}`" for term in terms), "Kills")
        for name, lessons in product(list(TEMPERAMENTS)[1:], sorted({0, self.lessons})):
            bots = [self.practised(TEMPERAMENTS[name], lessons), self.bot] * (BOTS // 2)
            tallies = self.tallies(bots).sum(0)
            steered, usual = (
                [*map(behaviour(tally).get, terms), tally[KILL] / tally[SECONDS]]
                for tally in (tallies[0::2].sum(0), tallies[1::2].sum(0))
            )
            row(name, str(lessons), *(f"{ratio:.2f}" for ratio in np.divide(steered, usual)))

    def payments(self):
        @cache
        def games(teams, *setting):
            bot = self.practised(dict(setting), self.lessons, teams)
            bare = [fly_bare(bot, teams, seed) for seed in range(self.games)]
            return [behaviour(tally) for tally in self.tallies([bot] * BOTS, teams).sum(1)], sum(
                bare
            )

        print(f"\nFor a minute alive, or as a share, ± standard error; {self.lessons} lessons:")
        table("Payment", "-1", "Default", "+1", "Genes out, at -1", "At +1")
        for term in (term for term in TERMS if term.name in self.terms):
            cells, without, teams = [], [], term.name in TEAM_TERMS
            for found, bare in (
                games(teams, (term.name, -1)),
                games(teams),
                games(teams, (term.name, 1)),
            ):
                rates = np.array([game[term.name] for game in found])
                scale = 1 if term.unit == "share" else 60
                rates *= scale
                without.append(f"{behaviour(bare)[term.name] * scale:.3g}")
                cells.append(f"{rates.mean():.3g} ± {rates.std(ddof=1) / self.games**0.5:.2g}")
            row(f"`{term.name}`", *cells, *without[::2])


PARTS = ("positions", "delays", "pairs", "presets", "payments")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--save", default="starter")
    parser.add_argument("--db")
    parser.add_argument("--games", type=int, default=6, help="for each figure")
    parser.add_argument("--lessons", type=int, default=8, help="of an arena-hour each")
    parser.add_argument("--seed", type=int, default=0, help="of the lessons")
    parser.add_argument("--terms", nargs="+", default=PAYMENTS, help="of the payments")
    options = parser.parse_args()
    if options.games < 2 or not set(options.parts) <= set(PARTS):
        parser.error(f"it takes 2 games or more, and the parts are {', '.join(PARTS)}")
    bot = plain_starter(options.save, options.db)
    benchmark = Benchmark(bot, options.games, options.lessons, options.terms, options.seed)
    for part in options.parts or PARTS:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
