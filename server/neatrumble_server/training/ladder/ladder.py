"""The ladder: every named save is rated by duels, on a scale that the scripted pilots pin down."""

import logging
from itertools import count

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.library import ratings
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.library import Library
from neatrumble_server.library.records import Rating, SaveInfo
from neatrumble_server.training.duels import duel
from neatrumble_server.training.ladder.points import NEWCOMER_SIGMA, Game, Points, games_of, rate
from neatrumble_shared.errors import UserError

# Ace is 1000 by definition, and the others are placed by the duels of every pair. Measure them
# again with benchmarks/ladder.py when the rules change.
ANCHORS = {
    "veteran": Points(1283.0, 7.0),
    "ace": Points(1000.0, 1.0),
    "orbiter": Points(924.0, 4.0),
    "turret": Points(907.0, 6.0),
    "hunter": Points(776.0, 5.0),
    "miner": Points(470.0, 7.0),
}
ROUNDS = 4
MINUTES = 9  # of each duel
DUELS = ROUNDS * (len(ANCHORS) + 1)

_log = logging.getLogger(__name__)


def rounds_left(library: Library) -> int:
    waiting = ratings.unsettled(library.database, DUELS)
    return sum(ROUNDS - _rounds(info.rating) for info in waiting)


def climb(library: Library, minutes: float = MINUTES) -> bool:
    """Play a round for the save that has had the fewest. False if every save has had them all."""
    for info in ratings.unsettled(library.database, DUELS):
        if pilots := _champions(library, info):
            ratings.record(library.database, info.ref, _play_round(library, info, pilots, minutes))
            return True
    return False


def _rounds(rating: Rating | None) -> int:
    return rating.duels * ROUNDS // DUELS if rating else 0


def _champions(library: Library, info: SaveInfo) -> list[Pilot]:
    """Empty for a save that is damaged or was deleted just now: the others still get their turn."""
    try:
        return [bot.champion for bot in library.load(info.ref).bots]
    except Unavailable:
        raise
    except UserError as fault:
        _log.debug("Left off the ladder: %s", fault)
        return []


def _play_round(library: Library, info: SaveInfo, pilots: list[Pilot], minutes: float) -> Rating:
    """Duel each anchor, then a save of about the same rating, or ace again if there is none.

    A bot can be good against one pilot and poor against another, so even a first rating rests on
    all of them. Only this save's points move: no run of new saves can drag the scale about.
    """
    before = info.rating or Rating(ANCHORS["ace"].mu, NEWCOMER_SIGMA, 0)
    points = {info.ref: Points(before.mu, before.sigma), **ANCHORS}
    seeds = count(int(info.digest[:12], 16) + before.duels)
    games: list[Game] = []

    def meet(name: str, rivals: list[Pilot]) -> None:
        games.extend(games_of(info.ref, name, duel(pilots, rivals, minutes, next(seeds)), ANCHORS))

    def standing() -> Points:
        return rate(points, games, fixed=points.keys() - {info.ref})[info.ref]

    for anchor in ANCHORS:
        meet(anchor, [anchor])
    peers = ratings.nearest(library.database, standing().mu, info.digest, ROUNDS)
    peer = peers[_rounds(before) % len(peers)] if peers else None
    if peer and peer.rating and (rivals := _champions(library, peer)):
        points[peer.ref] = Points(peer.rating.mu, peer.rating.sigma)
        meet(peer.ref, rivals)
    else:
        meet("ace", ["ace"])
    return Rating(*standing(), before.duels + DUELS // ROUNDS)
