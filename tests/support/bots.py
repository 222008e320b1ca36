"""Small bots that tests can make in no time."""

from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import Recipe


def small_bot(seed=0, name="Vega", **changes):
    changes["breeding"] = {"size": 16} | changes.get("breeding", {})
    return blank_bot(name, changed(Recipe(), changes), {}, seed)
