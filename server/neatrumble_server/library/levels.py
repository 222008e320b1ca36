"""The built-in saves, as earlier skills of the strongest: all three come of one recipe."""

from neatrumble_server.bots.hall_of_fame import Rated
from neatrumble_server.bots.handicap import full_rating
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import BUILT_IN


def starter_champions(library: Library) -> list[Rated]:
    bots = (library.load(name).bots[0] for name in BUILT_IN)
    return [Rated(bot.skills.brain, full_rating(bot)) for bot in bots if bot.skills]
