"""Choosing a replay: one kept on this computer, a server's challenge, or a duel of two saves."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pygame import FRect

from neatrumble_client import kept_replays
from neatrumble_client.input.bindings import Bindings
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.errors import UserError
from neatrumble_shared.replay.contents import Header, clock_text
from neatrumble_shared.replay.file import SUFFIX, Replay, read_replay
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import ReplayInfo, Replays

_ROW = 44
_REFRESH_SECONDS = 3.0
_CHALLENGES, _KEPT = "Challenges on this server", "Kept on this computer"


class _Item(NamedTuple):
    name: str
    about: Header | ReplayInfo
    open: Callable[[], None]


class ReplaysDialog(Dialog):
    title = "Replays"
    size = (640, 540)

    def __init__(
        self, watch: Callable[[Replay], None], bindings: Bindings, session: Session | None = None
    ) -> None:
        self._watch, self._session = watch, session
        self._tab = _CHALLENGES if session else _KEPT
        self._items: dict[str, list[_Item]] = {_CHALLENGES: [], _KEPT: []}
        self._nothing = {
            _CHALLENGES: "No challenge has been recorded here",
            _KEPT: f"In a game, {bindings.label('keep')} keeps the last 30 seconds",
        }
        self._age = _REFRESH_SECONDS

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        self._age += ui.seconds
        if self._age >= _REFRESH_SECONDS:
            self._refresh()
        if self._session:
            self._tab = ui.choice("Replays", rows.take(30), {n: n for n in self._items}, self._tab)
        self._draw_list(ui, rows.rest(spare=44), self._items[self._tab])
        note, button = split(rows.take(34), 3.4, 1)
        text = self.trouble or ("Fetching…" if self.waiting else "Click one to watch it")
        ui.paragraph(text, note.topleft, note.w, 12, theme.BAD if self.trouble else theme.MUTED)
        if ui.button("Open a file…", button):
            self.child = FileDialog("Open a replay", SUFFIX, self._open)

    def _draw_list(self, ui: Ui, view: FRect, items: list[_Item]) -> None:
        ui.box(view, theme.WELL)
        if not items:
            ui.text(self._nothing[self._tab], view.center, 14, theme.FAINT, anchor="center")
        with ui.scrolling(self._tab, view.inflate(-6, -6), len(items) * _ROW) as listed:
            for name, about, open_ in items:
                if not (row := listed.take(_ROW)).colliderect(view):
                    continue
                if ui.row(f"replay:{name}", row) and not self.waiting:
                    self.trouble = ""
                    open_()
                when = about.time and time.strftime("%d %b %Y, %H:%M", time.localtime(about.time))
                note, room = " · ".join(filter(None, (when or "", about.result))), row.w - 80
                ui.text(about.title, (row.x + 10, row.y + 14), 14, bold=True, room=room)
                ui.text(note, (row.x + 10, row.y + 31), 11, theme.MUTED, room=room)
                at = (row.right - 10, row.centery)
                ui.text(clock_text(about.seconds), at, 12, theme.MUTED, anchor="midright")

    def _refresh(self) -> None:
        def take(listing: Replays) -> None:
            self._items[_CHALLENGES] = [
                _Item(str(info.number), info, partial(self._fetch, info.number))
                for info in listing.replays
            ]

        self._age = 0.0
        self._items[_KEPT] = [
            _Item(path.name, header, partial(self._open, path))
            for path, header in kept_replays.listing().items()
        ]
        if self._session:
            self._session.pending.ask(requests.ListReplays(), take, self.refuse)

    def _open(self, path: Path) -> None:
        try:
            self._watch(read_replay(path))
        except UserError as refusal:
            self.refuse(str(refusal))

    def _fetch(self, number: int) -> None:
        assert self._session
        self.waiting = True
        self._session.pull_replay(requests.PullReplay(number), self._fetched, self.refuse)

    def _fetched(self, replay: Replay) -> None:
        self.waiting = False
        if self.open:
            self._watch(replay)
