"""The sliders: the styles asked of the bots and what they are paid for, beside what they do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.panels.readouts import draw_amounts, draw_rate
from neatrumble_client.panels.squads import adoption_button
from neatrumble_client.state.session import Measures, Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.signed_slider import dragged_to, draw_slider, sign_colour
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.rewards import TEMPERAMENTS, TERMS
from neatrumble_shared.wire.messages import OwnSquad, Setting
from neatrumble_shared.wire.requests import Steer, Undo

_DETENT = 0.05  # of half the bar: this near the middle is 0
_REST_SECONDS = 0.4
_TRACK = 194
_TERMS = {term.name: term for term in TERMS}
_PAYMENTS = [term for term in TERMS if term.name not in DIAL_NAMES]
_PAGES = {"styles": "Styles", "payments": "Payments"}
_PAGE_TIPS = {
    "styles": "Dials, which the bots answer within seconds",
    "payments": "Rewards and punishments, which practice works toward over minutes",
}
_DIAL_ENDS = {
    "speed": ("still", "flat out"),
    "approach": ("far off", "close in"),
    "fire": ("never", "always"),
    "mine": ("never", "always"),
    "beacon": ("far off", "at it"),
}


def position_of(term: str, value: float) -> float:
    """A payment's bar grows with the square root, so that the small usual values can be set."""
    return value if term in DIAL_NAMES else math.copysign(math.sqrt(abs(value)), value)


def value_at(term: str, position: float) -> float:
    reach = min(abs(position), 1.0)
    size = reach if term in DIAL_NAMES else reach**2
    return 0.0 if reach < _DETENT else math.copysign(max(round(size, 2), 0.01), position)


class _Scope(NamedTuple):
    """Whose sliders are shown: one shared bot's, a squad's, or else all the shared bots'."""

    bot: str | None = None
    squad: str | None = None


class _Drag(NamedTuple):
    scope: _Scope
    term: str
    value: float
    since: float
    sent: bool


class TrainingPanel:
    def __init__(self, session: Session) -> None:
        self._session, self._scope = session, _Scope()
        self._known_squads: set[str] = set()
        self._page = "styles"
        self._drag: _Drag | None = None

    @property
    def squad(self) -> OwnSquad | None:
        """The chosen one. A squad that this person has just founded or adopted is chosen."""
        owned = {name for name, squad in self._session.squads.items() if squad.owned}
        if new := owned - self._known_squads:
            self._scope = _Scope(squad=min(new))
        self._known_squads = owned
        return self._session.squads.get(self._scope.squad or "")

    @property
    def bot(self) -> str | None:
        """The chosen bot, which may be all there is to the chosen squad."""
        bots, (bot, squad) = self._session.seats.bots, self._scope
        members = [ship.name for ship in bots.values() if squad and ship.squad == squad]
        return members[0] if len(members) == 1 else bot if bot in bots else None

    def choose_squad(self, name: str) -> None:
        self._known_squads |= self._session.squads.keys()
        self._scope = _Scope(squad=name)

    def draw(self, ui: Ui, area: FRect) -> None:
        session, rows = self._session, Column(area, 6)
        self._choose_scope(ui, rows.take(28))
        enabled, bot = session.may_change_bots, self._scope.bot
        settings = session.sliders.shared | session.sliders.bots.get(bot or "", {})
        history: Sequence[Measures] = session.inspection.history if bot else session.history
        if squad := self.squad:
            settings, history = squad.sliders, session.squad_histories.get(squad.name, ())
        self._presets(ui, rows.take(24), settings, enabled)
        self._page = ui.choice("Page", rows.take(26), _PAGES, self._page, _PAGE_TIPS)
        page = self._styles if self._page == "styles" else self._payments
        page(ui, Column(rows.rest(spare=18), 0), settings, enabled, history)
        ui.text(self._practice(), (area.x, area.bottom - 5), 11, theme.MUTED, room=area.w)

    def _styles(
        self,
        ui: Ui,
        rows: Column,
        settings: dict[str, Setting],
        enabled: bool,
        history: Sequence[Measures],
    ) -> None:
        height = min((rows.area.h - 40) / len(DIAL_NAMES), 100)
        for name in DIAL_NAMES:
            row = rows.take(height).inflate(0, -8)
            ui.box(row, theme.ROW)
            left, right = split(row.inflate(-20, -12), _TRACK, 158, gap=20)
            title = ui.text(_TERMS[name].label, (left.x, left.y + 9), 13, bold=True)
            track = FRect(left.x, left.centery, _TRACK, 9)
            value = self._slider(ui, track, name, settings[name], enabled)
            x = max(left.x + 98, title.right + 8)
            _caption(ui, FRect(x, left.y + 2, track.right + 10 - x, 14), value, settings[name])
            least, most = _DIAL_ENDS[name]
            for label, anchor in ((least, "midleft"), ("their way", "center"), (most, "midright")):
                at = getattr(track.move(0, 18), anchor)
                ui.text(label, at, 11, theme.MUTED, anchor=anchor)
            draw_amounts(ui, right, name, value, [second.dials[name] for second in history])
        ui.paragraph(self._dial_note(), (rows.area.x, rows.y + 2), rows.area.w, 12, theme.GOLD)

    def _dial_note(self) -> str:
        session, news = self._session, self.squad or self._session.link.pulse
        learning = [bot for bot in news.learning_dials if self.bot in (None, bot)] if news else []
        if learning:
            who = f"{learning[0]} is" if len(learning) == 1 else f"{len(learning)} bots are"
            when = "That takes one lesson." if session.roster.practice else "Practice is stopped."
            return f"{who} still learning the dials. {when}"
        return ""

    def _payments(
        self,
        ui: Ui,
        rows: Column,
        settings: dict[str, Setting],
        enabled: bool,
        history: Sequence[Measures],
    ) -> None:
        head = rows.take(22)
        ui.text("PUNISH", head.midleft, 10, theme.BAD, bold=True)
        at = (head.x + _TRACK + 2, head.centery)
        ui.text("REWARD", at, 10, theme.GOOD, bold=True, anchor="midright")
        ui.text("WHAT THEY DO", head.midright, 10, theme.MUTED, bold=True, anchor="midright")
        height = min((rows.area.h - head.h) / len(_PAYMENTS), 54)
        for term in _PAYMENTS:
            row, setting = rows.take(height), settings[term.name]
            top = row.centery - 9
            label = ui.text(term.label, (row.x, top), 12, bold=True)
            ui.text(term.meaning, (label.right + 7, top), 11, theme.MUTED, room=308 - label.w)
            track = FRect(row.x + 2, row.centery + 4, _TRACK, 9)
            value = self._slider(ui, track, term.name, setting, enabled)
            _caption(ui, FRect(track.right + 10, track.y, 109, track.h), value, setting)
            draw_rate(ui, row, term, [second.behaviour[term.name] for second in history])

    def _choose_scope(self, ui: Ui, row: FRect) -> None:
        session, squad = self._session, self.squad
        options = {_Scope(): "Shared bots" if session.roster.squads else "All bots"}
        options |= {_Scope(squad=name): f"{name} · private" for name in session.squads}
        options |= {_Scope(name): name for name, bot in session.seats.bots.items() if not bot.squad}
        cycler, adopt, undo = split(row, 3.3, 1.15, 1)
        chosen = self._scope if self._scope in options else _Scope()
        self._scope = ui.cycler("Bot", cycler, options, chosen)
        adoption_button(ui, adopt, session, self.bot)
        tip = "Take back the last load or move of these sliders"
        if ui.button("Undo", undo, enabled=(squad or session.sliders).undoable, tip=tip):
            session.pending.ask(Undo(self._scope.squad))

    def _steer(self, changes: dict[str, float], preset: str | None = None) -> None:
        self._session.pending.ask(Steer(changes, self._scope.bot, preset, self._scope.squad))

    def _presets(self, ui: Ui, row: FRect, settings: dict[str, Setting], enabled: bool) -> None:
        values = {term: setting.value for term, setting in settings.items()}
        cells = split(row, *(len(name) + 4 for name in TEMPERAMENTS), gap=4)
        for (name, rewards), cell in zip(TEMPERAMENTS.items(), cells, strict=True):
            if ui.button(name.title(), cell, selected=rewards == values, enabled=enabled, size=12):
                self._steer({}, name)

    def _slider(self, ui: Ui, track: FRect, term: str, setting: Setting, enabled: bool) -> float:
        """Return the value that it shows."""
        value = self._shown_value(ui, term, setting)
        if enabled and (position := dragged_to(ui, f"slider:{term}", track)) is not None:
            value = value_at(term, position)
            self._dragged(ui, term, value)
        draw_slider(ui, track, position_of(term, value), enabled)
        return value

    def _dragged(self, ui: Ui, term: str, value: float) -> None:
        """Send a value when the hand rests or lets go, so that one drag is one step to undo."""
        drag = self._drag
        if drag is None or ui.pointer.pressed or drag[:3] != (self._scope, term, value):
            drag = _Drag(self._scope, term, value, ui.now, sent=False)
        if not drag.sent and (ui.pointer.released or ui.now - drag.since > _REST_SECONDS):
            drag = drag._replace(since=ui.now, sent=True)
            self._steer({term: value})
        self._drag = drag

    def _shown_value(self, ui: Ui, term: str, setting: Setting) -> float:
        """A bar stays where it was let go until the server has had time to agree."""
        drag = self._drag
        if drag is None or not drag.sent or (drag.scope, drag.term) != (self._scope, term):
            return setting.value
        if not ui.pointer.down and (drag.value == setting.value or ui.now - drag.since > 1):
            self._drag = None
        return drag.value

    def _practice(self) -> str:
        session = self._session
        pulse = session.link.pulse
        if pulse is None:
            return ""
        births = sum(standing.births for standing in pulse.standings)
        state = "practice is on" if session.roster.practice else "practice is stopped"
        return (
            f"{short_number(pulse.practised)} arena-hours practised · {births:,} births · {state}"
        )


def _caption(ui: Ui, row: FRect, value: float, setting: Setting) -> None:
    ui.text(f"{value:+.2f}" if value else "0", row.midleft, 11, sign_colour(value), bold=True)
    if setting.mover:
        ui.text(setting.mover, (row.x + 37, row.centery), 11, theme.GOLD, room=row.w - 37)
