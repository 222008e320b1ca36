"""Sends one set of controls for each tick, and shows the ship as they will leave it."""

import math

from neatrumble_client.net.connection import Connection
from neatrumble_client.state.prediction import Motion, Predictor
from neatrumble_client.state.timeline import ShipView
from neatrumble_shared.controls import Controls
from neatrumble_shared.rules import DT, FIRE_THRESHOLD, WEAPONS
from neatrumble_shared.scenarios import FIGHT
from neatrumble_shared.wire.snapshot import Snapshot
from neatrumble_shared.world import World


class InputSender:
    def __init__(self, link: Connection) -> None:
        self.predictor = Predictor()
        self.controls = Controls()
        self.has_flown = False
        self._link = link
        self._owed = 0.0  # ticks, below 1 between frames
        self._reload = 0.0

    @property
    def lead(self) -> float:
        """How many ticks the ship that is shown is ahead of the newest snapshot."""
        return self.predictor.lead + self._owed

    def confirm(self, snapshot: Snapshot, world: World) -> None:
        if own := snapshot.own:
            flying = own.alive and snapshot.speed == 1 and snapshot.state.phase == FIGHT
            truth = Motion(*own.motion) if flying else None
            self.predictor.confirm(truth, own.ack, own.radius, world)
        else:
            self.predictor = Predictor()

    def fly(self, controls: Controls, seconds: float) -> bool:
        """Send the ticks that are due. Return whether there were any."""
        self.controls = controls
        self.has_flown |= any(controls)
        self._reload -= seconds
        ticks, self._owed = divmod(self._owed + seconds / DT, 1)
        for _ in range(int(ticks)):
            self.predictor.step(self._link.send_controls(controls), controls)
        return ticks > 0

    def fires(self, weapon: int) -> bool:
        """Whether a volley leaves now: its flash and sound need not wait for the server."""
        pulled = math.hypot(self.controls.fire_x, self.controls.fire_y) > FIRE_THRESHOLD
        if not pulled or self._reload > 0 or self.predictor.motion is None:
            return False
        self._reload = max(self._reload, -DT) + WEAPONS[weapon].delay
        return True

    def shown(self, ship: ShipView, seconds: float) -> ShipView:
        motion = self.predictor.shown(self.controls, self._owed, seconds)
        if motion is None:
            return ship
        return ship._replace(
            x=motion.x,
            y=motion.y,
            vx=motion.vx,
            vy=motion.vy,
            heading=math.atan2(motion.hy, motion.hx),
            thrusting=bool(self.controls.move_x or self.controls.move_y),
            alive=True,
        )
