"""Marks for the enemies that one cannot see. They are drawn last, so nothing covers them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pygame import FRect, Vector2

from neatrumble_client.art.sprites import craft
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.roster import RosterView
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Point
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rules import SHIELDED_RADIUS, SIGHT

# A shot can cross the whole world, so even the farthest enemy gets a dot.
_ARROW_DISTANCE = 2 * SIGHT
_INSET = 10


class Threat(NamedTuple):
    ship: ShipView
    at: Point  # where its mark goes
    covered: bool  # it is in view, under a panel; or else it lies beyond the edge
    distance: float


def find_threats(
    viewpoint: Viewpoint,
    state: RenderState,
    seats: RosterView,
    view: FRect,
    panels: Sequence[FRect],
) -> Iterator[Threat]:
    if (subject := viewpoint.subject(state)) is None:
        return
    team = seats[subject.seat].team
    for ship in state.ships.values():
        if not ship.alive or ship is subject or (team and seats[ship.seat].team == team):
            continue
        at = viewpoint.in_units(ship.x, ship.y)
        distance = math.hypot(ship.x - subject.x, ship.y - subject.y)
        if not view.collidepoint(at):
            yield Threat(ship, on_edge(view, at), False, distance)
        elif any(panel.collidepoint(at) for panel in panels):
            yield Threat(ship, at, True, distance)


def on_edge(view: FRect, beyond: Point) -> Point:
    """Just inside the view, on the line from its middle to a point outside."""
    edge, way = view.inflate(-2 * _INSET, -2 * _INSET), Vector2(beyond) - view.center
    x, y = way / max(2 * abs(way.x) / edge.w, 2 * abs(way.y) / edge.h) + view.center
    return x, y


def draw_threats(
    ui: Ui, viewpoint: Viewpoint, state: RenderState, seats: RosterView, view: FRect
) -> None:
    radius = SHIELDED_RADIUS * viewpoint.camera.zoom / ui.scale
    for ship, at, covered, distance in find_threats(viewpoint, state, seats, view, ui.panels):
        who = seats[ship.seat]
        if covered:
            ui.circle(at, radius, theme.SPACE)
            ui.circle(at, radius, who.colour, 1.5)
            facing = math.cos(ship.heading), math.sin(ship.heading)
            ui.picture(craft(who.kind, who.colour, ui.pixels(0.75 * radius), *facing), at)
        elif distance < _ARROW_DISTANCE:
            way = (Vector2(at) - view.center).normalize() * (22 - 12 * distance / _ARROW_DISTANCE)
            left, right = (way.rotate(turn) + at for turn in (145, -145))
            corners = [(left.x, left.y), at, (right.x, right.y)]
            ui.lines(corners, theme.SPACE, 7)
            ui.lines(corners, who.colour, 3)
        else:
            ui.circle(at, 4, theme.SPACE)
            ui.circle(at, 2.5, who.colour)
