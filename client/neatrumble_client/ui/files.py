"""A dialog to choose a file on this computer."""

import os
from collections.abc import Callable
from pathlib import Path

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.util.files import portable_name

_ROW = 28


class FileDialog(Dialog):
    size = (640, 520)

    def __init__(
        self, title: str, suffix: str, chosen: Callable[[Path], None], new_name: str = ""
    ) -> None:
        """Choose a file that exists or, given a `new_name` to suggest, one to write."""
        self.title, self._suffix, self._chosen = title, suffix, chosen
        self._writing, self._typed = bool(new_name), portable_name(new_name)
        self._suggested = self._typed
        self._overwrites: Path | None = None
        self._folder = Path.cwd()
        self._entries: list[tuple[bool, str]] = []  # is a file, name
        self._enter(self._folder)

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        up, home, place = split(rows.take(28), 1, 1, 7)
        if ui.button("Up", up):
            self._enter(self._folder.parent)
        if ui.button("Home", home):
            self._enter(Path.home())
        ui.text(str(self._folder)[-68:], place.midleft, 13, theme.MUTED, room=place.w)
        self._listing(ui, rows.rest(spare=88))
        self._typed = ui.field("File", rows.take(34), self._typed, "File name or path", 1000)
        path = self._typed_path()
        label = "Replace" if path == self._overwrites else "Save" if self._writing else "Open"
        if self.confirmed(ui, body, label, bool(self._typed.strip())):
            self._choose(ui, path)

    def _typed_path(self) -> Path:
        """A file that is written without its suffix would not be listed for opening."""
        path = self._folder / os.path.expanduser(self._typed.strip().strip('"'))
        whole = path.name.lower().endswith(self._suffix) or os.path.isdir(path)
        return path if whole or not self._writing else Path(f"{path}{self._suffix}")

    def _listing(self, ui: Ui, view: FRect) -> None:
        ui.box(view, theme.WELL)
        if not self._entries:
            note = f"No folders or {self._suffix} files here"
            ui.text(note, view.center, 13, theme.FAINT, anchor="center")
        name = f"files in {self._folder}"
        with ui.scrolling(name, view.inflate(-8, -8), len(self._entries) * _ROW) as rows:
            for is_file, entry in self._entries:
                row = rows.take(_ROW)
                if not row.colliderect(view):
                    continue
                if ui.row(f"file:{entry}", row, entry == self._typed):
                    if is_file:
                        self._typed = entry
                        ui.set_focus(None)
                    else:
                        self._enter(self._folder / entry)
                label, ink = (entry, theme.TEXT) if is_file else (f"{entry} /", theme.ACCENT)
                ui.text(label, (row.x + 8, row.centery), 13, ink, room=row.w - 16)

    def _enter(self, folder: Path) -> None:
        try:
            with os.scandir(folder) as listing:
                found = [(not item.is_dir(), item.name) for item in listing if item.name[0] != "."]
        except OSError as error:
            self.refuse(f"cannot open {folder}: {error.strerror}")
            return
        wanted = [item for item in found if not item[0] or item[1].lower().endswith(self._suffix)]
        self._entries = sorted(wanted, key=lambda item: (item[0], item[1].casefold()))
        self._folder, self.trouble = folder, ""

    def _choose(self, ui: Ui, path: Path) -> None:
        if os.path.isdir(path):
            self._enter(path)
            self._typed = self._suggested
            ui.set_focus(ui.focus)  # which makes the caret's editor take the new text
        elif not self._writing and not os.path.isfile(path):
            self.refuse(f"there is no file {path}")
        elif self._writing and os.path.exists(path) and path != self._overwrites:
            self._overwrites = path
            self.refuse(f"{path.name} exists already")
        else:
            self.close()
            self._chosen(path)
