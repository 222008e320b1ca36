"""Who is in the arena, and how the game is run."""

import time

from neatrumble_client.app import App
from neatrumble_client.art.palette import COLOURS
from neatrumble_client.dialogs.add_bot import AddBotDialog
from neatrumble_client.dialogs.loading import LoadConfirmation
from neatrumble_client.dialogs.prompts import Confirmation, Prompt
from neatrumble_client.levels import SHARED_LEVELS
from neatrumble_client.panels.hosting import HostControls
from neatrumble_client.panels.scores import badge
from neatrumble_client.panels.squads import adoption_button
from neatrumble_client.state.roster import ShipStyle
from neatrumble_client.state.session import SERVER, Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.table import Table
from neatrumble_client.ui.wording import counted
from neatrumble_shared.strength import strength_text
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Person

PARTNERS = {
    "turret": "Stands still and shoots",
    "hunter": "Chases and shoots straight",
    "ace": "Circles and leads its shots",
    "miner": "Backs away, laying mines",
    "orbiter": "Circles at a distance, firing",
}
_TABS = {name: name for name in ("Bots", "People", "Game", "History")}
_LEVEL_TIPS = {ref: f"Load {ref}. The present bots are saved first." for ref in SHARED_LEVELS}
_ROW, _COLUMNS = 38, (20, 214, 124)


class ArenaPanel:
    bot = None

    def __init__(self, app: App, session: Session) -> None:
        self._app, self._session = app, session
        self._host = HostControls(app, session)
        self._tab = "Bots"

    def draw(self, form: Form) -> None:
        self._tab = form.choice("Tab", _TABS, self._tab)
        pages = {"Bots": self._bots, "People": self._people, "Game": self._host.draw}
        pages.get(self._tab, self._history)(form)

    def _bots(self, form: Form) -> None:
        session, enabled = self._session, self._session.may_change_bots
        form.heading("Set the level of the bots")
        if ref := form.choice("", SHARED_LEVELS, "", _LEVEL_TIPS, enabled):
            label = f"The {SHARED_LEVELS[ref]} level"
            self._app.dialog = LoadConfirmation(session, requests.Load(ref), label)
        matched = session.roster.matched
        tip = "Each flies at the strength that gives the nearest person a kill for a death"
        if form.toggle("Hold these bots back to match us", matched, tip) != matched:
            session.pending.ask(requests.MatchMe(not matched))
        form.heading(counted(len(session.seats.bots), "bot"))
        ships = [*session.seats.bots.values(), *session.seats.partners]
        for ship, row in Table(form, "bots", ships, _ROW, _COLUMNS, spare=92):
            self._ship_row(row, ship)
        if form.button("Add a bot…", primary=True, enabled=enabled):
            self._app.dialog = AddBotDialog(session)
        form.heading("Add a scripted sparring partner")
        if pilot := form.choice("", {p: p.title() for p in PARTNERS}, "", PARTNERS, enabled):
            session.pending.ask(requests.AddPartner(pilot))

    def _ship_row(self, row: Row, ship: ShipStyle) -> None:
        session, standing = self._session, self._session.standings.get(ship.seat)
        notes = [f"in {ship.owner}’s squad"] if ship.owner else []
        if ship.kind == "script":
            notes.append("scripted: it never learns")
        elif standing:
            notes.append(f"{short_number(standing.practised)} h practised")
            if standing.held_back:
                notes.append("matching the people")
            elif standing.strength:
                notes.append(f"strength {strength_text(*standing.strength)}")
        buttons = _name_and_buttons(row, ship, " · ".join(notes))
        if ship.kind == "bot":
            adoption_button(buttons, session, ship.name)
        else:
            buttons.take()
        name, tip = f"Remove {ship.name}", "It is saved first" if ship.kind == "bot" else ""
        allowed = session.admin or not ship.squad or session.owns(ship.name)
        if buttons.button(
            "Remove", name=name, enabled=allowed and session.may_change_bots, tip=tip
        ):
            session.pending.ask(requests.Remove(ship.name))

    def _people(self, form: Form) -> None:
        session, ask = self._session, self._session.pending.ask
        bans = session.pending.latest(requests.ListBans(), 5) if session.admin else None
        people: list[Person | str] = [*session.roster.people, *(bans.names if bans else ())]
        for who, row in Table(
            form, "people", people, _ROW, _COLUMNS, spare=0 if session.admin else 34
        ):
            if isinstance(who, Person):
                self._person(row, who)
                continue
            buttons = _name_and_buttons(row, ShipStyle(0, who, "person", theme.FAINT), "banned")
            if buttons.button("Unban", name=f"Unban {who}"):
                ask(requests.Unban(who))
        if not session.admin and form.button("Enter the admin code…"):
            self._app.dialog = Prompt(session, "Enter the admin code", requests.Elevate)

    def _person(self, row: Row, person: Person) -> None:
        session, myself = self._session, person.name == self._session.welcome.name
        notes = ["watching" if person.seat is None else "flying"]
        notes = notes if person.connected else ["away: the seat is held"]
        notes += ["admin"] * person.admin + ["you"] * myself
        who = ShipStyle(0, person.name, "person", COLOURS[person.colour])
        buttons = _name_and_buttons(row, who, " · ".join(notes))
        if not session.admin or myself:
            return
        if buttons.button("Kick", name=f"Kick {person.name}"):
            session.pending.ask(requests.Kick(person.name))
        if buttons.button("Ban", name=f"Ban {person.name}"):
            question = f"{person.name} will be sent away, and cannot return until you unban them."
            request = requests.Kick(person.name, ban=True)
            self._app.dialog = Confirmation(session, "Ban", question, request)

    def _history(self, form: Form) -> None:
        log = self._session.pending.latest(requests.ReadLog(100), 5)
        with form.scrolling("history") as rows:
            for entry in reversed(log.entries if log else ()):
                when = time.strftime("%d %b %H:%M", time.localtime(entry.time))
                row = rows.row(17, 1, 4)
                row.text(when, 11, theme.FAINT)
                deed = Form(form.ui, row.take(), 6)
                deed.note(f"{entry.who or SERVER} {entry.text}", 12, theme.TEXT)
                rows.y = deed.y


def _name_and_buttons(row: Row, who: ShipStyle, note: str) -> Row:
    """Draw a name over a note, and return the places for two buttons."""
    badge(row.ui, who, row.take().center, 10)
    row.titled(who.name, note, 13)
    return Row(row.ui, row.take().inflate(6, -14), 1, 1, gap=4)
