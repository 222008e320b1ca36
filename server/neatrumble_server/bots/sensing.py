"""Named sensors for a pilot that is outside the kernel, as the environments give them."""

from functools import lru_cache

import numpy as np

from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
from neatrumble_server.arena.state import Arena
from neatrumble_server.bots.observing import frame_named, goals_of, parse_columns, views_of
from neatrumble_shared.layouts import MAX_INPUTS
from neatrumble_shared.sensors import sensor_range
from neatrumble_shared.views import Observation


class _Reader:
    def __init__(self, names: tuple[str, ...], frame: str) -> None:
        columns = parse_columns(names, frame_named(frame))
        self._goals, views = goals_of(columns), views_of(columns, frame_named(frame))
        self._sensing, self._places = new_sensor_buffers(len(views)), [group for _, group in views]
        for row, (look, group) in enumerate(views):
            bind_sensors(self._sensing, row, [columns[place].sensor for place in group], *look)
        self._ranges = np.array([sensor_range(column.sensor) for column in columns]).T

    def read(self, arena: Arena, seat: int) -> Observation:
        values, readings = np.zeros(len(self._ranges[0])), np.zeros(MAX_INPUTS)
        if not arena.ships[seat].alive:
            return Observation(values.astype(np.float32), 1)
        arena.goals[seat] = self._goals
        for row, places in enumerate(self._places):
            read_sensors(arena, seat, self._sensing, row, readings)
            values[places] = readings[: len(places)]
        view = self._sensing.views[0]
        ahead = complex(view.ahead_x, view.ahead_y)
        return Observation(values.clip(*self._ranges).astype(np.float32), ahead)


_reader = lru_cache(maxsize=64)(_Reader)


def sense(arena: Arena, seat: int, names: tuple[str, ...], frame: str) -> Observation:
    return _reader(names, frame).read(arena, seat)
