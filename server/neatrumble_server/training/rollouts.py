"""The unit of headless work: one fresh arena, flown for a while. Workers do nothing else."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, Future
from typing import Literal, NamedTuple

import numpy as np

from neatrumble_server.arena.rounds import leading_team
from neatrumble_server.arena.seating import new_arena, place_beacon, take_seat
from neatrumble_server.arena.state import BRAIN, OUTSIDE, TALLY_ROWS_PER_SEAT, Arena
from neatrumble_server.arena.terrain import nearest_spot
from neatrumble_server.bots.brain import Brain, Pilot, script_number
from neatrumble_server.bots.fitness import close_episode
from neatrumble_server.bots.match import NO_TEAMS, Loadout, Sides
from neatrumble_server.bots.simulation import (
    BrainBuffers,
    advance,
    install,
    install_tactics,
    new_brain_buffers,
)
from neatrumble_server.bots.tactics import NO_TACTICS
from neatrumble_server.bots.traces import NO_TRACES, Traces
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.training.function_pilots import advance_with
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import ENDLESS, Scenario
from neatrumble_shared.views import PilotFunction

# Short rollouts travel together, or the trip to a worker would cost more than the flying.
_SHIP_SECONDS_PER_TASK = 600


AnyPilot = Pilot | PilotFunction


class Rollout(NamedTuple):
    pilots: Sequence[AnyPilot]
    seconds: float
    seed: int
    crew: int | None = None  # so many first pilots are one side; by default, every other one is
    beacon: bool = False
    # "early": one from the start, as there mostly is in a game that has run a while.
    # "plenty": also another as soon as that is taken.
    powerups: Literal["usual", "early", "plenty"] = "usual"
    scenario: Scenario = ENDLESS
    sides: Sides = NO_TEAMS  # as `GameMode.sides` gives them

    @property
    def ship_seconds(self) -> float:
        return len(self.pilots) * self.seconds


class Outcome(NamedTuple):
    tallies: Floats  # by pilot
    lost: Ints  # by pilot: deaths at the hands of the other side, or by its own fault
    rounds: tuple[int, int] | None = None  # won by each side, if they are teams


def set_up(rollout: Rollout, traces: Traces = NO_TRACES) -> tuple[Arena, BrainBuffers]:
    seats = len(rollout.pilots)
    arena, buffers = (
        new_arena(seats, rollout.seed, rollout.scenario),
        new_brain_buffers(seats, traces),
    )
    brains: dict[object, list[tuple[int, Brain]]] = {}
    for seat, pilot in enumerate(rollout.pilots):
        side = seat % 2 if rollout.crew is None else int(seat >= rollout.crew)
        loadout = rollout.sides[side] | Loadout(side=side)
        if isinstance(pilot, Brain):
            take_seat(arena, BRAIN, **loadout)
            brains.setdefault((pilot.genomes, side), []).append((seat, pilot))
        else:
            take_seat(arena, script_number(pilot) if isinstance(pilot, str) else OUTSIDE, **loadout)
    for seated in brains.values():
        install(
            arena, buffers, [seat for seat, _ in seated], seated[0][1]._replace(tactics=NO_TACTICS)
        )
        for seat, brain in seated:
            install_tactics(arena, buffers, seat, brain)
    if rollout.beacon:
        drop_beacon(arena, np.random.default_rng(rollout.seed))
    if rollout.powerups != "usual":
        arena.worlds[0].powerup_wait = 0
    if rollout.powerups == "plenty":
        arena.worlds[0].powerup_delay = 0
    return arena, buffers


def drop_beacon(arena: Arena, rng: np.random.Generator) -> None:
    x, y = rng.uniform(0.15, 0.85, 2) * arena.worlds[0].width
    place_beacon(arena, nearest_spot(arena, x, y))


def go_on(rollout: Rollout, arena: Arena, buffers: BrainBuffers, ticks: int) -> None:
    if functions := {seat: pilot for seat, pilot in enumerate(rollout.pilots) if callable(pilot)}:
        advance_with(functions, rollout.scenario, arena, buffers, ticks)
    else:
        advance(arena, buffers, ticks)


def fly(rollout: Rollout) -> Outcome:
    arena, buffers = set_up(rollout)
    go_on(rollout, arena, buffers, round(rollout.seconds * TICK_RATE))
    tallies = arena.tallies[:-1:TALLY_ROWS_PER_SEAT].copy()
    for tally in tallies:
        close_episode(tally)
    return Outcome(tallies, arena.ships["lost"].copy(), _rounds_won(arena, rollout))


def _rounds_won(arena: Arena, rollout: Rollout) -> tuple[int, int] | None:
    """The round that is cut short counts, for the team that is ahead, only if it is the first."""
    if rollout.scenario.goal == "kills":
        return None
    won = arena.teams["rounds"].copy()
    if not won.any():
        won[leading_team(arena)] = 1
    a, b = (int(won[side["team"]]) for side in rollout.sides)
    return a, b


def _fly_all(rollouts: Iterable[Rollout]) -> list[Outcome]:
    return [fly(rollout) for rollout in rollouts]


class RolloutBatch:
    """Rollouts under way. Their outcomes come back in order, whichever worker ends first."""

    def __init__(self, executor: Executor, rollouts: Sequence[Rollout]) -> None:
        self.ship_seconds = sum(rollout.ship_seconds for rollout in rollouts)
        together = max(int(_SHIP_SECONDS_PER_TASK // rollouts[0].ship_seconds), 1)
        self._futures: list[Future[list[Outcome]]] = [
            executor.submit(_fly_all, rollouts[first : first + together])
            for first in range(0, len(rollouts), together)
        ]

    def outcomes(self) -> list[Outcome]:
        return [outcome for future in self._futures for outcome in future.result()]
