"""Marks inside the arena: the bot that praise would go to, and what an inspected bot senses."""

import math

from pygame import FRect, Vector2

from neatrumble_client.panels.threats import on_edge
from neatrumble_client.render.hill import hill_colour
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.session import Inspection
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.sensors import sense_colour
from neatrumble_client.ui.widgets import Ui


def draw_brackets(ui: Ui, viewpoint: Viewpoint, ship: ShipView) -> None:
    x, y = viewpoint.in_units(ship.x, ship.y)
    reach = max(31 * viewpoint.camera.zoom / ui.scale, 12)
    for right in (-1, 1):
        for low in (-1, 1):
            cx, cy = x + right * reach, y + low * reach
            ui.lines([(cx - right * 6, cy), (cx, cy), (cx, cy - low * 6)], theme.MUTED)


def draw_powerup_pointer(ui: Ui, viewpoint: Viewpoint, state: RenderState, view: FRect) -> None:
    powerup = state.snapshot.powerup
    if powerup and not view.collidepoint(at := viewpoint.in_units(*powerup[:2])):
        way, tip = Vector2(at) - view.center, Vector2(on_edge(view, at))
        left, right = (tip + way.normalize().rotate(turn) * 11 for turn in (140, -140))
        ui.lines([(corner.x, corner.y) for corner in (left, tip, right)], theme.GOLD, 2.4)


def draw_hill_pointer(ui: Ui, viewpoint: Viewpoint, state: RenderState, view: FRect) -> None:
    """A named ring at the edge of the view, since an arrow would pass for an enemy."""
    round_ = state.snapshot.state
    if round_.hill and not view.collidepoint(at := viewpoint.in_units(*round_.hill[:2])):
        spot, colour = on_edge(view.inflate(-16, -16), at), hill_colour(round_)
        ui.circle(spot, 16, theme.SPACE)
        ui.circle(spot, 15, colour, 2)
        ui.text("HILL", spot, 9, colour, bold=True, anchor="center")


def draw_senses(ui: Ui, viewpoint: Viewpoint, state: RenderState, inspection: Inspection) -> None:
    ship = state.ships.get(inspection.anatomy.seat) if inspection.anatomy else None
    if not (inspection.anatomy and inspection.thoughts and ship and ship.alive):
        return
    centre = viewpoint.in_units(ship.x, ship.y)
    zoom = viewpoint.camera.zoom / ui.scale
    for radius in inspection.anatomy.radii:
        ui.circle(centre, radius * zoom, theme.blend(theme.SPACE, theme.ACCENT, 0.55), 1)
    for sighting in inspection.thoughts.sightings:
        x, y = viewpoint.in_units(sighting.x, sighting.y)
        colour = sense_colour(sighting.slot)
        start = min(28 * zoom / max(math.dist(centre, (x, y)), 1), 1)
        rim = (centre[0] + (x - centre[0]) * start, centre[1] + (y - centre[1]) * start)
        ui.lines([rim, (x, y)], theme.blend(theme.SPACE, colour, 0.6))
        ui.circle((x, y), 4, colour, 1.4)
        ui.text(sighting.slot, ((rim[0] + x) / 2 + 5, (rim[1] + y) / 2 - 7), 10, colour)
