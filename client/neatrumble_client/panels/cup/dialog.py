"""Which page of the cup somebody sees, and the pages that open a cup and enter it."""

import time

from neatrumble_client.app import App
from neatrumble_client.dialogs.map_picker import MapPicker
from neatrumble_client.dialogs.prompts import Confirmation, RequestDialog
from neatrumble_client.levels import LEVELS
from neatrumble_client.panels.cup.desk import Desk
from neatrumble_client.panels.cup.steps import StepsPage
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.form import Form
from neatrumble_shared import cups
from neatrumble_shared.maps import Map
from neatrumble_shared.replay.contents import clock_text
from neatrumble_shared.scenarios import MODES
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.results import CupStatus

_RULES = (
    "Everybody begins with the same squad and the same budget of arena-hours. Nothing trains by "
    "itself: you spend the budget in steps, and choose whom to meet in each. At the close every "
    "squad fights every other."
)
_MODES = {mode: MODES[mode].label for mode in ("teams", "hill", "free")}


class CupDialog(RequestDialog):
    title, size = "The cup", (1200, 680)

    def __init__(self, app: App, session: Session) -> None:
        super().__init__(session)
        self._app, self._page, self._seen = app, "", (0, "", False)
        self._steps, self._desk = StepsPage(self), Desk(self)
        self._name = f"{session.welcome.name[: MAX_NAME - 8]}'s squad"
        self._hours, self._minutes, self._start, self._mode = 8, 0, cups.BLANK, "teams"
        self._map: Map | None = None

    def draw(self, form: Form) -> None:
        if (cup := self.pending.latest(requests.GetCup(), 0.5)) is None:
            return
        self._note_medal(cup)
        admin = self.session.admin
        pages = {
            "Your squad": cup.phase == "open",
            "Table" if cup.phase != "open" else "Desk" if admin else "Entrants": cup.number,
            "New cup": cup.phase == "over",
        }
        offered = {page: page for page, shown in pages.items() if shown}
        if (
            self._seen != (now := (cup.number, cup.phase, bool(cup.own)))
            or self._page not in offered
        ):
            self._seen, self._page = now, next(iter(offered))
            self._desk = Desk(self)
        row = form.row(30, 3, 5, 1.7)
        self._page = row.choice("Cup", offered, self._page)
        left = f". Closes in {clock_text(max(cup.closes - time.time(), 0))}" if cup.closes else ""
        row.text(cup.summary + left * (cup.phase == "open"), 14, theme.MUTED, anchor="center")
        if self.session.admin and cup.phase == "open":
            self._close_button(row, cup)
        if self._page == "New cup":
            self._new_cup(form)
        elif self._page != "Your squad":
            self._desk.draw(form, cup)
        elif cup.mine:
            self._steps.draw(form, cup, cup.mine)
        else:
            self._enter(form.columns(1, 2, 1)[1])

    def _note_medal(self, cup: CupStatus) -> None:
        if cup.medal in cups.MEDALS and cup.rival is not None and 0 <= cup.rival < len(cups.RIVALS):
            medals, name = self._app.preferences.medals, cups.RIVALS[cup.rival].name
            if cups.MEDALS[cup.medal] > cups.MEDALS.get(medals.get(name, ""), 0):
                medals[name] = cup.medal

    def _close_button(self, form: Form, cup: CupStatus) -> None:
        unspent = [one.name for one in cup.entrants if cup.budget - one.spent >= cups.LEAST_STEP]
        if form.button("Close, and fight", primary=bool(cup.entrants) and not unspent):
            question = f"These have hours left to spend: {', '.join(unspent)}."
            if unspent:
                self.child = Confirmation(self.session, "Close", question, requests.CloseCup())
            else:
                self.pending.ask(requests.CloseCup())

    def _enter(self, form: Form) -> None:
        form.take(90)
        form.text("Enter a squad", 22, bold=True)
        form.note(_RULES, 15, theme.TEXT)
        self._name = form.field("Squad name", self._name, "Its name", MAX_NAME)
        if form.row(38).button("Enter the cup", primary=True, size=16):
            self.pending.ask(requests.EnterCup(self._name))
        form.note("To train with a friend instead, ask them to invite you.")

    def _new_cup(self, form: Form) -> None:
        form.note(_RULES, 15, theme.TEXT)
        ladder, own = form.columns(1, 1)
        admin, medals = self.session.admin, self._app.preferences.medals
        ladder.heading("Beat a built-in rival, from easy to hard")
        following = next((rival for rival in cups.RIVALS if rival.name not in medals), None)
        for place, rival in enumerate(cups.RIVALS):
            row, medal = ladder.row(44, 3, 1), medals.get(rival.name)
            label, primary = f"{place + 1}. {rival.name}", rival is following
            if row.button(label, name=rival.name, primary=primary, enabled=admin, size=16):
                enter_ladder(self.session, place)
            row.text(f"{medal} medal" if medal else "", 14, theme.GOLD, bold=True)
        own.heading("Or open a cup for everybody" if admin else "Only an admin can open a cup")
        starts = {cups.BLANK: "Blank", **LEVELS}
        self._start = own.labelled("Start", 30, 1, 4).choice("Start", starts, self._start)
        self._mode = own.labelled("Mode", 30, 1, 4).choice("Mode", _MODES, self._mode)
        if own.labelled("Map", 30, 1, 4).button(
            self._map.name if self._map else "open", name="Map"
        ):
            self.child = MapPicker(self._map, lambda map, _: setattr(self, "_map", map))
        self._hours = own.labelled("Arena-hours each", 30, 3, 2).stepper(
            "Budget", self._hours, 1, 64
        )
        row = own.labelled("Minutes until it closes; 0 to close it yourself", 30, 3, 2)
        self._minutes = row.stepper("Minutes", self._minutes, 0, 600, 5)
        if own.row(38).button("Open the cup", enabled=admin, size=16):
            terms = self._hours, self._start, self._mode, self._map, self._minutes or None
            self.pending.ask(requests.OpenCup(*terms))


def enter_ladder(session: Session, place: int) -> None:
    enter = requests.EnterCup(f"{session.welcome.name[: MAX_NAME - 8]}'s squad")
    session.pending.ask(requests.OpenCup(rival=place), lambda _: session.pending.ask(enter))
