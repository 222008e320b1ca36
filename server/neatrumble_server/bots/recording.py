"""What a person sensed and did. It lives in memory alone, and is never stored."""

import numpy as np
from numpy.typing import NDArray

from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
from neatrumble_server.arena.state import Arena
from neatrumble_server.compiled import Bools
from neatrumble_shared.layouts import RICH_SENSORS, Module
from neatrumble_shared.rules import DECISION_SECONDS, TICKS_PER_DECISION
from neatrumble_shared.wire.limits import RECORDED_SECONDS

# People see the whole arena on the minimap, and steer by it when nobody is near.
MODULE = Module("pilot", ("move", "shoot", "mine"), (*RICH_SENSORS, "centre.x", "centre.y"))
# Sticks, and the x axis of the senses' frame, are complex numbers in the world's axes.
SAMPLE = np.dtype(
    [
        ("tick", "i8"),
        ("senses", "f2", len(MODULE.sensors)),
        ("ahead", "c8"),
        ("move", "c8"),
        ("fire", "c8"),
        ("mine", "?"),
    ]
)
Samples = NDArray[np.void]

SLOWEST_REACTION = 8  # decisions
_SEEN = MODULE.sensors.index("ship1.seen")
_REMEMBERED = round(RECORDED_SECONDS / DECISION_SECONDS)
# Whoever touches nothing for longer is typing or away, and is not showing how to stand still.
_IDLE_SAMPLES = round(3 / DECISION_SECONDS)


def answered(samples: Samples) -> Bools:
    """Which samples are followed, without a gap, by as many as a reaction can take."""
    ticks = samples["tick"]
    return np.asarray(
        np.roll(ticks, -SLOWEST_REACTION) - ticks == SLOWEST_REACTION * TICKS_PER_DECISION
    )


def encounters(samples: Samples) -> Bools:
    """Which samples show an enemy, and what was done about it."""
    return answered(samples) & (samples["senses"][:, _SEEN] > 0)


class Observer:
    """Reads any ship's senses and controls."""

    def __init__(self) -> None:
        self._sensing, self._senses = new_sensor_buffers(1), np.zeros(len(MODULE.sensors))
        bind_sensors(self._sensing, 0, MODULE.sensors, MODULE.frame, MODULE.radius)

    def observe(self, arena: Arena, seat: int, samples: Samples, row: int) -> None:
        ship, view = arena.ships[seat], self._sensing.views[0]
        read_sensors(arena, seat, self._sensing, 0, self._senses)
        samples[row] = (
            arena.worlds[0].tick,
            self._senses,
            complex(view.ahead_x, view.ahead_y),
            complex(ship.move_x, ship.move_y),
            complex(ship.fire_x, ship.fire_y),
            # A tap may fall between two samples, but the reload that follows it cannot.
            ship.mine or ship.mine_reload > 0,
        )


class Recording:
    """The last two minutes in which a ship was alive, and flown."""

    def __init__(self) -> None:
        self._observer, self._rows = Observer(), np.zeros(_REMEMBERED, SAMPLE)
        self._count, self._idle = 0, _IDLE_SAMPLES

    @property
    def seconds(self) -> float:
        return min(self._count, _REMEMBERED) * DECISION_SECONDS

    @property
    def in_sight(self) -> float:
        """The seconds from which a ghost could learn to fight."""
        return int(np.count_nonzero(encounters(self._rows))) * DECISION_SECONDS

    def sample(self, arena: Arena, seat: int) -> None:
        """Call it once in each decision's time."""
        ship = arena.ships[seat]
        if not ship.alive:
            return
        flown = ship.move_x or ship.move_y or ship.fire_x or ship.fire_y or ship.mine
        self._idle = 0 if flown else self._idle + 1
        if self._idle < _IDLE_SAMPLES:
            self._observer.observe(arena, seat, self._rows, self._count % _REMEMBERED)
            self._count += 1

    def packed(self) -> bytes:
        """The samples as an array of `SAMPLE`, oldest first."""
        rows, oldest = self._rows[: self._count], self._count % _REMEMBERED
        return rows[oldest:].tobytes() + rows[:oldest].tobytes()
