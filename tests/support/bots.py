"""Small bots that tests can make in no time."""

from functools import cache

from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.growth import hand_over, make_ready
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.library import files
from neatrumble_server.library.exchange import BUILT_IN_FOLDER
from neatrumble_server.neat.genome import with_links


def small_bot(seed=0, name="Vega", **changes):
    changes["breeding"] = {"size": 16} | changes.get("breeding", {})
    return blank_bot(name, changed(Recipe(), changes), {}, seed)


def skilled_bot(seed=0, **changes):
    """An untrained one, with one of its random networks for skills."""
    bot = small_bot(seed, refinement={"hidden": 0}, **changes)
    hand_over(bot)
    return bot


@cache
def _starter():
    return files.bots_in(files.decode((BUILT_IN_FOLDER / "starter.rumble").read_bytes()))[0]


def starter(seed=0):
    """With no tactics, so that a test sees only those that it brings about."""
    bot = clone_bot(_starter(), "Vega", seed)
    skills, tally, bot.skills = bot.skills, bot.best_entry().tally, None
    bot.set_skills(skills, tally)
    make_ready(bot)
    return bot


def tactics(*links):
    return with_links(NO_TACTICS, links)
