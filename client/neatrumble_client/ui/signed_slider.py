"""A slider that rests in the middle: green to the right, and red to the left."""

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import Ui

_GRIP = 16


def sign_colour(value: float) -> theme.Colour:
    return theme.GOOD if value > 0 else theme.BAD if value < 0 else theme.FAINT


def dragged_to(ui: Ui, name: str, track: FRect) -> float | None:
    """While it is held, where the pointer is: -1 at the left end, and 1 at the right."""
    if not ui.held(name, track.inflate(_GRIP, _GRIP)):
        return None
    return min(max((ui.pointer.at[0] - track.centerx) / (track.w / 2), -1.0), 1.0)


def draw_slider(ui: Ui, track: FRect, position: float, enabled: bool) -> None:
    knob = track.centerx + position * track.w / 2
    lit = enabled and ui.hovering(track.inflate(_GRIP, _GRIP))
    ui.box(track, theme.HOVER if lit else theme.RAISED, radius=4)
    bar = FRect(min(knob, track.centerx), track.y, abs(knob - track.centerx), track.h)
    ui.fill(bar, sign_colour(position))
    ui.fill(FRect(track.centerx - 0.5, track.y - 1, 1, track.h + 2), theme.MUTED)
    ui.box(FRect(knob - 3, track.y - 3, 6, 15), theme.WHITE if enabled else theme.FAINT, radius=3)
