"""Who is in the arena, and how the game is run."""

import time

from pygame import FRect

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
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.strength import strength_text
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Entries, Entry, Names, Person

PARTNERS = {
    "turret": "Stands still and shoots",
    "hunter": "Chases and shoots straight",
    "ace": "Circles and leads its shots",
    "miner": "Backs away, laying mines",
    "orbiter": "Circles at a distance, firing",
}
_TABS = {name: name for name in ("Bots", "People", "Game", "History")}
_ROW = 38


class ArenaPanel:
    bot = None

    def __init__(self, app: App, session: Session) -> None:
        self._app, self._session = app, session
        self._host = HostControls(app, session)
        self._tab = "Bots"
        self._bans: list[str] = []
        self._log: list[Entry] = []
        self._asked_at = -1e9

    def draw(self, ui: Ui, area: FRect) -> None:
        rows = Column(area)
        tab = ui.choice("Tab", rows.take(28), _TABS, self._tab)
        if tab != self._tab or ui.now - self._asked_at > 5:
            self._tab, self._asked_at = tab, ui.now
            self._refresh()
        pages = {"Bots": self._bots, "People": self._people, "Game": self._host.draw}
        pages.get(tab, self._history)(ui, rows)

    def _refresh(self) -> None:
        def take(result: Names | Entries) -> None:
            if isinstance(result, Names):
                self._bans = result.names
            else:
                self._log = result.entries

        def ignore(_reason: str) -> None:
            """Nobody asked for this, and a banner already tells of a lost link or database."""

        ask = self._session.pending.ask
        if self._tab == "People" and self._session.admin:
            ask(requests.ListBans(), take, ignore)
        elif self._tab == "History":
            ask(requests.ReadLog(100), take, ignore)

    def _bots(self, ui: Ui, rows: Column) -> None:
        session, enabled = self._session, self._session.may_change_bots
        self._draw_levels(ui, rows)
        ships = [*session.seats.bots.values(), *session.seats.partners]
        ui.heading(f"{len(session.seats.bots)} bots", rows.take(18, 2))
        with ui.scrolling("bots", rows.rest(spare=94), len(ships) * _ROW) as listed:
            for ship in ships:
                self._ship_row(ui, listed.take(_ROW), ship)
        if ui.button("Add a bot…", rows.take(30), primary=True, enabled=enabled):
            self._app.dialog = AddBotDialog(session)
        ui.heading("Add a scripted sparring partner", rows.take(18, 4))
        cells = split(rows.take(26), *[1] * len(PARTNERS), gap=4)
        for (pilot, habit), cell in zip(PARTNERS.items(), cells, strict=True):
            if ui.button(pilot.title(), cell, enabled=enabled, tip=habit, size=12):
                session.pending.ask(requests.AddPartner(pilot))

    def _draw_levels(self, ui: Ui, rows: Column) -> None:
        session, enabled = self._session, self._session.may_change_bots
        ui.heading("Set the level of the bots", rows.take(16, 4))
        cells = split(rows.take(26), *[1] * len(SHARED_LEVELS))
        for (ref, label), cell in zip(SHARED_LEVELS.items(), cells, strict=True):
            tip = f"Load {ref}. The present bots are saved first."
            if ui.button(label, cell, enabled=enabled, tip=tip):
                load = requests.Load(ref)
                self._app.dialog = LoadConfirmation(session, load, f"The {label} level")
        matched = session.roster.matched
        tip = "Each flies at the strength that gives the nearest person a kill for a death"
        if ui.toggle("Hold these bots back to match us", rows.take(22), matched, tip) != matched:
            session.pending.ask(requests.MatchMe(not matched))

    def _ship_row(self, ui: Ui, row: FRect, ship: ShipStyle) -> None:
        session, standing = self._session, self._session.standings.get(ship.seat)
        notes = [f"in {ship.owner}’s squad"] if ship.owner else []
        if ship.kind == "script":
            notes.append("scripted: it never learns")
        elif standing:
            notes.append(f"{short_number(standing.practised)} h practised")
            if standing.held_to is not None:
                notes.append(f"held back to {standing.held_to:.2g}")
            elif standing.strength:
                notes.append(f"strength {strength_text(*standing.strength)}")
        adopt, remove = _person_row(ui, row, ship, " · ".join(notes))
        if ship.kind == "bot":
            adoption_button(ui, adopt, session, ship.name)
        name, tip = f"Remove {ship.name}", "It is saved first" if ship.kind == "bot" else ""
        allowed = session.admin or not ship.squad or session.owns(ship.name)
        if ui.button(
            "Remove", remove, name=name, enabled=allowed and session.may_change_bots, tip=tip
        ):
            session.pending.ask(requests.Remove(ship.name))

    def _people(self, ui: Ui, rows: Column) -> None:
        session = self._session
        people, bans = session.roster.people, self._bans if session.admin else []
        height = (len(people) + len(bans)) * _ROW
        with ui.scrolling("people", rows.rest(spare=38), height) as listed:
            for person in people:
                self._person(ui, listed.take(_ROW), person)
            for name in bans:
                who = ShipStyle(0, name, "person", theme.FAINT)
                _, cell = _person_row(ui, listed.take(_ROW), who, "banned")
                if ui.button("Unban", cell, name=f"Unban {name}"):
                    session.pending.ask(requests.Unban(name), lambda _: self._refresh())
        if not session.admin and ui.button("Enter the admin code…", rows.take(30)):
            self._app.dialog = Prompt(
                session.pending, "Become an admin", "Admin code", requests.Elevate
            )

    def _person(self, ui: Ui, row: FRect, person: Person) -> None:
        session, myself = self._session, person.name == self._session.welcome.name
        notes = ["watching" if person.seat is None else "flying"]
        notes = notes if person.connected else ["away: the seat is held"]
        notes += ["admin"] * person.admin + ["you"] * myself
        who = ShipStyle(0, person.name, "person", COLOURS[person.colour])
        kick, ban = _person_row(ui, row, who, " · ".join(notes))
        if not session.admin or myself:
            return
        if ui.button("Kick", kick, name=f"Kick {person.name}"):
            session.pending.ask(requests.Kick(person.name))
        if ui.button("Ban", ban, name=f"Ban {person.name}"):
            question = f"{person.name} will be sent away, and cannot return until you unban them."
            request = requests.Kick(person.name, ban=True)
            self._app.dialog = Confirmation(session.pending, "Ban", question, request)

    def _history(self, ui: Ui, rows: Column) -> None:
        view = rows.rest()
        room = view.w - 92
        texts = [f"{entry.who or SERVER} {entry.text}" for entry in reversed(self._log)]
        heights = [len(ui.wrap(text, 12, room)) * 17 + 6 for text in texts]
        with ui.scrolling("history", view, sum(heights)) as listed:
            for entry, text, height in zip(reversed(self._log), texts, heights, strict=True):
                if (row := listed.take(height)).colliderect(view):
                    when = time.strftime("%d %b %H:%M", time.localtime(entry.time))
                    ui.text(when, (row.x, row.y + 9), 11, theme.FAINT)
                    ui.paragraph(text, (row.x + 80, row.y), room, 12)


def _person_row(ui: Ui, row: FRect, who: ShipStyle, note: str) -> tuple[FRect, FRect]:
    """Draw a name over a note, and return the places for two buttons."""
    badge(ui, who, (row.x + 12, row.centery), 10)
    ui.text(who.name, (row.x + 32, row.y + 11), 13, bold=True, room=row.w - 176)
    place = ui.text(note, (row.x + 32, row.y + 27), 11, theme.MUTED, room=row.w - 176)
    ui.hovering(place, note)  # it may have been cut short
    last = FRect(row.right - 68, row.y + 7, 68, 24)
    return last.move(-72, 0), last
