"""Founding a squad, and choosing who else may train it."""

from collections.abc import Callable

from pygame import FRect

from neatrumble_client.dialogs.prompts import RequestDialog
from neatrumble_client.levels import LEVELS, levels_among
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.limits import MAX_NAME, MAX_SQUAD, USUAL_SQUAD
from neatrumble_shared.wire.requests import Browse, FoundSquad, Invite
from neatrumble_shared.wire.results import Done, SaveInfo, Saves

_ACROSS = 4
_FLYING = ""  # in place of a save's ref


class FoundDialog(RequestDialog):
    title = "Found a squad"
    size = (600, 390)

    def __init__(
        self,
        session: Session,
        save: SaveInfo | None = None,
        then: Callable[[Done], None] | None = None,
    ) -> None:
        """With a save, that is the only source on offer."""
        super().__init__(session.pending, then)
        self._session, self._given = session, save
        self._name, self._size = "", USUAL_SQUAD
        self._source: str | None = None
        self._levels: list[SaveInfo] = []
        self._saves: list[SaveInfo] = []
        if save:
            self._saves = [save]
            self._choose(save)
        else:
            self.pending.ask(Browse(), self._take_saves, self.refuse)

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        name, label, size = split(rows.take(34), 4, 0.6, 1.2)
        self._name = ui.field("Squad name", name, self._name, "Name (optional)", MAX_NAME)
        ui.text("Bots", (label.right - 4, label.centery), 13, theme.MUTED, anchor="midright")
        self._size = ui.stepper("Squad size", size, self._size, 1, MAX_SQUAD)
        if not self._given:
            self._offer_levels(ui, rows)
        if self._saves:
            ui.heading("From a save" if self._given else "Or resume a squad", rows.take(22, 4))
            cells = split(rows.take(32), *[1] * (1 if self._given else _ACROSS))
            for save, cell in zip(self._saves, cells, strict=False):
                self._offer(ui, cell, save.ref, save)
        note = (
            "A squad wears your colour, spares you, and has sliders and a beacon that only you "
            "see. To start from any other save, or from a file, choose it in the Library."
        )
        ui.paragraph(note, (body.x, rows.y + 8), body.w, 13, theme.MUTED)
        if self.confirmed(ui, body, "Found", self._source is not None):
            flying = self._source == _FLYING
            self.submit(
                FoundSquad(self._name.strip() or None, self._source or None, self._size, flying)
            )

    def _offer_levels(self, ui: Ui, rows: Column) -> None:
        ui.heading("Start from", rows.take(22, 4))
        *cells, last = split(rows.take(32), *[1] * (len(self._levels) + 1))
        for level, cell in zip(self._levels, cells, strict=True):
            self._offer(ui, cell, LEVELS[level.name], level)
        chosen, flies = self._source == _FLYING, self._session.own is not None
        tip = "They fly as you did in the last two minutes"
        if ui.button("My flying", last, selected=chosen, enabled=flies, tip=tip):
            self._source = _FLYING

    def _offer(self, ui: Ui, cell: FRect, label: str, save: SaveInfo) -> None:
        if ui.button(label, cell, name=f"from:{label}", selected=self._source == save.ref):
            self._choose(save)

    def _choose(self, save: SaveInfo) -> None:
        self._source = save.ref
        if save.private:
            self._size = min(len(save.bots), MAX_SQUAD)

    def _take_saves(self, listing: Saves) -> None:
        self._levels = levels_among(listing.saves)
        newest: dict[str, SaveInfo] = {}
        for save in listing.saves:
            if save.private and not save.sealed:
                newest.setdefault(save.name, save)
        self._saves = list(newest.values())[:_ACROSS]
        if self._source is None and self._levels:
            self._choose(self._levels[-1])


class TrainersDialog(Dialog):
    size = (460, 400)

    def __init__(self, session: Session, squad: str) -> None:
        self._session, self._squad = session, squad
        self.title = f"Who trains {squad}"

    def draw(self, ui: Ui, body: FRect) -> None:
        session, rows = self._session, Column(body)
        squad = next((s for s in session.roster.squads if s.name == self._squad), None)
        if squad is None:
            self.close()
            return
        note = "Those whom you invite see and move its sliders and its beacon, and can save it."
        ui.paragraph(note, rows.take(40).topleft, body.w, 13, theme.MUTED)
        here = [person.name for person in session.roster.people]
        names = dict.fromkeys(name for name in (*squad.trainers, *here) if name != squad.owner)
        if not names:
            ui.text("Nobody else is here", rows.take(30).midleft, 13, theme.FAINT)
        with ui.scrolling("trainers", rows.rest(), 32 * len(names)) as listed:
            for name in names:
                invited = name in squad.trainers
                if ui.toggle(name, listed.take(32), invited) != invited:
                    session.pending.ask(Invite(squad.name, name, not invited))
