"""The sliders: the styles asked of the bots and what they are paid for, beside what they do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.panels.readouts import draw_amounts, draw_rate
from neatrumble_client.state.session import Measures, Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.rewards import TEMPERAMENTS, TERMS
from neatrumble_shared.wire.messages import Setting
from neatrumble_shared.wire.requests import Adopt, Steer, Undo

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


class _Drag(NamedTuple):
    bot: str | None
    term: str
    value: float
    since: float
    sent: bool


class TrainingPanel:
    def __init__(self, session: Session) -> None:
        self.bot: str | None = None  # whose sliders these are; None for all the bots'
        self._session = session
        self._page = "styles"
        self._drag: _Drag | None = None

    def draw(self, ui: Ui, area: FRect) -> None:
        session, rows = self._session, Column(area, 6)
        self._choose_bot(ui, rows.take(28))
        owner = session.seats.bots[self.bot].owner if self.bot else None
        enabled = session.may_change_bots and owner in (None, session.welcome.name)
        settings = session.sliders.shared | session.sliders.bots.get(self.bot or "", {})
        self._presets(ui, rows.take(24), settings, enabled)
        self._page = ui.choice("Page", rows.take(26), _PAGES, self._page, _PAGE_TIPS)
        history = session.inspection.history if self.bot else session.history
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
            ui.text(_TERMS[name].label, (left.x, left.y + 9), 13, bold=True)
            track = FRect(left.x, left.centery, _TRACK, 9)
            value = self._slider(ui, track, name, settings[name], enabled)
            _caption(ui, FRect(left.x + 98, left.y + 2, _TRACK - 88, 14), value, settings[name])
            least, most = _DIAL_ENDS[name]
            for label, anchor in ((least, "midleft"), ("their way", "center"), (most, "midright")):
                at = getattr(track.move(0, 18), anchor)
                ui.text(label, at, 11, theme.MUTED, anchor=anchor)
            draw_amounts(ui, right, name, value, [second.dials[name] for second in history])
        ui.paragraph(self._dial_note(), (rows.area.x, rows.y + 2), rows.area.w, 12, theme.GOLD)

    def _dial_note(self) -> str:
        session, pulse = self._session, self._session.link.pulse
        learning = (
            [name for name in pulse.learning_dials if self.bot in (None, name)] if pulse else []
        )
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

    def _choose_bot(self, ui: Ui, row: FRect) -> None:
        session = self._session
        options: dict[str | None, str] = {None: "All bots"}
        for name, bot in session.seats.bots.items():
            options[name] = f"{name} ({bot.owner}’s)" if bot.owner else name
        scope, adopt, undo = split(row, 3.3, 1.15, 1)
        self.bot = ui.cycler("Bot", scope, options, self.bot if self.bot in options else None)
        adoption_button(ui, adopt, session, self.bot)
        tip = "Take back the last load or move of the sliders"
        if ui.button("Undo", undo, enabled=session.sliders.undoable, tip=tip):
            session.pending.ask(Undo())

    def _presets(self, ui: Ui, row: FRect, settings: dict[str, Setting], enabled: bool) -> None:
        values = {term: setting.value for term, setting in settings.items()}
        cells = split(row, *(len(name) + 4 for name in TEMPERAMENTS), gap=4)
        for (name, rewards), cell in zip(TEMPERAMENTS.items(), cells, strict=True):
            if ui.button(name.title(), cell, selected=rewards == values, enabled=enabled, size=12):
                self._session.pending.ask(Steer(bot=self.bot, preset=name))

    def _slider(self, ui: Ui, track: FRect, term: str, setting: Setting, enabled: bool) -> float:
        """Return the value that it shows."""
        value, grip = self._shown_value(ui, term, setting), track.inflate(16, 16)
        if enabled and ui.held(f"slider:{term}", grip):
            value = value_at(term, (ui.pointer.at[0] - track.centerx) / (track.w / 2))
            self._dragged(ui, term, value)
        knob = track.centerx + position_of(term, value) * track.w / 2
        ui.box(track, theme.HOVER if enabled and ui.hovering(grip) else theme.RAISED, radius=4)
        bar = FRect(min(knob, track.centerx), track.y, abs(knob - track.centerx), track.h)
        ui.fill(bar, _colour(value))
        ui.fill(FRect(track.centerx - 0.5, track.y - 1, 1, track.h + 2), theme.MUTED)
        ui.box(
            FRect(knob - 3, track.y - 3, 6, 15), theme.WHITE if enabled else theme.FAINT, radius=3
        )
        return value

    def _dragged(self, ui: Ui, term: str, value: float) -> None:
        """Send a value when the hand rests or lets go, so that one drag is one step to undo."""
        drag = self._drag
        if drag is None or ui.pointer.pressed or drag[:3] != (self.bot, term, value):
            drag = _Drag(self.bot, term, value, ui.now, sent=False)
        if not drag.sent and (ui.pointer.released or ui.now - drag.since > _REST_SECONDS):
            drag = drag._replace(since=ui.now, sent=True)
            self._session.pending.ask(Steer({term: value}, self.bot))
        self._drag = drag

    def _shown_value(self, ui: Ui, term: str, setting: Setting) -> float:
        """A bar stays where it was let go until the server has had time to agree."""
        drag = self._drag
        if drag is None or not drag.sent or (drag.bot, drag.term) != (self.bot, term):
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


def _colour(value: float) -> theme.Colour:
    return theme.GOOD if value > 0 else theme.BAD if value < 0 else theme.FAINT


def _caption(ui: Ui, row: FRect, value: float, setting: Setting) -> None:
    ui.text(f"{value:+.2f}" if value else "0", row.midleft, 11, _colour(value), bold=True)
    if setting.mover:
        ui.text(setting.mover, (row.x + 37, row.centery), 11, theme.GOLD, room=row.w - 37)


def adoption_button(ui: Ui, rect: FRect, session: Session, bot: str | None) -> None:
    owner = session.seats.bots[bot].owner if bot else None
    held = owner == session.welcome.name or (owner is not None and session.admin)
    tip = "An adopted bot’s sliders are yours alone" + ("" if bot else ". Choose a bot first.")
    enabled = bot is not None and session.may_change_bots and (held or owner is None)
    label = "Release" if held else "Adopt"
    if ui.button(label, rect, name=f"{label} {bot}", enabled=enabled, tip=tip) and bot:
        session.pending.ask(Adopt(bot, keep=not held))
