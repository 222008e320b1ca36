"""The built-in saves, as earlier champions of the strongest: all three come of one recipe."""

from neatrumble_server.bots.handicap import full_rating
from neatrumble_server.bots.rated_champions import RatedChampion
from neatrumble_server.library.library import Library
from neatrumble_server.library.names import BUILT_IN, STARTER


def starter_champions(library: Library) -> list[RatedChampion]:
    bots = {name: library.load(name).bots[0] for name in BUILT_IN}
    payments = bots[STARTER].payments
    return [RatedChampion(bot.champion, full_rating(bot), payments) for bot in bots.values()]
