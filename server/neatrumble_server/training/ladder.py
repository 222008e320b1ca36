"""The ladder: every named save is rated by duels, on a scale that the scripted pilots pin down."""

import logging

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.library import ratings
from neatrumble_server.library.database import Unavailable
from neatrumble_server.library.library import Library
from neatrumble_server.library.records import Rating, SaveInfo
from neatrumble_server.training.duels import duel
from neatrumble_server.training.ladder_points import NEWCOMER_SIGMA, Points, games_of, rate
from neatrumble_shared.errors import UserError

# Ace is 1000 by definition, and the others are placed by their duels with it. Measure them again
# with benchmarks/ladder.py when the rules change.
ANCHORS = {"ace": Points(1000.0, 1.0), "turret": Points(767.0, 7.0), "hunter": Points(703.0, 4.0)}
MINUTES = 30
# None stands for a save of about the same rating, or for ace while there is no other.
_OPPONENTS = ("ace", "hunter", "turret", "ace", None, None)
DUELS = len(_OPPONENTS)

_log = logging.getLogger(__name__)


def champions(library: Library, ref: str) -> list[Pilot]:
    return [bot.champion for bot in library.load(ref).bots]


def duels_left(library: Library) -> int:
    waiting = ratings.unsettled(library.database, DUELS)
    return sum(DUELS - (info.rating.duels if info.rating else 0) for info in waiting)


def climb(library: Library, minutes: float = MINUTES) -> bool:
    """Fight one duel for the save that has had the fewest. False if every save has had them all."""
    for info in ratings.unsettled(library.database, DUELS):
        try:
            pilots = champions(library, info.ref)
        except Unavailable:
            raise
        except UserError as fault:  # damaged, or deleted just now: the others still get their turn
            _log.debug("Not rated: %s", fault)
            continue
        ratings.record(library.database, info.ref, _fight(library, info, pilots, minutes))
        return True
    return False


def climb_at(url: str | None) -> bool:
    """`climb`, as a task for a worker process."""
    with Library(url) as library:
        return climb(library)


def _fight(library: Library, info: SaveInfo, pilots: list[Pilot], minutes: float) -> Rating:
    """Only this save's rating moves, so no run of new saves can drag the scale from its anchors."""
    before = info.rating or Rating(ANCHORS["ace"].mu, NEWCOMER_SIGMA, 0)
    name, rivals, points = _opponent(library, info, before)
    result = duel(pilots, rivals, minutes, int(info.digest[:12], 16) + before.duels)
    players = {info.ref: Points(before.mu, before.sigma), name: points}
    after = rate(players, games_of(info.ref, name, result, ANCHORS), fixed=[name])[info.ref]
    return Rating(after.mu, after.sigma, before.duels + 1)


def _opponent(library: Library, info: SaveInfo, rating: Rating) -> tuple[str, list[Pilot], Points]:
    anchor = _OPPONENTS[rating.duels]
    if anchor is None:
        met = _OPPONENTS[: rating.duels].count(None)
        for rival in ratings.nearest(library.database, rating.mu, info.digest, DUELS)[met:]:
            assert rival.rating is not None
            points = Points(rival.rating.mu, rival.rating.sigma)
            try:
                return rival.ref, champions(library, rival.ref), points
            except Unavailable:
                raise
            except UserError as fault:
                _log.debug("No opponent: %s", fault)
    anchor = anchor or "ace"
    return anchor, [anchor], ANCHORS[anchor]
