"""An empty arena in which a test places just the things that it is about."""

import numpy as np

from neatrumble_server.arena.seating import set_controls
from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
from neatrumble_server.arena.tally import COLUMNS
from neatrumble_server.bots.match import Match
from neatrumble_shared.controls import Controls
from neatrumble_shared.scenarios import Scenario


class Stage:
    def __init__(self, winning_score=0, powerups=False):
        self.match = Match(16, seed=1, watched=False)
        self.match.set_scenario(Scenario(winning_score))
        # The world holds on to no asteroid but those that a test asks for.
        self._asteroids = self.match.arena.asteroids
        self.match.arena = self.match.arena._replace(asteroids=self._asteroids[:0])
        if not powerups:
            self.world.powerup_wait = 10**9

    @property
    def arena(self):
        return self.match.arena

    @property
    def world(self):
        return self.arena.worlds[0]

    @property
    def shots(self):
        return self.arena.shots[: self.world.shots]

    def ship(self, x, y, pilot=None, **fields):
        """Place a living, unprotected ship that faces right, and return its seat."""
        seat = self.match.add_pilot(pilot) if pilot else self.match.add_person()
        self.match.recordings.clear()
        ship = self.arena.ships[seat]
        whole = {"alive": True, "hx": 1, "radius": 24, "mass": 32, "shield": 100, "hull": 25}
        for name, value in (whole | {"x": x, "y": y} | fields).items():
            ship[name] = value
        return seat

    def asteroid(self, x, y, radius, vx=0.0, vy=0.0):
        count = len(self.arena.asteroids) + 1
        self.match.arena = self.arena._replace(asteroids=self._asteroids[:count])
        self._asteroids[count - 1] = (x, y, vx, vy, radius, radius / 2, x, y, x, y)
        return self._asteroids[count - 1]

    def __getitem__(self, seat):
        return self.arena.ships[seat]

    def hold(self, seat, **controls):
        set_controls(self.arena, seat, Controls(**controls))

    def tap(self, seat, **controls):
        self.hold(seat, **controls)
        self.run(1)
        self.hold(seat)

    def run(self, ticks):
        self.match.step(ticks)

    def tally(self, seat):
        return dict(zip(COLUMNS, self.arena.tallies[self[seat].tally_row], strict=True))

    def sense(self, seat, *sensors, frame="ship", radius=500.0):
        sensing, values = new_sensor_buffers(1), np.zeros(len(sensors))
        bind_sensors(sensing, 0, sensors, frame, radius)
        read_sensors(self.arena, seat, sensing, 0, values)
        return values.tolist()
