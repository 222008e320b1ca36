"""Choosing a map: one that comes with the game, or a file."""

from collections.abc import Callable
from pathlib import Path

from pygame import FRect

from neatrumble_client.art.walls import plan
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.errors import UserError
from neatrumble_shared.map_files import load_map, shipped_maps
from neatrumble_shared.maps import Map


class MapPicker(Dialog):
    title = "Choose a map"
    size = (900, 400)

    def __init__(self, current: Map | None, chosen: Callable[[Map, str], None]) -> None:
        """`chosen` is given the map, and its file's path or else its name."""
        self._chosen, self._picked = chosen, current or shipped_maps()["open"]
        self._sources = {map: name for name, map in shipped_maps().items()}
        self._sources.setdefault(self._picked, self._picked.name)

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        cards = split(rows.take(186), *[1] * len(self._sources), gap=8)
        for map, card in zip(self._sources, cards, strict=True):
            if ui.row(f"Map:{map.name}", card, map == self._picked):
                self._picked, self.trouble = map, ""
            _draw_card(ui, card, map)
        about, file = split(rows.take(34), 5, 1, gap=14)
        ui.paragraph(self._picked.description, (about.x, about.y + 6), about.w, 14, theme.MUTED)
        if ui.button("From a file…", file, tip="A map that you wrote, in TOML"):
            self.child = FileDialog("Open a map", ".toml", self._bring)
        if self.confirmed(ui, body, "Choose"):
            self.close()
            self._chosen(self._picked, self._sources[self._picked])

    def _bring(self, path: Path) -> None:
        try:
            self._picked, self.trouble = load_map(path), ""
        except UserError as refusal:
            self.refuse(str(refusal))
        else:
            self._sources = {map: name for name, map in shipped_maps().items()}
            self._sources[self._picked] = str(path)


def _draw_card(ui: Ui, card: FRect, map: Map) -> None:
    side = min(card.w - 16, card.h - 38)
    square = FRect(0, 0, side, side).move_to(midtop=(card.centerx, card.y + 8))
    ui.box(square, theme.WELL, theme.EDGE, 4)
    if hill := map.hill:
        shrink = side / map.size
        at = (square.x + hill.x * shrink, square.y + hill.y * shrink)
        with ui.clipped(square):
            ui.circle(at, hill.radius * shrink, theme.blend(theme.WELL, theme.GOLD, 0.5), 1)
    ui.picture(plan(map, ui.pixels(side)), square.center)
    ui.text(map.name, (card.centerx, card.bottom - 15), 14, bold=True, anchor="center", room=side)
