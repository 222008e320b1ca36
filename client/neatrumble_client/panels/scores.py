"""The scoreboard and the kill feed."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.art.sprites import craft
from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.roster import RosterView, ShipStyle
from neatrumble_client.state.timeline import GameEvent, RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, Point
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.events import KILLED
from neatrumble_shared.rules import MINE, ROCKET

_LEADERS = 8
_ROW = 21
_KILL_SECONDS = 6.0
_VERBS = {ROCKET: "rocketed", MINE: "mined"}


def badge(ui: Ui, who: ShipStyle, at: Point, radius: float = 8) -> None:
    ui.picture(craft(who.kind, who.colour, ui.pixels(radius)), at)


def leaders(
    ships: Iterable[ShipView], own_seat: int | None, count: int
) -> list[tuple[int, ShipView]]:
    """So many of the best, and oneself, each with its place."""
    ranked = enumerate(sorted(ships, key=lambda ship: (-ship.score, ship.seat)), start=1)
    return [(place, ship) for place, ship in ranked if place <= count or ship.seat == own_seat]


def draw_scoreboard(ui: Ui, session: GameView, state: RenderState) -> int | None:
    """The leaders, and oneself. Return the seat whose row was clicked."""
    seats, own_seat = session.seats, session.own_seat
    listed = leaders(state.ships.values(), own_seat, _LEADERS)
    box = FRect(12, 12, 196, 40 + _ROW * len(listed))
    ui.box(box, theme.GLASS, theme.EDGE, 10)
    rows = Column(box.inflate(-12, -12), 0)
    ui.heading(_goal(session, state), rows.take(26).inflate(-14, 0))
    picked = None
    for place, ship in listed:
        row, who = rows.take(_ROW), seats[ship.seat]
        standing = session.standings.get(ship.seat)
        tip = f"{standing.kills} kills, {standing.deaths} deaths. " if standing else ""
        tip += "Click to inspect." if who.kind == "bot" and standing else "Click to follow."
        if ui.row(f"score:{who.name}", row, ship.seat == own_seat, tip):
            picked = ship.seat
        ink = theme.TEXT if ship.alive or ship.seat in state.hidden else theme.FAINT
        ui.text(str(place), (row.x + 19, row.centery), 11, theme.FAINT, anchor="midright")
        badge(ui, who, (row.x + 34, row.centery), 7)
        ui.text(who.name, (row.x + 48, row.centery), 12, ink, bold=who.kind == "person", room=104)
        ui.text(
            str(ship.score), (row.right - 8, row.centery), 13, ink, bold=True, anchor="midright"
        )
    return picked


def _goal(session: GameView, state: RenderState) -> str:
    label, round_ = f"Round {state.snapshot.round + 1}", state.snapshot.state
    if round_.goal != "kills":
        return f"{label} · pilots"
    target = session.roster.winning_score
    return f"{label} · first to {target}" if target else "Endless round"


class _Kill(NamedTuple):
    words: list[tuple[str, theme.Colour]]
    concerns_me: bool
    time: float


class KillFeed:
    def __init__(self) -> None:
        self.death_message = ""  # how one's own ship last died
        self._kills: deque[_Kill] = deque(maxlen=5)

    def note(self, event: GameEvent, seats: RosterView, own_seat: int | None, now: float) -> None:
        who, other = seats[event.seat], seats[event.other]
        if event.kind == KILLED:
            victim = (who.name, who.colour)
            if event.other in (event.seat, -1):
                how = "hit an asteroid" if event.weapon < 0 else "blew up"
                words, message = [victim, (how, theme.MUTED)], f"You {how}"
            else:
                verb = _VERBS.get(event.weapon, "shot")
                words = [(other.name, other.colour), (verb, theme.MUTED), victim]
                message = f"{other.name} {verb} you"
            if event.seat == own_seat:
                self.death_message = message
            self._kills.append(_Kill(words, own_seat in (event.seat, event.other), now))

    def draw(self, ui: Ui, view: FRect) -> None:
        top = 58.0
        for kill in self._kills:
            if ui.now - kill.time < _KILL_SECONDS:
                width = sum(ui.width_of(word, 12) + 5 for word, _ in kill.words)
                box = FRect(view.right - width - 27, top, width + 15, 22)
                ui.box(box, theme.GLASS, theme.GOLD if kill.concerns_me else None)
                x = box.x + 10
                for word, colour in kill.words:
                    x = ui.text(word, (x, box.centery), 12, colour).right + 5
                top += 25
