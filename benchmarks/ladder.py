"""The ladder's anchors under the present rules, and whether its uncertainty is honest.

    python benchmarks/ladder.py

The anchors go into `ladder.ANCHORS`. For the uncertainty, each shipped state machine is
rated many times over, each time alone in a new library and with other luck in its duels.
"""

import statistics
import tempfile
from pathlib import Path

from neatrumble_server.bots.from_machine import arena_examples, bot_from_file
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.library import exchange
from neatrumble_server.library.library import Library
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.ladder.ladder import ANCHORS, climb
from neatrumble_server.training.ladder.points import NEWCOMER_SIGMA, Points, games_of, rate
from neatrumble_server.training.ladder.tournament import play
from neatrumble_shared.rules import SCRIPTED_PILOTS

ANCHOR_MINUTES = 300
REPEATS = 5


def anchors(minutes=ANCHOR_MINUTES):
    """From a duel of every pair, since no one pilot is a fair measure of all the others."""
    panel = {pilot: [pilot] for pilot in SCRIPTED_PILOTS}
    pairings = play(panel, minutes, 1, InlineExecutor())
    games = [game for pairing in pairings for game in games_of(*pairing, panel)]
    before = dict.fromkeys(panel, Points(1000, NEWCOMER_SIGMA)) | {"ace": ANCHORS["ace"]}
    return rate(before, games, fixed=["ace"])


def rating_of(bot):
    with tempfile.TemporaryDirectory() as folder:
        exchange.BUILT_IN_FOLDER = Path(folder)  # no starters to rate first
        with Library(f"sqlite:///{folder}/library.sqlite") as library:
            library.save("machine", [bot])
            while climb(library):
                pass
            return library.info("machine").rating


if __name__ == "__main__":
    for pilot, (mu, sigma) in anchors().items():
        print(f"{pilot}: {mu:.0f}, sigma {sigma:.0f}; in use: {ANCHORS[pilot]}")
    for example in arena_examples():
        # The seed changes the population, so the digest and the duels, but not the champion.
        bots = [
            bot_from_file("Vega", example, *PRESETS["default"], seed) for seed in range(REPEATS)
        ]
        rated = [rating_of(bot) for bot in bots]
        found = [rating.mu for rating in rated]
        print(
            f"{example}: {statistics.mean(found):.0f}, spread {statistics.stdev(found):.1f}, "
            f"stated sigma {statistics.mean(rating.sigma for rating in rated):.1f}"
        )
