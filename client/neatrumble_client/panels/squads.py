"""The squads in the game, with what can be done to each."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.art.palette import COLOURS
from neatrumble_client.dialogs.prompts import Confirmation, Naming
from neatrumble_client.dialogs.squads import FoundDialog, TrainersDialog
from neatrumble_client.panels.scores import badge
from neatrumble_client.state.roster import ShipStyle
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.messages import OwnSquad
from neatrumble_shared.wire.results import SquadStatus

_CARD, _GAP = 78, 6


class SquadsPanel:
    bot = None

    def __init__(self, app: App, session: Session, train: Callable[[str], None]) -> None:
        """`train` opens a squad's sliders."""
        self._app, self._session, self._train = app, session, train

    def draw(self, ui: Ui, area: FRect) -> None:
        session, rows = self._session, Column(area)
        squads = sorted(session.roster.squads, key=lambda squad: squad.name not in session.squads)
        enabled = session.may_change_bots
        if ui.button("Found a squad…", rows.take(30), primary=not session.squads, enabled=enabled):
            self._app.dialog = FoundDialog(session)
        if not squads:
            note = (
                "A squad is up to five bots of your own. They fight beside you, and nobody else "
                "sees their sliders."
            )
            ui.paragraph(note, (area.x, rows.y + 4), area.w, 13, theme.MUTED)
        with ui.scrolling("squads", rows.rest(), len(squads) * (_CARD + _GAP)) as listed:
            for squad in squads:
                self._card(ui, listed.take(_CARD, _GAP), squad)

    def _card(self, ui: Ui, card: FRect, squad: SquadStatus) -> None:
        own, colour = self._session.squads.get(squad.name), COLOURS[squad.colour]
        ui.box(card, theme.ROW, theme.blend(theme.ROW, colour, 0.6) if own else None)
        left, room = card.x + 10, card.w - 125
        ui.text(squad.name, (left, card.y + 15), 14, colour, bold=True, room=room)
        whose = "Yours" if own and own.owned else f"{squad.owner}’s"
        helpers = f", trained with {', '.join(squad.trainers)}" if squad.trainers else ""
        ui.text(whose + helpers, (left, card.y + 33), 11, theme.MUTED, room=room)
        for index, name in enumerate(squad.bots):
            at = (card.right - 18 - 20 * index, card.y + 20)
            badge(ui, ShipStyle(0, name, "bot", colour), at)
        cells = split(FRect(left, card.bottom - 32, card.w - 20, 24), 1, 1, 1, 1, gap=4)
        if own:
            self._trainer_buttons(ui, cells, own)
        if self._session.admin or (own and own.owned):
            self._disband_button(ui, cells[3], squad)

    def _trainer_buttons(self, ui: Ui, cells: list[FRect], squad: OwnSquad) -> None:
        session, name = self._session, squad.name
        button = partial(ui.button, size=12)
        if button("Sliders", cells[0], name=f"Train {name}"):
            self._train(name)
        tip = "To resume later, or to download from the Library. Only you can open it."
        if button("Save…", cells[1], name=f"Save {name}", tip=tip):
            request = partial(requests.Save, squad=name)
            self._app.dialog = Naming(session.pending, f"Save {name}", request)
        enabled = session.may_change_bots
        if squad.owned and button("Invite…", cells[2], name=f"Invite to {name}", enabled=enabled):
            self._app.dialog = TrainersDialog(session, name)

    def _disband_button(self, ui: Ui, cell: FRect, squad: SquadStatus) -> None:
        session, name = self._session, squad.name
        if ui.button(
            "Disband…", cell, name=f"Disband {name}", enabled=session.may_change_bots, size=12
        ):
            question = f"{name} leaves the game. Any unsaved work is saved for {squad.owner} first."
            self._app.dialog = Confirmation(
                session.pending, "Disband", question, requests.Disband(name)
            )


def adoption_button(ui: Ui, rect: FRect, session: Session, bot: str | None) -> None:
    in_squad = bot is not None and session.seats.bots[bot].squad is not None
    held = in_squad and (session.owns(bot) or session.admin)
    enabled = bot is not None and session.may_change_bots and (held or not in_squad)
    label, tip = "Adopt", "Make it a squad of one" + ("" if bot else ". Choose a bot first.")
    if held:
        label, tip = "Release", "Make it everybody’s, with the shared sliders"
    if ui.button(label, rect, name=f"{label} {bot}", enabled=enabled, tip=tip) and bot:
        session.pending.ask(requests.Adopt(bot, keep=not held))
