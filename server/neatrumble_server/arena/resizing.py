"""Making the world larger or smaller in the middle of a fight."""

from neatrumble_server.arena.seating import lay_out
from neatrumble_server.arena.spawning import populate
from neatrumble_server.arena.state import Arena
from neatrumble_server.arena.terrain import nearest_spot
from neatrumble_shared.geometry import capsules, clearance
from neatrumble_shared.maps import Map
from neatrumble_shared.rules import SHIELDED_RADIUS

_BEACON = ("beacon_x", "beacon_y")


def resize(arena: Arena, map: Map, room: int) -> Arena:
    """Ships and beacons keep their places on the map. Asteroids are scattered afresh."""
    world, ships = arena.worlds[0], arena.ships
    alive, width = ships["alive"].copy(), world.width
    arena = lay_out(arena, map, room)
    ships["alive"][:] = alive
    for rows, names in ((ships, ("x", "y")), (ships, _BEACON), (arena.worlds, _BEACON)):
        for name in names:
            rows[name][:] *= world.width / width
    if world.width < width:
        walls = capsules(map.fitted(room).walls)
        for ship in ships:
            if ship.alive and any(clearance(w, ship.x, ship.y)[0] < SHIELDED_RADIUS for w in walls):
                ship.x, ship.y = nearest_spot(arena, ship.x, ship.y)
    arena.asteroids[:] = 0
    populate(arena)  # again, now that there are ships to keep clear of
    return arena
