"""Beside a course: Go, how often the best succeeds, and the sliders or one member's network."""

import pygame
from pygame import FRect

from neatrumble_client.panels.network import draw_network
from neatrumble_client.state.ground import GroundView, fault_of
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.charts import short_number
from neatrumble_client.ui.signed_slider import dragged_to, draw_slider, sign_colour
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.courses import COURSE_TERMS, TEST_FLIGHTS, CourseTerm
from neatrumble_shared.wire.limits import Pace
from neatrumble_shared.wire.requests import JudgeMember, SteerCourse

_PACES: dict[Pace, str] = {"watch": "Real time", "fast": "Fast-forward"}
_PACE_TIPS: dict[Pace, str] = {
    "watch": "Every flight that you see is a real trial. Key F.",
    "fast": "As fast as the server can, with the best flight so far shown now and then. Key F.",
}
_SUCCESS_TIP = f"How often the champion meets the goal, in {TEST_FLIGHTS} flights from fresh starts"
_SEND_SECONDS = 0.1  # during a drag, so that the ranking follows the hand
_STEP = 0.05


class GroundPanel:
    def __init__(self, ground: GroundView) -> None:
        self._ground = ground
        self._pace: Pace = "watch"
        self._module = 0
        self._moved: dict[str, tuple[float, float]] = {}  # by term: what was last sent, and when

    def draw(self, ui: Ui, area: FRect, enabled: bool, admin: bool) -> None:
        rows = Column(area, 8)
        self._go(ui, rows.take(40), enabled, admin)
        self._progress(ui, rows.take(92))
        if self._ground.picked is None:
            self._sliders(ui, Column(rows.rest(), 0), enabled)
        else:
            self._member(ui, Column(rows.rest(), 6), self._ground.picked, enabled)

    def _go(self, ui: Ui, row: FRect, enabled: bool, admin: bool) -> None:
        ground, keys = self._ground, enabled and not ui.focus
        running = ground.pace != "stop"
        if running:
            self._pace = ground.pace
        go, *cells = split(row, 1.1, 1, 1.15, gap=4)
        may_go = enabled and fault_of(ground.course) is None
        label, usable = ("Pause", enabled or admin) if running else ("Go", may_go)
        if ui.button(label, go, primary=not running, enabled=usable, size=17) or (
            keys and usable and ui.key(pygame.K_SPACE)
        ):
            ground.set_pace("stop" if running else self._pace)
        for (pace, label), cell in zip(_PACES.items(), cells, strict=True):
            chosen = pace == self._pace
            tip = "" if chosen else _PACE_TIPS[pace]
            if ui.button(label, cell, selected=chosen, enabled=may_go, tip=tip) or (
                keys and may_go and not chosen and ui.key(pygame.K_f)
            ):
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
        facts = (
            f"births: {progress.births:,} · {short_number(progress.arena_hours)} arena-hours"
            f" · {minutes}:{seconds:02}"
        )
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

    def _sliders(self, ui: Ui, rows: Column, enabled: bool) -> None:
        head = rows.take(20)
        ui.heading("What earns fitness", head)
        ui.text("PUNISH", (head.right - 236, head.centery), 10, theme.BAD, bold=True)
        at = (head.right - 46, head.centery)
        ui.text("REWARD", at, 10, theme.GOOD, bold=True, anchor="midright")
        height = min((rows.area.h - head.h) / len(COURSE_TERMS), 44)
        for term in COURSE_TERMS:
            row = rows.take(height)
            label = FRect(row.topleft, (row.w - 246, row.h))
            ui.text(term.label, label.midleft, 13, room=label.w)
            ui.hovering(label, term.meaning)
            track = FRect(row.right - 236, row.centery - 4, 190, 9)
            value = self._slide(ui, track, term, enabled)
            draw_slider(ui, track, value, enabled)
            text = f"{value:+.2f}" if value else "0"
            ui.text(text, row.midright, 11, sign_colour(value), bold=True, anchor="midright")

    def _slide(self, ui: Ui, track: FRect, term: CourseTerm, enabled: bool) -> float:
        """Return the value to show: the hand's, until the server has had time to agree."""
        ground, name = self._ground, term.name
        value: float = getattr(ground.course.rewards, name)
        sent, when = self._moved.get(name, (value, -1.0))
        if ui.now - when > 1:
            sent = value
        if enabled and (position := dragged_to(ui, f"slider:{name}", track)) is not None:
            value = round(round(position / _STEP) * _STEP, 2)
            if value != sent and (ui.pointer.released or ui.now - when > _SEND_SECONDS):
                self._moved[name] = (value, ui.now)
                ground.pending.ask(SteerCourse({name: value}))
            return value
        return sent

    def _member(self, ui: Ui, rows: Column, member: int, enabled: bool) -> None:
        ground = self._ground
        places = {ranked.member: (n, ranked) for n, ranked in enumerate(ground.ranking, start=1)}
        head, present = rows.take(26, 2), member in places
        title = ui.text(f"Genome {member}", head.midleft, 16, bold=True)
        note = "has left the population"
        if present:
            place, ranked = places[member]
            note = "untried" if ranked.fitness is None else f"place {place} of {len(places)}"
            note += f" · species {ranked.species}"
        ui.text(note, (title.right + 10, head.centery + 1), 12, theme.MUTED)
        if ui.button("×", FRect(head.right - 26, head.y, 26, 26), name="Unpick", size=16):
            ground.pick(None)
        ui.text(self._earnings(), rows.take(16).midleft, 11, theme.MUTED, room=rows.area.w)
        actions = (
            ("Breed from it", True, "Its child takes the place of the worst"),
            ("Remove it", False, "A child of better members takes its place"),
        )
        for (label, breed, tip), cell in zip(actions, split(rows.take(30), 1, 1), strict=True):
            if ui.button(label, cell, enabled=enabled and present, tip=tip):
                ground.pending.ask_aloud(JudgeMember(member, breed))
        if networks := ground.networks:
            self._module = min(self._module, len(networks) - 1)
            if len(networks) > 1:
                names = dict(enumerate(network.module.name for network in networks))
                self._module = ui.choice("Module", rows.take(22), names, self._module)
            values = ground.thoughts.values[self._module] if ground.thoughts else ()
            draw_network(ui, rows.rest(), networks[self._module], values)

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
