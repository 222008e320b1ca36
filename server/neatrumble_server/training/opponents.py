"""Whom a bot practises against: a league, or a fixed line-up."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, Pilot
from neatrumble_server.bots.recipes import PAST_SELF
from neatrumble_shared.rules import SCRIPTED_PILOTS

# An opponent that is always beaten is still met now and then, so that it is not forgotten.
_LEAST_WEIGHT = 0.02
_HARDEST = 0.55  # a greater share counts as this, or the hardest opponent would crowd out the rest
# However many there are of a kind, together they weigh as much as so many scripted pilots.

_PAST_WEIGHT, _PEER_WEIGHT, _GHOST_WEIGHT = 1.0, 0.5, 12.0
_RECORD_LOSSES = 60  # an opponent's record fades over about so many lost ships


class Side(NamedTuple):
    """The opponents in one arena."""

    name: str
    pilots: Sequence[Pilot]


class OpponentPool(Protocol):
    def sides(self) -> Sequence[Side]:
        """All of them, for a title match."""

    def draw(self, rng: np.random.Generator) -> Side: ...

    def report(self, side: Side, lost: int, beaten: int) -> None:
        """Hear how many ships the bot lost to a side, and how many the side lost."""


class League:
    """Each opponent is drawn by the square of the bot's share of the losses against it."""

    def __init__(self, bot: Bot, peers: Sequence[Brain] = (), ghosts: Sequence[Brain] = ()) -> None:
        past = [Brain(bot.recipe.layout, genomes) for genomes in bot.past_champions]
        kinds: list[tuple[dict[str, Pilot], float]] = [
            ({name: name for name in SCRIPTED_PILOTS}, len(SCRIPTED_PILOTS)),
            ({brain.genomes[0].digest[:12]: brain for brain in past}, _PAST_WEIGHT),
            ({f"peer{index}": brain for index, brain in enumerate(peers)}, _PEER_WEIGHT),
            ({f"ghost{index}": brain for index, brain in enumerate(ghosts)}, _GHOST_WEIGHT),
        ]
        seats = bot.recipe.schooling.learners
        self._sides = [Side(n, [pilot] * seats) for kind, _ in kinds for n, pilot in kind.items()]
        self._weights = np.array([weight / len(kind) for kind, weight in kinds for _ in kind])
        self._shares = bot.loss_shares = {
            side.name: bot.loss_shares.get(side.name, 0.5) for side in self._sides
        }

    def sides(self) -> Sequence[Side]:
        return self._sides

    def draw(self, rng: np.random.Generator) -> Side:
        shares = np.array([self._shares[side.name] for side in self._sides])
        odds = self._weights * (np.minimum(shares, _HARDEST) ** 2 + _LEAST_WEIGHT)
        return self._sides[rng.choice(len(odds), p=odds / odds.sum())]

    def report(self, side: Side, lost: int, beaten: int) -> None:
        before = self._shares[side.name] * _RECORD_LOSSES
        self._shares[side.name] = (before + lost) / (_RECORD_LOSSES + lost + beaten)


class LineUp:
    """The given opponents, who take the seats in turn. Ghosts take every other arena."""

    def __init__(
        self, bot: Bot, opponents: Sequence[Pilot], seats: int, ghosts: Sequence[Brain] = ()
    ) -> None:
        past: list[Pilot] = [Brain(bot.recipe.layout, genomes) for genomes in bot.past_champions]
        past = past or ["hunter"]
        self._sides = []
        for turn in range(max(len(opponents), len(past), len(ghosts))):
            seated = [opponents[(turn * seats + seat) % len(opponents)] for seat in range(seats)]
            pilots = [past[turn % len(past)] if pilot == PAST_SELF else pilot for pilot in seated]
            self._sides.append(Side("line-up", pilots))
            if ghosts:
                self._sides.append(Side("ghosts", [ghosts[turn % len(ghosts)]] * seats))

    def sides(self) -> Sequence[Side]:
        return self._sides

    def draw(self, rng: np.random.Generator) -> Side:
        return self._sides[rng.integers(len(self._sides))]

    def report(self, side: Side, lost: int, beaten: int) -> None:
        pass
