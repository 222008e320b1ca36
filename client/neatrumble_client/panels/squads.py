"""The squads in the game, with what can be done to each."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.art.palette import COLOURS
from neatrumble_client.dialogs.prompts import Confirmation, Naming
from neatrumble_client.dialogs.squads import FoundDialog, TrainersDialog
from neatrumble_client.levels import LEVELS
from neatrumble_client.panels.evening import draw_evening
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
_TABS = {name: name for name in ("Squads", "Table")}


class SquadsPanel:
    bot = None

    def __init__(self, app: App, session: Session, train: Callable[[str], None]) -> None:
        """`train` opens a squad's sliders."""
        self._app, self._session, self._train = app, session, train
        self._tab = "Squads"

    def draw(self, ui: Ui, area: FRect) -> None:
        rows = Column(area)
        self._tab = ui.choice("Tab", rows.take(28), _TABS, self._tab)
        if self._tab == "Squads":
            self._squads(ui, rows)
        else:
            draw_evening(self._app, self._session, rows)

    def _squads(self, ui: Ui, rows: Column) -> None:
        session = self._session
        squads = sorted(session.roster.squads, key=lambda squad: squad.name not in session.squads)
        enabled = session.may_change_bots
        if ui.button("Found a squad…", rows.take(30), primary=not session.squads, enabled=enabled):
            self._app.dialog = FoundDialog(session)
        if session.squads:
            self._challenge_levels(ui, rows)
        else:
            note = (
                "A squad is up to five bots of your own. They fight beside you, nobody else sees "
                "their sliders, and they can challenge other squads."
            )
            rows.y = ui.paragraph(note, (rows.area.x, rows.y), rows.area.w, 13, theme.MUTED) + 10
        with ui.scrolling("squads", rows.rest(), len(squads) * (_CARD + _GAP)) as listed:
            for squad in squads:
                self._card(ui, listed.take(_CARD, _GAP), squad)

    def _challenge_levels(self, ui: Ui, rows: Column) -> None:
        session = self._session
        names = {name: f"Challenge with {name}" for name in session.squads}
        if len(names) > 1 and (chosen := session.challenger):
            session.chosen_challenger = ui.cycler("Challenger", rows.take(26), names, chosen)
        label, *cells = split(rows.take(26, 12), 1.7, *[1] * len(LEVELS), gap=4)
        ui.text("Challenge a level", label.midleft, 13, theme.MUTED)
        tip = "A best of three, which everybody watches. Any other save: see the Library."
        for (save, level), cell in zip(LEVELS.items(), cells, strict=True):
            name, enabled = f"Challenge {level}", session.may_change_bots
            if ui.button(level, cell, name=name, enabled=enabled, tip=tip, size=12):
                session.pending.ask(requests.Challenge(save=save, squad=session.challenger))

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
        cells = split(FRect(left, card.bottom - 32, card.w - 20, 24), 1.2, 1, 1, 1, 1.2, gap=4)
        if own:
            self._trainer_buttons(ui, cells[1:], own)
        if squad.name != self._session.challenger:
            self._challenge_button(ui, cells[0], squad.name)
        if self._session.admin or (own and own.owned):
            self._disband_button(ui, cells[4], squad)

    def _challenge_button(self, ui: Ui, cell: FRect, rival: str) -> None:
        session, mine = self._session, self._session.challenger
        offered = any((o.challenger, o.rival) == (mine, rival) for o in session.board.offers)
        enabled = mine is not None and session.may_change_bots
        tip = "A best of three, which everybody watches" if enabled else "Found a squad first"
        label = "Withdraw" if offered else "Challenge"
        if ui.button(
            label,
            cell,
            name=f"{label} {rival}",
            primary=not offered,
            enabled=enabled,
            tip=tip,
            size=12,
        ):
            session.pending.ask(
                requests.AnswerChallenge(mine, accept=False)
                if offered
                else requests.Challenge(rival, squad=mine)
            )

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
