"""Making an arena, and giving out its seats."""

from collections.abc import Iterable

import numpy as np

from neatrumble_server.arena.rounds import begin_round
from neatrumble_server.arena.spawning import populate
from neatrumble_server.arena.state import (
    EMPTY,
    GOALS,
    MAX_TEAMS,
    NOBODY,
    STRIP_WIDTH,
    TALLY_ROWS_PER_SEAT,
    Arena,
    Asteroid,
    allocate,
)
from neatrumble_server.arena.terrain import terrain
from neatrumble_server.compiled import lean_kernel, table
from neatrumble_shared.controls import Controls
from neatrumble_shared.dials import UNASKED
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Map
from neatrumble_shared.rules import LASER, MAX_SHIPS, SHIELD, TICK_RATE
from neatrumble_shared.scenarios import ENDLESS, Scenario


def new_arena(seats: int, seed: int, scenario: Scenario = ENDLESS, room: int = 0) -> Arena:
    """The world has room for so many ships, or else for one in each seat."""
    if not 1 <= seats <= MAX_SHIPS:
        raise UserError(f"an arena has 1 to {MAX_SHIPS} seats, not {seats}")
    arena = allocate(seats, seed % 2**63)
    arena.worlds[0].stop_at_round = -1
    arena = lay_out(arena, scenario.map, room or seats)
    set_rules(arena, scenario)
    return arena


def set_rules(arena: Arena, scenario: Scenario) -> None:
    """Begin a first round by these rules. In elimination, ships seated later wait for the next."""
    world = arena.worlds[0]
    world.goal, world.winning_score = GOALS.index(scenario.goal), scenario.winning_score
    world.limit_ticks, world.lives = round(scenario.round_seconds * TICK_RATE), scenario.lives
    world.countdown_ticks = round(scenario.countdown_seconds * TICK_RATE)
    world.standings_ticks = round(scenario.standings_seconds * TICK_RATE)
    world.round_number = arena.teams["rounds"][:] = 0
    begin_round(arena)


def lay_out(arena: Arena, map: Map, room: int) -> Arena:
    """Return the arena on another map, with the same seats. The living spawn afresh."""
    world, fitted = arena.worlds[0], map.fitted(room)
    arena = arena._replace(
        asteroids=table(Asteroid, fitted.asteroids),
        strips=np.zeros((7, max(len(arena.ships), int(fitted.size) // STRIP_WIDTH + 1)), np.int64),
        **terrain(map, room)._asdict(),
    )
    hill = fitted.hill
    world.hill_x, world.hill_y, world.hill_radius = (
        (hill.x, hill.y, hill.radius) if hill else (0.0, 0.0, 0.0)
    )
    world.width, world.shots, world.powerup_weapon = fitted.size, 0, 0
    arena.ships["alive"][:] = False
    populate(arena)
    return arena


def take_seat(
    arena: Arena,
    pilot: int,
    *,
    team: int = 0,
    side: int = 0,
    person: bool = False,
    shield: float = SHIELD,
    weapon: int = LASER,
    owner: int = NOBODY,
) -> int:
    """Give the first free seat to a pilot, whose ship spawns in the next tick."""
    if not 0 <= team <= MAX_TEAMS:
        raise UserError(f"a team is a number from 1 to {MAX_TEAMS}, or 0 for none")
    if not NOBODY <= owner < len(arena.ships):
        raise UserError(f"an owner is one of the {len(arena.ships)} seats, or {NOBODY} for none")
    seat = _take_seat(arena, pilot, team, side, person, float(shield), weapon)
    if seat == NOBODY:
        raise UserError(f"all {len(arena.ships)} seats of the arena are taken")
    arena.ships[seat].owner = owner
    return seat


@lean_kernel
def _take_seat(
    arena: Arena, pilot: int, team: int, side: int, person: bool, shield: float, weapon: int
) -> int:
    for seat in range(len(arena.ships)):
        ship = arena.ships[seat]
        if ship.pilot == EMPTY:
            ship.pilot, ship.team, ship.side, ship.person = pilot, team, side, person
            ship.full_shield, ship.first_weapon = shield, weapon
            ship.tally_row = seat * TALLY_ROWS_PER_SEAT
            world = arena.worlds[0]
            ship.beacon, ship.beacon_x, ship.beacon_y = world.beacon, world.beacon_x, world.beacon_y
            world.seats = max(world.seats, seat + 1)
            return seat
    return NOBODY


def leave_seat(arena: Arena, seat: int) -> None:
    arena.ships[seat], arena.goals[seat], arena.pushes[seat] = 0, UNASKED, 0.0
    arena.ships["owner"][arena.ships["owner"] == seat] = NOBODY
    arena.tallies[seat * TALLY_ROWS_PER_SEAT : (seat + 1) * TALLY_ROWS_PER_SEAT] = 0
    recall_shots(arena, seat)


def recall_shots(arena: Arena, seat: int) -> None:
    world = arena.worlds[0]
    shots = arena.shots[: world.shots]
    others = shots[shots["owner"] != seat]
    arena.shots[: len(others)] = others
    world.shots = len(others)


def set_controls(arena: Arena, seat: int, controls: Controls) -> None:
    """Hold an outside pilot's controls until the next call."""
    if not all(abs(axis) <= 1e6 for axis in controls):
        raise UserError("controls must be finite numbers")
    ship = arena.ships[seat]
    ship.move_x, ship.move_y, ship.fire_x, ship.fire_y, ship.mine = controls


def place_beacon(
    arena: Arena, spot: tuple[float, float] | None, seats: Iterable[int] | None = None
) -> None:
    """For some ships, or else for all that are seated or will be."""
    world = arena.worlds[0]
    x, y = (min(max(axis, 0.0), world.width) for axis in spot or (0.0, 0.0))
    if seats is None:
        world.beacon, world.beacon_x, world.beacon_y = spot is not None, x, y
    for seat in range(world.seats) if seats is None else seats:
        ship = arena.ships[seat]
        ship.beacon, ship.beacon_x, ship.beacon_y = spot is not None, x, y
