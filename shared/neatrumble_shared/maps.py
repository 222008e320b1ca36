"""A map: the world's size, its walls, where ships spawn and the hill. `map_files` reads them."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from neatrumble_shared.rules import BASE_ASTEROIDS, BASE_SHIPS, BASE_WORLD_SIZE, world_size

# A set of walls or of asteroids is the bits of one integer.
MAX_WALLS = MAX_ASTEROIDS = 64
MAX_SPAWNS = 16
MAX_SIZE = 4000.0
THICKNESS = 40.0

Size = Annotated[float, Meta(ge=600, le=MAX_SIZE)]
Coordinate = Annotated[float, Meta(ge=0, le=MAX_SIZE)]
Thickness = Annotated[float, Meta(ge=20, le=800)]
AsteroidCount = Annotated[int, Meta(ge=0, le=MAX_ASTEROIDS)]


class Wall(Struct, frozen=True, array_like=True):
    """All points within half its thickness of a segment. With no length, it is a round pillar."""

    x1: Coordinate
    y1: Coordinate
    x2: Coordinate
    y2: Coordinate
    thickness: Thickness = THICKNESS


class Zone(Struct, frozen=True):
    x: Coordinate
    y: Coordinate
    radius: Annotated[float, Meta(ge=20, le=MAX_SIZE)]


class Spawn(Zone, frozen=True):
    team: Annotated[int, Meta(ge=0, le=2)] = 0  # 0: for ships whose team has no zone of its own


class Map(Struct, frozen=True, cache_hash=True):
    """As laid out for up to sixteen ships. x runs to the right and y down, from 0 to `size`."""

    name: str
    description: str = ""
    size: Size = BASE_WORLD_SIZE
    asteroids: AsteroidCount = BASE_ASTEROIDS
    walls: Annotated[tuple[Wall, ...], Meta(max_length=MAX_WALLS)] = ()
    spawns: Annotated[tuple[Spawn, ...], Meta(max_length=MAX_SPAWNS)] = ()  # none: anywhere
    hill: Zone | None = None

    def fitted(self, ships: int) -> "Map":
        """Enlarged to keep the same room for each ship beyond sixteen."""
        if ships <= BASE_SHIPS:
            return self
        size = float(round(self.size * world_size(ships) / BASE_WORLD_SIZE))
        k = size / self.size
        return replace(
            self,
            size=size,
            asteroids=min(round(self.asteroids * ships / BASE_SHIPS), MAX_ASTEROIDS),
            walls=tuple(
                Wall(w.x1 * k, w.y1 * k, w.x2 * k, w.y2 * k, w.thickness * k) for w in self.walls
            ),
            spawns=tuple(Spawn(z.x * k, z.y * k, z.radius * k, z.team) for z in self.spawns),
            hill=self.hill and Zone(self.hill.x * k, self.hill.y * k, self.hill.radius * k),
        )


OPEN = Map(
    "open",
    "Empty space and drifting asteroids.",
    hill=Zone(BASE_WORLD_SIZE / 2, BASE_WORLD_SIZE / 2, 240.0),
)
