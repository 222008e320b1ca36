"""The sliders: what the bots are paid for, beside what they now do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.state.session import HISTORY_SECONDS, Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import short_number, sparkline
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rewards import TEMPERAMENTS, TERMS, Term
from neatrumble_shared.wire.messages import Setting
from neatrumble_shared.wire.requests import Adopt, Steer, Undo

_DETENT = 0.05  # of half the bar: this near the middle is 0
_REST_SECONDS = 0.4


def position_of(value: float) -> float:
    """The bar grows with the square root, so that the small usual values can be seen and set."""
    return math.copysign(math.sqrt(abs(value)), value)


def value_at(position: float) -> float:
    reach = min(abs(position), 1.0)
    return 0.0 if reach < _DETENT else math.copysign(max(round(reach**2, 2), 0.01), position)


def measured(term: Term, rate: float) -> str:
    return f"{rate:.0%}" if term.unit == "share" else f"{short_number(rate * 60)} /min"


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
        self._drag: _Drag | None = None

    def draw(self, ui: Ui, area: FRect) -> None:
        session, rows = self._session, Column(area, 6)
        self._choose_bot(ui, rows.take(28))
        owner = session.seats.bots[self.bot].owner if self.bot else None
        enabled = session.may_change_bots and owner in (None, session.welcome.name)
        settings = session.sliders.shared | session.sliders.bots.get(self.bot or "", {})
        self._presets(ui, rows.take(24), settings, enabled)
        head = rows.take(16, 0)
        ui.text("PUNISH", head.midleft, 10, theme.BAD, bold=True)
        ui.text(
            "REWARD", (head.x + 196, head.centery), 10, theme.GOOD, bold=True, anchor="midright"
        )
        ui.text("WHAT THEY DO", head.midright, 10, theme.MUTED, bold=True, anchor="midright")
        history = session.inspection.behaviour if self.bot else session.behaviour
        height = min((area.bottom - rows.y - 20) / len(TERMS), 46)
        for term in TERMS:
            row = rows.take(height, 0)
            self._slider(ui, row, term, settings[term.name], enabled)
            _behaviour(ui, row, term, [second.get(term.name, 0.0) for second in history])
        ui.text(self._practice(), (area.x, area.bottom - 5), 11, theme.MUTED, room=area.w)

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

    def _slider(self, ui: Ui, row: FRect, term: Term, setting: Setting, enabled: bool) -> None:
        top = row.centery - 7
        label = ui.text(term.label, (row.x, top), 12, bold=True)
        ui.text(term.meaning, (label.right + 7, top), 11, theme.MUTED, room=308 - label.w)
        track = FRect(row.x + 2, row.centery + 4, 194, 9)
        value = self._shown_value(ui, term.name, setting)
        grip = track.inflate(16, 16)
        if enabled and ui.held(f"slider:{term.name}", grip):
            value = value_at((ui.pointer.at[0] - track.centerx) / (track.w / 2))
            self._dragged(ui, term.name, value)
        colour = theme.GOOD if value > 0 else theme.BAD if value < 0 else theme.FAINT
        knob = track.centerx + position_of(value) * track.w / 2
        ui.box(track, theme.HOVER if enabled and ui.hovering(grip) else theme.RAISED, radius=4)
        ui.fill(
            FRect(min(knob, track.centerx), track.y, abs(knob - track.centerx), track.h), colour
        )
        ui.fill(FRect(track.centerx - 0.5, track.y - 1, 1, track.h + 2), theme.MUTED)
        ui.box(
            FRect(knob - 3, track.y - 3, 6, 15), theme.WHITE if enabled else theme.FAINT, radius=3
        )
        number = f"{value:+.2f}" if value else "0"
        ui.text(number, (track.right + 10, track.centery), 11, colour, bold=True)
        if setting.mover:
            at = (track.right + 47, track.centery)
            ui.text(setting.mover, at, 11, theme.GOLD, room=72)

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


def _behaviour(ui: Ui, row: FRect, term: Term, rates: Sequence[float]) -> None:
    if rates:
        at = (row.right, row.centery - 7)
        ui.text(measured(term, rates[-1]), at, 11, theme.TEXT, anchor="midright")
        chart = FRect(row.right - 70, row.centery + 2, 70, 12)
        ui.picture(sparkline(ui.place(chart).size, tuple(rates), HISTORY_SECONDS), chart.center)
        ui.hovering(chart.inflate(0, 20), "Measured over the last 5 s. The line shows a minute.")


def adoption_button(ui: Ui, rect: FRect, session: Session, bot: str | None) -> None:
    owner = session.seats.bots[bot].owner if bot else None
    held = owner == session.welcome.name or (owner is not None and session.admin)
    tip = "An adopted bot’s sliders are yours alone" + ("" if bot else ". Choose a bot first.")
    enabled = bot is not None and session.may_change_bots and (held or owner is None)
    label = "Release" if held else "Adopt"
    if ui.button(label, rect, name=f"{label} {bot}", enabled=enabled, tip=tip) and bot:
        session.pending.ask(Adopt(bot, keep=not held))
