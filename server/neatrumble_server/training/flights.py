"""The unit of headless work: one fresh arena, flown for a while. Workers do nothing else."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, Future
from typing import Literal, NamedTuple

import numpy as np

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.arena.state import LEDGERS_PER_SEAT
from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.fitness import close_episode
from neatrumble_server.bots.match import Match, Outfit
from neatrumble_server.compiled import Floats, Ints
from neatrumble_shared.rules import TICK_RATE

# Short flights travel together, or the trip to a worker would cost more than the flying.
_SHIP_SECONDS_PER_TASK = 900


class Flight(NamedTuple):
    pilots: Sequence[Pilot]
    seconds: float
    seed: int
    outfits: Sequence[Outfit] = ()  # by pilot
    beacon: bool = False
    # "early": one from the start, as there mostly is in a game that has run a while.
    # "plenty": also another as soon as that is taken.
    powerups: Literal["usual", "early", "plenty"] = "usual"

    @property
    def ship_seconds(self) -> float:
        return len(self.pilots) * self.seconds


class Outcome(NamedTuple):
    tallies: Floats  # by pilot
    lost: Ints  # by pilot: deaths at the hands of the other side, or by its own fault


def fly(flight: Flight) -> Outcome:
    match = Match(len(flight.pilots), flight.seed, watched=False)
    arena = match.arena
    for seat, pilot in enumerate(flight.pilots):
        match.add_pilot(pilot, **(flight.outfits[seat] if flight.outfits else {}))
    if flight.beacon:
        x, y = np.random.default_rng(flight.seed).uniform(0.15, 0.85, 2) * arena.worlds[0].width
        place_beacon(arena, (x, y))
    if flight.powerups != "usual":
        arena.worlds[0].powerup_wait = 0
    if flight.powerups == "plenty":
        arena.worlds[0].powerup_delay = 0
    match.step(round(flight.seconds * TICK_RATE))
    tallies = arena.tallies[:-1:LEDGERS_PER_SEAT].copy()
    for tally in tallies:
        close_episode(tally)
    return Outcome(tallies, arena.ships["lost"].copy())


def _fly_all(flights: Iterable[Flight]) -> list[Outcome]:
    return [fly(flight) for flight in flights]


class Sortie:
    """Flights under way. Their outcomes come back in order, whichever worker ends first."""

    def __init__(self, executor: Executor, flights: Sequence[Flight]) -> None:
        self.ship_seconds = sum(flight.ship_seconds for flight in flights)
        together = max(int(_SHIP_SECONDS_PER_TASK // flights[0].ship_seconds), 1)
        self._futures: list[Future[list[Outcome]]] = [
            executor.submit(_fly_all, flights[first : first + together])
            for first in range(0, len(flights), together)
        ]

    def outcomes(self) -> list[Outcome]:
        return [outcome for future in self._futures for outcome in future.result()]
