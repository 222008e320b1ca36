"""A whole arena as one vector, for methods that train on more than an agent senses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.api.stepping import Channel
from neatrumble_server.arena.state import Arena
from neatrumble_server.compiled import Record, Table
from neatrumble_shared.rules import (
    ASTEROID_RADII,
    HULL,
    MINE,
    PROTECTION,
    RESPAWN_DELAY,
    SHIELD,
    TICK_RATE,
    TOP_SPEED,
)

# Each field of the arena's records, and what counts as 1. None is the side of the world.
_Units = dict[str, float | None]
_MOTION: _Units = {"x": None, "y": None, "vx": TOP_SPEED, "vy": TOP_SPEED}
_SHIP: _Units = {
    **_MOTION,
    "hx": 1,
    "hy": 1,
    "alive": 1,
    "team": 2,
    "shield": SHIELD,
    "hull": HULL,
    "weapon": MINE,
    "protection": PROTECTION * TICK_RATE,
    "respawn_wait": RESPAWN_DELAY * TICK_RATE,
}
_WORLD: _Units = {
    "powerup_weapon": MINE,
    "powerup_x": None,
    "powerup_y": None,
    "beacon": 1,
    "beacon_x": None,
    "beacon_y": None,
    "hill_holder": 2,
    "wave": 5,
}


def _parts(arena: Arena) -> list[tuple[str, Table[Record], _Units]]:
    return [
        ("world", arena.worlds, _WORLD),
        ("team", arena.teams[1:3], {"score": 60}),
        ("seat", arena.ships, _SHIP),
        ("rock", arena.asteroids, {**_MOTION, "radius": max(ASTEROID_RADII)}),
    ]


def state_names(arena: Arena, agents: int, sensors: Sequence[str]) -> tuple[str, ...]:
    own = (
        f"{kind}.{field}" if kind == "world" else f"{kind}{index + (kind == 'team')}.{field}"
        for kind, rows, units in _parts(arena)
        for field in units
        for index in range(len(rows))
    )
    sensed = (f"agent_{seat}.{sensor}" for seat in range(agents) for sensor in sensors)
    return ("time", *own, *sensed)


def state_of(arena: Arena, channel: Channel, most_steps: int) -> NDArray[np.float32]:
    """Shots come and go by the hundred, so they are in it only as the agents sense them."""
    width = arena.worlds[0].width
    own = (
        rows[field] / (unit or width)
        for _, rows, units in _parts(arena)
        for field, unit in units.items()
    )
    parts = [[channel.agents[0].steps / most_steps], *own, channel.observations.ravel()]
    return np.concatenate(parts).clip(-3, 3).astype(np.float32)
