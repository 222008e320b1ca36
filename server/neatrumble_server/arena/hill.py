"""The hill: who is on it, who holds it, and the way there.

On a map with walls, `Arena.hill_ways` is a grid over the world that has the cost of the best way
from each cell to the hill's middle.
"""

import math

from neatrumble_server.arena.state import HOLD_HILL, Arena, Ship, World
from neatrumble_server.compiled import Floats, inner, lean_kernel

_CELLS_AHEAD = 5  # a ship steers for a cell so far along its way, which rounds the corners


@inner
def has_hill(world: World) -> bool:
    return world.goal == HOLD_HILL and world.hill_radius > 0


@inner
def is_on_hill(world: World, ship: Ship) -> bool:
    """A protected ship cannot be driven off, so it does not count."""
    inside = (ship.x - world.hill_x) ** 2 + (ship.y - world.hill_y) ** 2 < world.hill_radius**2
    return has_hill(world) and inside and ship.alive and ship.protection == 0


@inner
def contest_hill(arena: Arena) -> None:
    """Of teams 1 and 2, the one with more ships on the hill holds it."""
    world, lead = arena.worlds[0], 0
    for seat in range(world.seats):
        ship = arena.ships[seat]
        if is_on_hill(world, ship):
            lead += int(ship.team == 1) - int(ship.team == 2)
    world.hill_holder = 0 if lead == 0 else 1 if lead > 0 else 2
    arena.teams[world.hill_holder].hill_ticks += 1


@inner
def way_to_hill(arena: Arena, ship: Ship) -> tuple[float, float]:
    """A unit vector, which on the hill shrinks toward its middle."""
    world, ways = arena.worlds[0], arena.hill_ways
    dx, dy = world.hill_x - ship.x, world.hill_y - ship.y
    length = min(math.sqrt(dx * dx + dy * dy) / world.hill_radius, 1.0)
    if len(ways):
        cell, last = world.width / len(ways), len(ways) - 1
        row, column = (
            min(max(int(ship.y / cell), 0), last),
            min(max(int(ship.x / cell), 0), last),
        )
        for _ in range(_CELLS_AHEAD):
            row, column = _downhill(ways, row, column)
        dx, dy = (column + 0.5) * cell - ship.x, (row + 0.5) * cell - ship.y
    scale = length / max(math.sqrt(dx * dx + dy * dy), 1e-9)
    return dx * scale, dy * scale


@inner
def _downhill(ways: Floats, row: int, column: int) -> tuple[int, int]:
    """The neighbouring cell toward which the cost falls most steeply."""
    best, steepest = (row, column), 0.0
    for y in range(max(row - 1, 0), min(row + 2, len(ways))):
        for x in range(max(column - 1, 0), min(column + 2, len(ways))):
            fall = (ways[row, column] - ways[y, x]) / _stride(y - row, x - column)
            if fall > steepest:
                best, steepest = (y, x), fall
    return best


@inner
def _stride(down: int, across: int) -> float:
    return math.sqrt(2) if down and across else 1.0


@lean_kernel
def spread_ways(ways: Floats, tolls: Floats) -> None:
    """Given the costs at the goal and infinity elsewhere, fill in the rest of a square grid."""
    size, changed, backward = len(ways), True, False
    while changed:
        changed, backward = False, not backward
        for index in range(size * size):
            row, column = divmod(size * size - 1 - index if backward else index, size)
            for y in range(max(row - 1, 0), min(row + 2, size)):
                for x in range(max(column - 1, 0), min(column + 2, size)):
                    cost = ways[y, x] + tolls[row, column] * _stride(y - row, x - column)
                    if cost < ways[row, column]:
                        ways[row, column], changed = cost, True
