"""What the player is looking at: their own ship, another, or the whole arena."""

import math

from pygame import FRect

from neatrumble_client.render.camera import CLOSE_ZOOM, Camera
from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.requests import Look

_LOOK_STEP = 400  # world pixels, so that a resize sends few requests
_SCOREBOARD = 208  # units at the left that the whole arena keeps clear of


class Viewpoint:
    def __init__(self, ui: Ui, session: GameView) -> None:
        self.camera = Camera()
        self.followed: int | None = None  # a seat other than one's own
        self.whole = False
        self._ui, self._session = ui, session
        self._told: Look | None = None

    def subject(self, state: RenderState) -> ShipView | None:
        seat = self._session.own_seat if self.followed is None else self.followed
        return None if seat is None else state.ships.get(seat)

    def follow(self, seat: int | None) -> None:
        self.followed, self.whole = None if seat == self._session.own_seat else seat, False

    def follow_next(self, state: RenderState) -> None:
        subject, seats = self.subject(state), sorted(state.ships)
        if seats:
            self.follow(next((s for s in seats if subject and s > subject.seat), seats[0]))

    def aim(self, state: RenderState, view: FRect, instead: ShipView | None = None) -> None:
        """Move the camera, and keep the server told of which shots are worth sending.

        `instead` is a ship to show for a moment in place of the subject.
        """
        ui, size = self._ui, self._session.world.size
        if self.followed not in state.ships:
            self.followed = None
        subject = None if self.whole else instead or self.subject(state)
        if subject:
            at, zoom = (subject.x, subject.y), CLOSE_ZOOM
        else:
            inset = _SCOREBOARD if view.w < view.h + 2 * _SCOREBOARD else 0
            view = FRect(inset, 0, view.w - inset, view.h)
            at, zoom = (size / 2, size / 2), (min(view.size) - 28) / size
        self.camera.follow(at, ui.place(view), zoom * ui.scale, ui.seconds)
        # The subject is off centre while a panel is open, and the server centres on it.
        across = 2 * max(view.centerx, ui.area.w - view.centerx)
        width, height = (
            min(math.ceil(side / CLOSE_ZOOM / _LOOK_STEP) * _LOOK_STEP, 20_000)
            for side in (across, ui.area.h)
        )
        look = Look(width, height, self.followed, subject is None)
        if look != self._told:
            self._told = look
            self._session.look(look)

    def in_units(self, x: float, y: float) -> Point:
        """Where a point of the world is in the window."""
        left, top = self.camera.to_screen(x, y)
        return left / self._ui.scale, top / self._ui.scale

    def pointed_at(self) -> Point:
        """The point of the world under the mouse."""
        x, y = self._ui.pointer.at
        return self.camera.to_world(x * self._ui.scale, y * self._ui.scale)

    def nearest(self, ships: list[ShipView], view: FRect) -> ShipView | None:
        """Of those in view, the one nearest the mouse or, if that is elsewhere, the middle."""
        spot = self._ui.pointer.at if view.collidepoint(self._ui.pointer.at) else view.center
        seen = [s for s in ships if s.alive and view.collidepoint(self.in_units(s.x, s.y))]
        return min(seen, key=lambda s: math.dist(self.in_units(s.x, s.y), spot), default=None)
