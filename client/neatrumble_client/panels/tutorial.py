"""The tutorial's card, and the ring around whatever is to be pressed next."""

import math

import pygame
from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.state.session import Session
from neatrumble_client.state.tutorial import STEPS, Goal, Tutorial
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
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
        rows = Column(ui.panel(card), 4)
        ui.box(card, theme.PANEL, ink, 10)
        head = rows.take(14)
        heading = f"CHALLENGE {tutorial.number + 1} OF {len(STEPS)}{' · DONE' * tutorial.done}"
        ui.text(heading, head.midleft, 11, ink, bold=True)
        for number in range(len(STEPS)):
            at = (head.right - 4 - 14 * (len(STEPS) - 1 - number), head.centery)
            ui.circle(at, 4, ink if number <= tutorial.number else theme.HOVER)
        ui.text(step.title, rows.take(24).midleft, 17, bold=True, room=head.w)
        keys = " ".join(self._app.bindings.label(way) for way in ("up", "left", "down", "right"))
        text = step.lesson if tutorial.done else step.task.format(keys=keys)
        ui.paragraph(text, rows.rest(spare=36).topleft, head.w, 13, theme.MUTED)
        self._foot(ui, rows.take(32), goals)
        if target := ui.targets.get(self._pointed_out()):
            glow = theme.blend(theme.PANEL, theme.GOLD, 0.65 + 0.35 * math.sin(5 * ui.now))
            ring = ui.place(target.inflate(10, 10))
            pygame.draw.rect(ui.surface, glow, ring, ui.pixels(3), ui.pixels(10))

    def _foot(self, ui: Ui, row: FRect, goals: list[Goal]) -> None:
        tutorial, last = self.tutorial, self.tutorial.number == len(STEPS) - 1
        meters, button = split(row, 3, 1, gap=14)
        if tutorial.needs_setting_up and not (tutorial.done or self._session.pending.waiting):
            if ui.button("Set up this course", meters):
                tutorial.set_up()
        else:
            for goal, cell in zip(goals, split(meters, *[1] * len(goals), gap=12), strict=True):
                share = 1.0 if tutorial.done else min(goal.share, 1.0)
                ui.text(goal.label, (cell.x, cell.y + 8), 12, room=cell.w)
                ui.box(bar := FRect(cell.x, cell.y + 21, cell.w, 7), theme.RAISED, radius=3)
                ink = theme.GOOD if share >= 1 else theme.ACCENT
                ui.fill(FRect(bar.topleft, (bar.w * share, bar.h)), ink)
        label = "Skip" if not tutorial.done else "Finish" if last else "Next"
        if ui.button(label, button, primary=tutorial.done, size=14):
            if last:
                self.open = False
                self._app.toasts.tell(
                    "That is all five. Stay and play, or start a game of your own"
                )
            else:
                tutorial.advance()

    def _pointed_out(self) -> str:
        tutorial, ground = self.tutorial, self._session.ground
        if tutorial.done:
            return ""
        if tutorial.number == 1:
            return "slider:fire"
        if ground and ground.pace == "watch" and ground.progress.seconds > _WATCHING_SECONDS:
            return "Fast-forward"
        return "Go"
