"""Challenges and the evening's table, as messages. Nothing in them is private."""

from itertools import islice

from neatrumble_server.host.game.challenge import Challenge
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.evening import describe_result
from neatrumble_server.host.records import ChallengeRecord
from neatrumble_shared.wire.limits import COLOURS
from neatrumble_shared.wire.messages import ChallengeNews, Roster, Ship
from neatrumble_shared.wire.results import ChallengeBoard, ChallengeStatus

_LISTED = slice(30)  # of the results, and of the challenges that wait, in the news
_ROWS = slice(100)  # of the table, in which every save that was ever challenged has one
_ALL = slice(None)


def challenge_status(record: ChallengeRecord) -> ChallengeStatus:
    names, (first, second) = (record.challenger.name, record.rival.name), record.wins
    if not record.number:
        return ChallengeStatus(*names, list(record.rounds))
    winner = None if first == second else names[second > first]
    return ChallengeStatus(*names, record.rounds, describe_result(record), winner, record.time)


def board(challenges: Challenges, listed: slice = _ALL, rows: slice = _ALL) -> ChallengeBoard:
    playing, evening = challenges.playing, challenges.evening
    waiting = [
        ChallengeStatus(challenger.entrant.name, rival.entrant.name)
        for challenger, rival, *_ in islice(challenges.waiting, listed.start, listed.stop)
    ]
    return ChallengeBoard(
        offers=[ChallengeStatus(o.challenger.name, o.rival.name) for o in challenges.offers],
        playing=challenge_status(playing.record) if playing else None,
        waiting=waiting,
        to_come=len(challenges.waiting),
        results=[challenge_status(r) for r in evening.results[::-1][listed]],
        table=evening.table()[rows],
    )


def challenge_news(challenges: Challenges, watching: bool) -> ChallengeNews:
    stage = _roster(challenges.playing) if challenges.playing and watching else None
    return ChallengeNews(board(challenges, _LISTED, _ROWS), challenges.serial, stage)


def _roster(challenge: Challenge) -> Roster:
    match, colours = challenge.match, _colours(challenge)
    entrants = [challenge.sides[side].entrant for side in challenge.teams]
    ships = []
    for seat, name in challenge.names.items():
        team = int(match.arena.ships[seat].team)
        colour, squad = colours[challenge.teams[team - 1]], entrants[team - 1].name
        ships.append(Ship(seat, name, "bot", colour, team, squad=squad))
    return Roster(
        *(ships, [], "teams", match.scenario.winning_score, False, 0.0, None),
        teams=tuple(entrant.name for entrant in entrants),
        team_colours=tuple(colours[side] for side in challenge.teams),
        map=match.scenario.map,
        room=match.room,
    )


def _colours(challenge: Challenge) -> tuple[int, int]:
    first, second = (side.colour for side in challenge.sides)
    first = first or 0
    return first, (first + 1) % COLOURS if second is None or second == first else second
