"""The tutorial's card, and the ring around whatever is to be pressed next."""

import math

import pygame
from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.panels.cup.dialog import CupDialog, enter_ladder
from neatrumble_client.state.session import Session
from neatrumble_client.state.tutorial import STEPS, Goal, Tutorial
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import split
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.widgets import Ui

CARD_SIZE = (404, 164)
_WATCHING_SECONDS = 30.0  # before Fast-forward is pointed out


class TutorialCard:
    def __init__(self, app: App, session: Session) -> None:
        self.tutorial, self.open = Tutorial(session), True
        self._app, self._session = app, session

    def draw(self, ui: Ui, card: FRect) -> None:
        tutorial, was_done = self.tutorial, self.tutorial.done
        goals, step = tutorial.check(), tutorial.step
        if tutorial.done and not was_done:
            self._app.speaker.play("pickup")
        ink = theme.GOOD if tutorial.done else theme.GOLD
        form = Form(ui, ui.panel(card, edge=ink), 3)
        heading = f"CHALLENGE {tutorial.number + 1} OF {len(STEPS)}"
        form.text(f"{heading} · DONE" if tutorial.done else heading, 11, ink, bold=True)
        for number in range(len(STEPS)):
            at = (form.last.right - 4 - 14 * (len(STEPS) - 1 - number), form.last.centery)
            ui.circle(at, 4, ink if number <= tutorial.number else theme.HOVER)
        form.text(step.title, 17, bold=True)
        keys = " ".join(self._app.bindings.label(way) for way in ("up", "left", "down", "right"))
        named = {action: self._app.bindings.label(action) for action in ("praise", "scold")}
        form.note(step.lesson if tutorial.done else step.task.format(keys=keys, **named))
        self._foot(form.foot(32, 3, 1), goals)
        if target := ui.targets.get(self._pointed_out()):
            glow = theme.blend(theme.PANEL, theme.GOLD, 0.65 + 0.35 * math.sin(5 * ui.now))
            ring = ui.place(target.inflate(10, 10))
            pygame.draw.rect(ui.surface, glow, ring, ui.pixels(3), ui.pixels(10))

    def _foot(self, row: Row, goals: list[Goal]) -> None:
        tutorial, last = self.tutorial, self.tutorial.number == len(STEPS) - 1
        if tutorial.needs_setting_up and not (tutorial.done or tutorial.setting_up):
            if row.button("Set up this course"):
                tutorial.set_up()
        else:
            cells = split(row.take().inflate(-8, 0).move(-4, 0), *[1] * len(goals), gap=12)
            for goal, cell in zip(goals, cells, strict=True):
                form, share = Form(row.ui, cell, 4), 1.0 if tutorial.done else goal.share
                form.text(goal.label, 12)
                row.ui.meter(form.take(7), share, theme.GOOD if share >= 1 else theme.ACCENT)
        label = "Skip" if not tutorial.done else "The cup" if last else "Next"
        if row.button(label, primary=tutorial.done, size=14):
            if last:
                self.open = False
                self._session.visit_ground(None)
                if self._session.roster.cup in ("", "over"):
                    enter_ladder(self._session, 0)
                self._app.dialog = CupDialog(self._app, self._session)
            else:
                tutorial.advance()

    def _pointed_out(self) -> str:
        tutorial, ground = self.tutorial, self._session.ground
        if tutorial.done:
            return ""
        if tutorial.number == 1:
            return "slider:fire"
        if tutorial.number == 2:
            return "Advise" if "Advise" in self._app.ui.targets else "Page:Advice"
        if ground and ground.pace == "watch" and ground.progress.seconds > _WATCHING_SECONDS:
            return "Fast-forward"
        return "Go"
