"""A clip: a few seconds of a fight, small enough to be shown several at once."""

from collections.abc import Sequence

import numpy as np

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.bots.simulation import advance
from neatrumble_server.training.duels import duel_rollouts
from neatrumble_server.training.environments import Environment
from neatrumble_server.training.rollouts import set_up
from neatrumble_shared.rules import MINE, TICK_RATE
from neatrumble_shared.wire import flights
from neatrumble_shared.wire.flights import SIGHT, TICKS_PER_FRAME
from neatrumble_shared.wire.results import Clip

_APPROACH_SECONDS, _SECONDS = 5, 7
_CLOSE_UP = 760.0  # pixels across


def film(
    own: Sequence[Pilot],
    rivals: Sequence[Pilot],
    seed: int,
    environment: Environment,
    *,
    close_up: bool = False,
) -> Clip:
    """A close-up follows the one of `own` that is alive the longest."""
    scenario, sides = environment
    rollout = duel_rollouts(own, rivals, 1, seed, scenario.endless(), sides)[0]
    arena, buffers = set_up(rollout)
    advance(arena, buffers, _APPROACH_SECONDS * TICK_RATE)
    frames = []
    for _ in range(_SECONDS * TICK_RATE // TICKS_PER_FRAME):
        advance(arena, buffers, TICKS_PER_FRAME)
        frames.append((arena.ships.copy(), arena.shots[: arena.worlds[0].shots].copy()))
    star = 2 * int(np.sum([ships["alive"][::2] for ships, _ in frames], axis=0).argmax())
    size = _CLOSE_UP if close_up else float(arena.worlds[0].width)
    packed = []
    for ships, shots in frames:
        seats = np.flatnonzero(ships["alive"])
        own_ships = seats == star if close_up else seats % 2 == 0
        own_shots = shots["owner"] == star if close_up else shots["owner"] % 2 == 0
        own_kind = np.where(shots["weapon"] == MINE, flights.OWN_MINE, flights.OWN_SHOT)
        kind = np.concatenate(
            [
                np.where(own_ships, flights.OWN_SHIP, flights.FOE),
                np.where(own_shots, own_kind, flights.FOES_SHOT),
            ]
        )
        x, y = (np.append(ships[axis][seats], shots[axis]) for axis in "xy")
        heading = np.append(np.arctan2(ships["hy"], ships["hx"])[seats], np.zeros(len(shots)))
        if close_up:
            x, y = x - ships[star].x + size / 2, y - ships[star].y + size / 2
        seen = (np.minimum(x, y) >= 0) & (np.maximum(x, y) <= size)
        packed.append(
            flights.pack(SIGHT, x=x[seen], y=y[seen], heading=heading[seen], kind=kind[seen])
        )
    return Clip(size, packed)
