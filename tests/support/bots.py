"""Small bots that tests can make in no time."""

from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import Recipe, vary


def small_bot(seed=0, name="Vega", **changes):
    changes["breeding"] = {"size": 16} | changes.get("breeding", {})
    return blank_bot(name, vary(Recipe(), changes), {}, seed)
