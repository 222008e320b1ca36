"""One's own ship, flown at once from the controls and then reconciled with the server."""

import math
from collections import deque
from typing import NamedTuple

from neatrumble_shared.controls import Controls
from neatrumble_shared.flight import bounce, fly
from neatrumble_shared.geometry import ALL_WALLS, deflect
from neatrumble_shared.maps import OPEN
from neatrumble_shared.rules import SHIELDED_RADIUS, TICK_RATE
from neatrumble_shared.world import World

_SMOOTHING = 12.0  # a second: how fast a correction is worked off
_TELEPORT = 150.0  # a correction beyond this is a respawn, and is not smoothed


class Motion(NamedTuple):
    x: float
    y: float
    vx: float
    vy: float
    hx: float
    hy: float


class Predictor:
    def __init__(self) -> None:
        self.motion: Motion | None = None  # after the last controls sent; None while dead
        self.correction = 0.0  # how far the last snapshot moved the prediction
        self._unconfirmed: deque[tuple[int, Controls]] = deque(maxlen=TICK_RATE)
        self._error = (0.0, 0.0)
        self._radius, self._world = 0.0, World(OPEN)

    @property
    def lead(self) -> int:
        """How many ticks the prediction is ahead of the newest snapshot."""
        return len(self._unconfirmed)

    def step(self, sequence: int, controls: Controls) -> None:
        """Fly one tick under the controls that were just sent."""
        self._unconfirmed.append((sequence, controls))
        if self.motion:
            self.motion = self._next(self.motion, controls)

    def confirm(self, truth: Motion | None, applied: int, radius: float, world: World) -> None:
        """Start again from the server's ship, which has had the controls up to `applied`."""
        self._radius, self._world = radius, world
        while self._unconfirmed and self._unconfirmed[0][0] <= applied:
            self._unconfirmed.popleft()
        if truth:
            for _, controls in self._unconfirmed:
                truth = self._next(truth, controls)
        before, self.motion = self.motion, truth
        self.correction = math.dist(before[:2], truth[:2]) if before and truth else 0.0
        if before and truth and self.correction < _TELEPORT:
            self._error = (self._error[0] + before.x - truth.x, self._error[1] + before.y - truth.y)
        else:
            self._error = (0.0, 0.0)

    def shown(self, controls: Controls, share: float, seconds: float) -> Motion | None:
        """Where to draw the ship, a share of the way into the coming tick."""
        keep = math.exp(-_SMOOTHING * seconds)
        self._error = (self._error[0] * keep, self._error[1] * keep)
        if self.motion is None:
            return None
        steps = zip(self.motion, self._next(self.motion, controls), strict=True)
        x, y, *rest = (now + (then - now) * share for now, then in steps)
        return Motion(x + self._error[0], y + self._error[1], *rest)

    def _next(self, motion: Motion, controls: Controls) -> Motion:
        x, y, vx, vy, hx, hy = fly(*motion, controls.move_x, controls.move_y)
        size, walls = self._world.size, self._world.walls
        x, vx = bounce(x, vx, self._radius, size)
        y, vy = bounce(y, vy, self._radius, size)
        if walls:
            start, moved = (motion.x, motion.y), (x, y, vx, vy)
            x, y, vx, vy = deflect(walls, ALL_WALLS, size, SHIELDED_RADIUS, start, moved)
        return Motion(x, y, vx, vy, hx, hy)
