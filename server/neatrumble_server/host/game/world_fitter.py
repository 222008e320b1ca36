"""The world follows the number of ships, unless the host has fixed it with `seats`."""

from dataclasses import dataclass

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.game import Game

# It grows at once, but is slow to shrink, so that one who comes and goes does not keep it moving.
SHRINK_SECONDS = 60.0


@dataclass
class WorldFitter:
    _game: Game
    _clock: Clock
    _last_full: float = 0.0

    def fit(self) -> None:
        game, now = self._game, self._clock.monotonic()
        room = game.wanted_room()
        if room >= game.match.room or game.reserved is not None:
            self._last_full = now
        if room > game.match.room or now - self._last_full >= SHRINK_SECONDS:
            self._last_full = now
            game.match.resize(room)
            if game.setup.beacon:
                world = game.match.arena.worlds[0]
                game.setup.beacon = float(world.beacon_x), float(world.beacon_y)
            for squad in (squad for squad in game.squads if squad.record.beacon):
                ship = game.match.arena.ships[squad.seats[0]]
                squad.record.beacon = float(ship.beacon_x), float(ship.beacon_y)
