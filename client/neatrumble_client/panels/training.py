"""The sliders: the styles asked of the bots and what they are paid for, beside what they do."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pygame import FRect

from neatrumble_client.panels.advice import AdviceMenus
from neatrumble_client.panels.readouts import draw_amounts, draw_rate
from neatrumble_client.panels.squads import adoption_button
from neatrumble_client.panels.testing import TestFights
from neatrumble_client.state.session import Measures, Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import split
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.signed_slider import SignedSliders, draw_ends, draw_value
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.dials import DIAL_NAMES
from neatrumble_shared.rewards import TEMPERAMENT_COSTS, TEMPERAMENTS, TERMS
from neatrumble_shared.wire.messages import OwnSquad, Setting
from neatrumble_shared.wire.requests import Advise, Steer, Undo

_DETENT = 0.05  # of half the bar: this near the middle is 0
_REST_SECONDS = 0.4  # so that one drag is one step to undo
_TRACK = 194
_TERMS = {term.name: term for term in TERMS}
_PAYMENTS = [term for term in TERMS if term.name not in DIAL_NAMES]
_PAGES = {"advice": "Advice", "styles": "Styles", "payments": "Payments"}
_PAGE_TIPS = {
    "advice": "Rules, which the bots follow at once, and which evolution then judges",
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


class TrainingPanel:
    def __init__(self, session: Session) -> None:
        self._session, self._scope = session, _Scope()
        self._known_squads: set[str] = set()
        self.page = "styles"
        self._menus, self._tests = AdviceMenus(), TestFights(session)
        self._sliders = SignedSliders(self._steer, _REST_SECONDS, value_at, position_of)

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

    def draw(self, form: Form) -> None:
        session = self._session
        self._choose_scope(form.row(28, 3.3, 1.15, 1))
        bot = self._scope.bot
        settings = session.sliders.shared | session.sliders.bots.get(bot or "", {})
        history: Sequence[Measures] = session.inspection.history if bot else session.history
        if squad := self.squad:
            settings, history = squad.sliders, session.squad_histories.get(squad.name, ())
        self.page, told = (
            form.choice("Page", _PAGES, self.page, _PAGE_TIPS),
            squad or session.sliders,
        )
        spare = self._tests.height(*self._scope) + form.gap
        if self.page == "advice":
            given = [one for name, own in told.advice.items() if bot in (None, name) for one in own]
            menus = Form(form.ui, form.rest(spare), 6)
            self._menus.draw(menus, given, self._advise, session.may_change_bots)
        else:
            self._presets(form, {term: setting.value for term, setting in settings.items()})
            page = self._styles if self.page == "styles" else self._payments
            page(Form(form.ui, form.rest(spare), 0), settings, history)
        self._tests.draw(form, *self._scope, told.undoable)

    def _advise(self, rule: str, pinned: bool | None) -> None:
        self._session.pending.ask(Advise(rule, *self._scope, bool(pinned), pinned is None))

    def _applies(self, term: str) -> bool:
        """Whether a payment can be earned in this game, by these bots."""
        roster, in_squad = self._session.roster, self._scope.squad is not None
        needs = {
            "hill": roster.mode == "hill",
            "together": roster.teams or in_squad,
            "guard": in_squad,
        }
        return bool(needs.get(term, True))

    def _styles(
        self, form: Form, settings: dict[str, Setting], history: Sequence[Measures]
    ) -> None:
        ui, height = form.ui, min(form.area.h / len(DIAL_NAMES), 100)
        for name in DIAL_NAMES:
            row = form.take(height).inflate(0, -8)
            ui.box(row, theme.ROW)
            left, right = split(row.inflate(-20, -12), _TRACK, 158, gap=20)
            title = ui.text(_TERMS[name].label, (left.x, left.y + 9), 13, bold=True)
            track, x = FRect(left.x, left.centery, _TRACK, 9), max(left.x + 98, title.right + 8)
            caption = FRect(x, left.y + 2, track.right + 10 - x, 14)
            value = self._slider(ui, track, caption, name, settings[name])
            least, most = _DIAL_ENDS[name]
            for label, anchor in ((least, "midleft"), ("their way", "center"), (most, "midright")):
                at = getattr(track.move(0, 18), anchor)
                ui.text(label, at, 11, theme.MUTED, anchor=anchor)
            draw_amounts(ui, right, name, value, [second.dials[name] for second in history])

    def _payments(
        self, form: Form, settings: dict[str, Setting], history: Sequence[Measures]
    ) -> None:
        ui, head = form.ui, form.row(22, 1, 1, gap=0)
        draw_ends(head)
        head.text("WHAT THEY DO", 10, theme.MUTED, bold=True, anchor="midright")
        terms = [term for term in _PAYMENTS if self._applies(term.name)]
        for term in terms:
            row = form.take(min((form.area.h - 22) / len(terms), 54))
            top = row.centery - 9
            label = ui.text(term.label, (row.x, top), 12, bold=True)
            ui.text(term.meaning, (label.right + 7, top), 11, theme.MUTED, room=308 - label.w)
            track = FRect(row.x + 2, row.centery + 4, _TRACK, 9)
            caption = FRect(track.right + 10, track.y, 109, track.h)
            self._slider(ui, track, caption, term.name, settings[term.name])
            draw_rate(ui, row, term, [second.behaviour[term.name] for second in history])

    def _choose_scope(self, row: Row) -> None:
        session, squad = self._session, self.squad
        options = {_Scope(): "Shared bots" if session.roster.squads else "All bots"}
        options |= {_Scope(squad=name): f"{name} · private" for name in session.squads}
        options |= {_Scope(name): name for name, bot in session.seats.bots.items() if not bot.squad}
        chosen = self._scope if self._scope in options else _Scope()
        self._scope = row.cycler("Bot", options, chosen)
        if self._scope != chosen:
            self._sliders.drag = None
        adoption_button(row, session, self.bot)
        last = (squad or session.sliders).undoable
        if row.button("Undo", enabled=bool(last), tip=f"Take back {last}" if last else ""):
            session.pending.ask(Undo(self._scope.squad))

    def _steer(self, changes: dict[str, float], preset: str | None = None) -> None:
        self._session.pending.ask(Steer(changes, self._scope.bot, preset, self._scope.squad))

    def _presets(self, form: Form, values: dict[str, float]) -> None:
        row = form.row(24, *(len(name) + 4 for name in TEMPERAMENTS), gap=4)
        for name, rewards in TEMPERAMENTS.items():
            enabled, cost = self._session.may_change_bots, TEMPERAMENT_COSTS.get(name, "")
            if row.button(
                name.title(), selected=rewards == values, enabled=enabled, tip=cost, size=12
            ):
                self._steer({}, name)
                self._session.pending.toasts.tell(cost)

    def _slider(self, ui: Ui, track: FRect, caption: FRect, term: str, setting: Setting) -> float:
        """Return the value that it shows."""
        value = self._sliders.draw(ui, track, term, setting.value, self._session.may_change_bots)
        draw_value(ui, caption.midleft, value)
        if setting.mover:
            ui.text(setting.mover, caption.move(37, 0).midleft, 11, theme.GOLD, room=caption.w - 37)
        return value
