"""What a ship notes at each decision: its nearest enemy, and how it is spending its time."""

import math

from neatrumble_server.arena.damage import allied
from neatrumble_server.arena.state import NOBODY, Arena
from neatrumble_server.arena.tally import ALIVE, APPROACH, BEACON, BEACONED, COMPANY, SECONDS, SPEED
from neatrumble_server.compiled import inner
from neatrumble_shared.rules import DT, SIGHT, TICKS_PER_DECISION, TOP_SPEED

_INTERVAL = TICKS_PER_DECISION * DT


@inner
def nearest_enemy(arena: Arena, seat: int) -> tuple[int, float]:
    """Return its seat and distance: NOBODY and a great distance if there is none."""
    ship = arena.ships[seat]
    nearest, least = NOBODY, 1e12
    for other_seat in range(arena.worlds[0].seats):
        other = arena.ships[other_seat]
        squared = (other.x - ship.x) ** 2 + (other.y - ship.y) ** 2
        hostile = other.alive & (other_seat != seat) & (not allied(ship, other))
        if hostile & (squared < least):
            nearest, least = other_seat, squared
    return nearest, math.sqrt(least)


@inner
def keep_time(arena: Arena, seat: int, enemy: int, distance: float) -> None:
    world, ship = arena.worlds[0], arena.ships[seat]
    arena.tallies[ship.tally_row, SECONDS] += _INTERVAL
    if not ship.alive:
        return
    arena.tallies[ship.tally_row, ALIVE] += _INTERVAL
    arena.tallies[ship.tally_row, SPEED] += (
        math.sqrt(ship.vx**2 + ship.vy**2) * _INTERVAL / TOP_SPEED
    )
    if distance < SIGHT:
        arena.tallies[ship.tally_row, APPROACH] += (1.0 - distance / SIGHT) * _INTERVAL
        if arena.ships[enemy].person:
            arena.tallies[ship.tally_row, COMPANY] += _INTERVAL
    if world.beacon:
        arena.tallies[ship.tally_row, BEACONED] += _INTERVAL
        away = math.sqrt((world.beacon_x - ship.x) ** 2 + (world.beacon_y - ship.y) ** 2)
        arena.tallies[ship.tally_row, BEACON] += max(1.0 - 2 * away / world.width, 0.0) * _INTERVAL
