"""Match me: each bot flies at the strength that gives the nearest person a kill for a death."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import exp

import numpy as np

from neatrumble_server.arena.state import Event
from neatrumble_server.bots.handicap import NO_HANDICAP, full_rating, handicap_for
from neatrumble_server.bots.match import Match
from neatrumble_server.compiled import Table
from neatrumble_shared.events import KILLED

REVIEW_TICKS = 30  # between two calls of `match_bot` for one bot

_FIRST_RATING, _LEAST_RATING = 0.2, 0.002
# Steps in the rating's logarithm. They shrink at each change of direction, but never to nothing.
_FIRST_STEP, _LEAST_STEP, _SHRINKING = 1.2, 0.4, 0.8
# So far above the best bot, a good player's odd death holds nobody back.
_HEADROOM = 2.0
_KILLS_IN_WAVES = 4  # for a death: there a few lives must last through many bots


@dataclass
class Skill:
    """The rating of the bots that suit one person, found by a staircase, as in a hearing test."""

    rating: float = _FIRST_RATING
    step: float = _FIRST_STEP
    last: float = 0.0  # the last move, in steps

    def move(self, steps: float, strongest: float) -> None:
        if steps * self.last < 0:
            self.step = max(self.step * _SHRINKING, _LEAST_STEP)
        self.last = steps
        ceiling = max(strongest * _HEADROOM, _FIRST_RATING)
        self.rating = min(max(self.rating * exp(steps * self.step), _LEAST_RATING), ceiling)


def note_kills(
    match: Match, events: Table[Event], people: Mapping[int, Skill], matched: Collection[int]
) -> None:
    """`people` and `matched` go by seat. All fights count: the bots make up for other ships."""
    worth = 1 / _KILLS_IN_WAVES if match.scenario.goal == "waves" else 1.0
    for event in events[events["kind"] == KILLED]:
        # In this order, so that being one's own killer is a death.
        for seat, steps in {int(event["other"]): worth, int(event["seat"]): -1.0}.items():
            if seat in people:
                ratings = [full_rating(match.runners[bot].bot) for bot in matched]
                people[seat].move(steps, max(ratings, default=0.0))


def match_bot(match: Match, seat: int, people: Mapping[int, Skill]) -> None:
    """Suit the nearest enemy among the people, or else the nearest. With none, do its best."""
    ships, runner = match.arena.ships, match.runners[seat]
    if not people:
        match.hold_back(seat, NO_HANDICAP)
        return
    ship, seats = ships[seat], list(people)
    others = ships[np.array(seats)]
    squared = (others["x"] - ship.x) ** 2 + (others["y"] - ship.y) ** 2
    allied = (others["team"] == ship.team) & (ship.team != 0)
    unmet = allied | ~others["alive"] | others["newcomer"]
    _, _, nearest = min(zip(unmet.tolist(), squared.tolist(), seats, strict=True))
    wanted = people[nearest].rating
    match.hold_back(seat, handicap_for(runner.bot, wanted))
