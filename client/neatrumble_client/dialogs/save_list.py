"""The list of saves in the library browser, with their ratings."""

import time

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.results import Anchor, SaveInfo

_ROW = 44
_SCALE_WIDTH = 150


def byline(save: SaveInfo) -> str:
    if save.builtin:
        return "comes with neatrumble"
    who = "kept until deleted" if save.kept else "autosave" if save.autosave else save.author
    who = f"{who}’s squad" if save.private else who
    return f"{who} · {time.strftime('%d %b %Y, %H:%M', time.localtime(save.time))}"


def matching(saves: list[SaveInfo], search: str) -> list[SaveInfo]:
    wanted = search.strip().casefold()
    return [save for save in saves if wanted in f"{save.ref} {save.author} {save.note}".casefold()]


def draw_save_list(
    ui: Ui,
    area: FRect,
    saves: list[SaveInfo],
    anchors: list[Anchor],
    chosen: str | None,
    name: str = "saves",
    waiting: bool = False,
) -> SaveInfo | None:
    """Return the save that was clicked."""
    rated = [save.rating for save in saves if save.rating is not None]
    ratings = [*rated, *(anchor.rating for anchor in anchors)] or [0.0]
    margin = (max(ratings) - min(ratings)) * 0.15 + 1
    low, high = min(ratings) - margin, max(ratings) + margin
    left = area.right - _SCALE_WIDTH - 80

    def across(rating: float) -> float:
        return left + _SCALE_WIDTH * min(max((rating - low) / (high - low), 0), 1)

    rows = Column(area, 2)
    head = rows.take(18)
    ui.heading(f"{len(saves)} save{'s' * (len(saves) != 1)}", head)
    ui.text(
        "RATING", (head.right - 20, head.centery), 11, theme.MUTED, bold=True, anchor="midright"
    )
    free_from = 0.0
    for anchor in sorted(anchors, key=lambda anchor: anchor.rating):
        if (x := across(anchor.rating)) - ui.width_of(anchor.name, 10) / 2 > free_from:
            free_from = ui.text(
                anchor.name, (x, head.centery), 10, theme.FAINT, anchor="center"
            ).right
    view, picked = rows.rest(), None
    ui.box(view, theme.WELL)
    if not saves:
        note = "Asking the server…" if waiting else "No saves to show"
        ui.text(note, view.center, 14, theme.FAINT, anchor="center")
    with ui.scrolling(name, view.inflate(-6, -6), len(saves) * _ROW) as listed:
        for save in saves:
            if not (row := listed.take(_ROW)).colliderect(view):
                continue
            if ui.row(f"save:{save.ref}", row, save.ref == chosen):
                picked = save
            room = left - row.x - 16
            ui.text(save.ref, (row.x + 10, row.y + 14), 14, bold=True, room=room)
            ui.text(byline(save), (row.x + 10, row.y + 31), 11, theme.MUTED, room=room)
            for anchor in anchors:
                ui.fill(FRect(across(anchor.rating), row.y + 2, 1, row.h - 4), theme.EDGE)
            at = (area.right - 20, row.centery)
            if save.rating is None:
                ui.text("unrated", at, 11, theme.FAINT, anchor="midright")
                continue
            doubt = save.uncertainty or 0.0
            ends = [(across(save.rating + side * doubt), row.centery) for side in (-1, 1)]
            ui.lines(ends, theme.blend(theme.WELL, theme.GOLD, 0.6), 2)
            ui.circle((across(save.rating), row.centery), 4, theme.GOLD)
            ui.text(f"{save.rating:.0f} ±{doubt:.0f}", at, 12, anchor="midright")
    return picked
