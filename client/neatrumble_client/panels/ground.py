"""Beside a course: Go, how often the best succeeds, and the sliders or one member's network."""

import pygame
from pygame import FRect

from neatrumble_client.panels.network import choose_module, draw_network
from neatrumble_client.state.ground import GroundView, fault_of
from neatrumble_client.ui import theme
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.signed_slider import SignedSliders, draw_ends, draw_value
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.courses import COURSE_TERMS, TEST_FLIGHTS
from neatrumble_shared.wire.limits import Pace
from neatrumble_shared.wire.requests import JudgeMember, SteerCourse

_PACES: dict[Pace, str] = {"watch": "Real time", "fast": "Fast-forward"}
_PACE_TIPS: dict[Pace, str] = {
    "watch": "Every flight that you see is a real trial. Key F.",
    "fast": "As fast as the server can, with the best flight so far shown now and then. Key F.",
}
_VERDICTS = {"breed": "Breed from it", "remove": "Remove it"}
_VERDICT_TIPS = {
    "breed": "Its child takes the place of the worst",
    "remove": "A child of better members takes its place",
}
_SUCCESS_TIP = f"How often the champion meets the goal, in {TEST_FLIGHTS} flights from fresh starts"
_REST_SECONDS = 0.05  # brief, so that the ranking follows the hand
_STEP = 0.05
_COLUMNS = (132, 190, 38)


class GroundPanel:
    def __init__(self, ground: GroundView) -> None:
        self._ground = ground
        self._pace: Pace = "watch"
        self._module = 0
        self._sliders = SignedSliders(
            lambda changes: ground.pending.ask(SteerCourse(changes)),
            _REST_SECONDS,
            lambda _, position: round(round(position / _STEP) * _STEP, 2),
        )

    def draw(self, form: Form, enabled: bool, admin: bool) -> None:
        self._go(form.row(40, 1.1, 1, 1.15, gap=4), enabled, admin)
        self._progress(form.ui, form.take(92))
        if self._ground.picked is None:
            self._rewards(Form(form.ui, form.rest(), 0), enabled)
        else:
            self._member(form, self._ground.picked, enabled)

    def _go(self, row: Row, enabled: bool, admin: bool) -> None:
        ui, ground = row.ui, self._ground
        running = ground.pace != "stop"
        if running:
            self._pace = ground.pace
        may_go = enabled and fault_of(ground.course) is None
        label, usable = ("Pause", enabled or admin) if running else ("Go", may_go)
        pressed = row.button(label, primary=not running, enabled=usable, size=17)
        if pressed or (enabled and usable and ui.shortcut(pygame.K_SPACE)):
            ground.set_pace("stop" if running else self._pace)
        for pace, label in _PACES.items():
            chosen = pace == self._pace
            tip = "" if chosen else _PACE_TIPS[pace]
            pressed = row.button(label, selected=chosen, enabled=may_go, tip=tip)
            if pressed or (may_go and not chosen and ui.shortcut(pygame.K_f)):
                ground.set_pace(pace)

    def _progress(self, ui: Ui, box: FRect) -> None:
        progress, mark = self._ground.progress, self._ground.course.pass_mark
        ui.box(box, theme.WELL)
        ui.hovering(box, _SUCCESS_TIP)
        ink = theme.GOOD if progress.passed else theme.TEXT
        figure = "–" if progress.success is None else f"{progress.success:.0%}"
        ui.text(figure, (box.x + 58, box.y + 28), 32, ink, bold=True, anchor="center")
        word = "passed" if progress.passed else "best one’s success"
        ui.text(word, (box.x + 58, box.y + 56), 11, ink, anchor="center")
        minutes, seconds = divmod(int(progress.seconds), 60)
        facts = f"{short_number(progress.arena_hours)} arena-hours · {minutes}:{seconds:02}"
        ui.text(facts, (box.centerx, box.bottom - 12), 11, theme.MUTED, anchor="center")
        plot = FRect(box.x + 116, box.y + 10, box.w - 128, box.h - 36)
        level = plot.bottom - plot.h * mark
        ui.lines([plot.bottomleft, plot.bottomright], theme.EDGE)
        ui.lines([(plot.x, level), (plot.right, level)], theme.blend(theme.WELL, theme.GOOD, 0.4))
        ui.text(f"pass: {mark:.0%}", (plot.x, level + 8), 10, theme.FAINT)
        if progress.success is not None:
            curve = [*self._ground.curve, (progress.seconds, progress.success)]
            span = max(progress.seconds, 10.0)
            points = [(plot.x + plot.w * t / span, plot.bottom - plot.h * s) for t, s in curve]
            colour = theme.GOOD if progress.passed else theme.ACCENT
            ui.lines(points, colour, 1.5)
            ui.circle(points[-1], 3, colour)

    def _rewards(self, form: Form, enabled: bool) -> None:
        ui, head = form.ui, form.row(20, *_COLUMNS, gap=8)
        head.heading("What earns fitness")
        draw_ends(head)
        height = min((form.area.h - 20) / len(COURSE_TERMS), 44)
        for term in COURSE_TERMS:
            row = form.row(height, *_COLUMNS, gap=8)
            ui.hovering(row.text(term.label), term.meaning)
            value = getattr(self._ground.course.rewards, term.name)
            value = self._sliders.draw(
                ui, row.take().inflate(0, 9 - height), term.name, value, enabled
            )
            draw_value(ui, row.take().midright, value, "midright")

    def _member(self, form: Form, member: int, enabled: bool) -> None:
        ground = self._ground
        places = {ranked.member: (n, ranked) for n, ranked in enumerate(ground.ranking, start=1)}
        head, present = form.row(26, 130, 208, 26), member in places
        head.text("This ship", 16, bold=True)
        note = "has left the population"
        if present:
            place, ranked = places[member]
            note = "untried" if ranked.fitness is None else f"place {place} of {len(places)}"
            note += f" · species {ranked.species}"
        head.text(note, 12, theme.MUTED)
        if head.button("×", name="Unpick", size=16):
            ground.pick(None)
        form.text(self._earnings(), 11, theme.MUTED)
        if verdict := form.choice("", _VERDICTS, "", _VERDICT_TIPS, enabled and present):
            ground.pending.ask_aloud(JudgeMember(member, verdict == "breed"))
        if networks := ground.networks:
            self._module = choose_module(form, networks, self._module)
            values = ground.thoughts.values[self._module] if ground.thoughts else ()
            draw_network(form.ui, form.rest(), networks[self._module], values)

    def _earnings(self) -> str:
        """The three terms that weigh most in the picked member's fitness."""
        thoughts, rewards = self._ground.thoughts, self._ground.course.rewards
        tallies = thoughts.tallies if thoughts else {}
        points = {
            term.label: tallies.get(term.name, 0.0) * term.scale * getattr(rewards, term.name)
            for term in COURSE_TERMS
        }
        largest = sorted(points.items(), key=lambda item: -abs(item[1]))[:3]
        return " · ".join(f"{label} {value:+.0f}" for label, value in largest if abs(value) >= 0.5)
