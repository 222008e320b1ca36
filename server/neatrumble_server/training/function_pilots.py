"""Python functions as pilots in headless arenas. Only the caller's own process ever runs one."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from neatrumble_server.arena.state import Arena
from neatrumble_server.bots.sensing import sense
from neatrumble_server.bots.simulation import BrainBuffers, advance
from neatrumble_server.packing import round_state
from neatrumble_shared.rules import HULL, TICKS_PER_DECISION, WEAPON_NAMES
from neatrumble_shared.scenarios import FIGHT, Scenario
from neatrumble_shared.views import (
    Asteroid,
    Hill,
    PilotFunction,
    Senses,
    Ship,
    Shot,
    View,
    controls_of,
    in_sight,
)
from neatrumble_shared.world import world_of

_CONTROLS = ("move_x", "move_y", "fire_x", "fire_y", "mine")


def views_in(arena: Arena, scenario: Scenario, seats: list[int]) -> dict[int, View]:
    """For those of the seats that are flying."""
    world, ships, state = arena.worlds[0], np.asarray(arena.ships), round_state(arena)
    if world.phase != FIGHT:
        return {}
    rows = zip(
        *(ships[name].tolist() for name in ("team", "x", "y", "vx", "vy")),
        np.arctan2(ships["hy"], ships["hx"]).tolist(),
        (ships["shield"] / ships["full_shield"]).tolist(),
        (ships["hull"] / HULL).tolist(),
        ships["score"].tolist(),
        strict=True,
    )
    alive, map = ships["alive"].tolist(), world_of(scenario.map, len(ships))
    flying = {
        seat: Ship(f"{'AB'[seat % 2]}{seat // 2 + 1}", "bot", *row)
        for seat, row in enumerate(rows)
        if alive[seat]
    }
    asteroids = [
        Asteroid(*row) for row in np.asarray(arena.asteroids)[list(Asteroid._fields)].tolist()
    ]
    shots = np.asarray(arena.shots)[: world.shots]
    headings = np.arctan2(shots["vy"], shots["vx"]).tolist()
    shot_rows = list(zip(shots[["x", "y", "weapon", "owner"]].tolist(), headings, strict=True))
    shared = (
        (float(world.powerup_x), float(world.powerup_y)) if world.powerup_weapon else None,
        (float(world.beacon_x), float(world.beacon_y)) if world.beacon else None,
        "fight",
        dict(enumerate(state.scores, start=1)) if scenario.goal != "kills" else {},
        Hill(*state.hill, state.holder) if state.hill else None,
        0,
    )
    return {
        seat: View(
            int(world.tick),
            flying[seat],
            in_sight(flying[seat], [ship for at, ship in flying.items() if at != seat], map),
            asteroids,
            [
                Shot(x, y, way, WEAPON_NAMES[kind], by == seat)
                for (x, y, kind, by), way in shot_rows
            ],
            *shared,
            Senses(partial(sense, arena, seat)),
        )
        for seat in seats
        if seat in flying
    }


def advance_with(
    functions: Mapping[int, PilotFunction],
    scenario: Scenario,
    arena: Arena,
    buffers: BrainBuffers,
    ticks: int,
) -> None:
    """As `advance`, with a function in each of some seats. They decide as often as bots do."""
    controls = np.asarray(arena.ships)[list(_CONTROLS)]
    while ticks > 0:
        if not (since := int(arena.worlds[0].tick) % TICKS_PER_DECISION):
            for seat, view in views_in(arena, scenario, list(functions)).items():
                controls[seat] = controls_of(functions[seat](view))
        advance(arena, buffers, step := min(TICKS_PER_DECISION - since, ticks))
        ticks -= step
