"""A ground's flights, played a moment late so that there are two frames to move between."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from neatrumble_shared.rules import DT, LASER, TICK_RATE, WEAPONS
from neatrumble_shared.wire import flights as wire
from neatrumble_shared.wire.messages import Flights
from neatrumble_shared.wire.snapshot import Rows, widened

_DELAY_TICKS = 2.5 * wire.TICKS_PER_FRAME
_CATCH_UP_TICKS = 30.0  # so far behind, the clock runs at twice its pace
_KEPT_FRAMES = 16


class Moment(NamedTuple):
    tick: float
    learners: Rows
    things: Rows


class FlightPlayback:
    def __init__(self) -> None:
        self._frames: deque[Moment] = deque(maxlen=_KEPT_FRAMES)
        self._tick = 0.0

    def add(self, message: Flights) -> None:
        if self._frames and message.tick < self._frames[-1].tick:
            self._frames.clear()  # another learner has begun
        elif self._frames and message.tick == self._frames[-1].tick:
            self._frames.pop()  # a member was replaced in a pause
        if not self._frames:
            self._tick = message.tick
        learners = widened(message.learners, wire.LEARNER)
        self._frames.append(Moment(message.tick, learners, widened(message.things, wire.THING)))

    def clear(self) -> None:
        self._frames.clear()

    def advance(self, seconds: float) -> Moment | None:
        frames = self._frames
        if not frames:
            return None
        behind = frames[-1].tick - _DELAY_TICKS - self._tick
        self._tick += seconds * TICK_RATE * max(1 + behind / _CATCH_UP_TICKS, 0.5)
        self._tick = min(max(self._tick, frames[0].tick), frames[-1].tick)
        while len(frames) > 1 and frames[1].tick <= self._tick:
            frames.popleft()
        return frames[0] if len(frames) == 1 else _between(frames[0], frames[1], self._tick)


def _between(before: Moment, after: Moment, tick: float) -> Moment:
    share = (tick - before.tick) / (after.tick - before.tick)
    learners, later, things = before.learners.copy(), after.learners, before.things.copy()
    if len(later) == len(learners):
        same_flight = (later["member"] == learners["member"]) & (later["age"] >= learners["age"])
        for axis in ("x", "y"):
            learners[axis] += (later[axis] - learners[axis]) * share * same_flight
        turn = (later["heading"] - learners["heading"] + math.pi) % math.tau - math.pi
        learners["heading"] += turn * share * same_flight
    flown = (
        np.isin(things["kind"], (wire.FOES_SHOT, wire.OWN_SHOT))
        * WEAPONS[LASER].speed
        * DT
        * (tick - before.tick)
    )
    things["x"] += np.cos(things["heading"]) * flown
    things["y"] += np.sin(things["heading"]) * flown
    return Moment(tick, learners, things)
