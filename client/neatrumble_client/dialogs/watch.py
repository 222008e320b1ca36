"""Choosing whom a save fights, to watch it."""

from functools import partial

from pygame import FRect

from neatrumble_client.dialogs.save_list import draw_save_list, matching
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.replay.file import Replay
from neatrumble_shared.rules import SCRIPTED_PILOTS
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import SaveInfo, Saves

_LISTS = {False: "Saves", True: "Autosaves"}


class WatchDialog(Dialog):
    size = (640, 600)

    def __init__(self, session: Session, save: SaveInfo) -> None:
        self.title = f"Watch {save.ref} against…"
        self._session, self._save = session, save
        self._rival = save.parents[0] if save.parents else "starter"
        self._autosaves, self._search = False, ""
        self._lists = {autosaves: Saves([]) for autosaves in _LISTS}
        for autosaves in _LISTS:
            session.browse(autosaves, partial(self._lists.__setitem__, autosaves), self.refuse)

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        search, which = split(rows.take(30), 1.6, 1)
        self._search = ui.field(
            "Search rivals", search, self._search, "Search names, people, notes"
        )
        self._autosaves = ui.choice("Rivals", which, _LISTS, self._autosaves)
        listing = self._lists[self._autosaves]
        saves = matching(listing.saves, self._search)
        view = rows.rest(spare=104)
        if picked := draw_save_list(ui, view, saves, listing.anchors, self._rival, "rivals"):
            self._rival = picked.ref
        pilots = {pilot: pilot.title() for pilot in SCRIPTED_PILOTS}
        self._rival = ui.choice("Pilot", rows.take(28), pilots, self._rival)
        plan = f"Five ships of {self._save.ref} against five of {self._rival}, for two minutes"
        note = "The server is playing it out…" if self.waiting else plan
        ui.text(note, rows.take(20).midleft, 13, theme.MUTED, room=body.w)
        if self.confirmed(ui, body, "Watch"):
            self.waiting, self.trouble = True, ""
            request = requests.RecordDuel(self._save.ref, self._rival)
            self._session.pull_replay(request, self._played, self.refuse)

    def _played(self, replay: Replay) -> None:
        self.waiting = False
        if self.open:
            self._session.watch(replay)
