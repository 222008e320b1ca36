"""Small bots that tests can make in no time."""

import numpy as np

from neatrumble_server.arena.tally import ALIVE, COLUMNS, SECONDS
from neatrumble_server.bots.archive import ArchiveEntry
from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.recipes import Recipe


def small_bot(seed=0, name="Vega", **changes):
    changes["breeding"] = {"size": 16} | changes.get("breeding", {})
    return blank_bot(name, changed(Recipe(), changes), {}, seed)


def bot_with_dials(**rates):
    """An untrained one, whose champion is on record as doing so much of each thing a second."""
    bot = small_bot(breeding={"size": 4}, refinement={"hidden": 0})
    make_ready(bot)
    tally = np.array([rates.get(column, 0.0) for column in COLUMNS])
    tally[[SECONDS, ALIVE]] = 1
    bot.crown(ArchiveEntry(bot.fittest(), tally, bot.payments))
    return bot
