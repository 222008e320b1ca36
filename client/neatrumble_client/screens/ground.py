"""The training ground, which the game screen shows in place of the arena while one is there."""

import math

import pygame
from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.dialogs.courses import CourseRules, CoursesDialog, SaveCourseDialog
from neatrumble_client.panels.course_editor import TOOLS, CourseEditor
from neatrumble_client.panels.ground import GroundPanel
from neatrumble_client.panels.population import Colouring, PopulationStrip, member_colours
from neatrumble_client.render.board import Board
from neatrumble_client.render.flights import FlightRenderer
from neatrumble_client.state.ground import GroundView, fault_of
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.requests import Invite

_MARGIN, _GAP = 10, 8
_TOOLS, _STRIP, _PANEL = 66, 132, 404
_BAR, _FOOT = 36, 22
_PICKING = 14.0  # units from a ship's centre
_COLOURINGS: dict[Colouring, str] = {"species": "Species", "fitness": "Fitness"}
_GOALS = {"reach": "Reach the beacon", "destroy": "Destroy every enemy", "survive": "Stay alive"}


class GroundScreen:
    def __init__(self, app: App, session: Session, ground: GroundView) -> None:
        self.ground, self.board = ground, Board()
        self.editor = CourseEditor(ground, self.board)
        self.flights = FlightRenderer(app.ui, self.board)
        self._app, self._session = app, session
        self._strip, self._panel = PopulationStrip(), GroundPanel(ground)
        self._colouring: Colouring = "species"
        self._version, self._passed = ground.state.version, True

    @property
    def _helps(self) -> bool:
        return self.ground.state.may_help and self._session.may_change_bots

    def frame(self, card_height: float = 0) -> FRect:
        """Return a place of this height for the tutorial's card."""
        ui = self._app.ui
        ui.surface.fill(theme.SPACE)
        room = ui.area.inflate(-2 * _MARGIN, -2 * _MARGIN)
        beside = _TOOLS + _STRIP + _PANEL + 3 * _GAP
        side = min(room.w - beside, room.h - _BAR - _GAP - _FOOT)
        whole = ui.centred(side + beside, side + _BAR + _GAP + _FOOT)
        left, right = split(whole, whole.w - _PANEL - _GAP, _PANEL, gap=_GAP)
        rows, panels = Column(left, _GAP), Column(right, _GAP)
        self._title_bar(ui, rows.take(_BAR))
        tools, board, strip = split(rows.take(side, 0), _TOOLS, side, _STRIP, gap=_GAP)
        self._app.toasts.middle = board.centerx if ui.live else None
        self.editor.draw_tools(ui, tools, self._helps)
        self._draw_population(ui, strip)
        self._draw_board(ui, board)
        foot = FRect(board.x, board.bottom + 4, board.w + _STRIP, _FOOT - 4)
        ui.text(self._advice(), foot.midleft, 12, theme.MUTED, room=foot.w)
        card = panels.take(card_height, _GAP if card_height else 0)
        self._panel.draw(ui, ui.panel(panels.rest()), self._helps, self._session.admin)
        if self.ground.progress.passed and not self._passed:
            self._app.speaker.play("win")
        self._passed = self.ground.progress.passed
        return card

    def _title_bar(self, ui: Ui, bar: FRect) -> None:
        app, session, ground = self._app, self._session, self.ground
        back, title, *buttons = split(bar, _TOOLS, bar.w - _TOOLS - 284, 92, 80, 80, gap=_GAP)
        escaped = not ui.focus and ui.key(pygame.K_ESCAPE)
        tip = "Back to the game. What was learned is kept, and training goes on until it passes."
        if ui.button("\u2039 Game", back, name="Game", tip=tip) or (
            escaped and ground.picked is None
        ):
            session.visit_ground(None)
        elif escaped:
            ground.pick(None)
        course, name = ground.course, ground.state.status.name
        ui.text(f"{name} · {course.name}", (title.x, title.y + 9), 16, bold=True, room=title.w)
        goal = f"{_GOALS[course.goal]} {'for' if course.goal == 'survive' else 'within'}"
        ui.text(f"{goal} {course.seconds:g} s", (title.x, title.y + 28), 12, theme.MUTED)
        self._visitors(ui, FRect(title.right - 250, title.y + 19, 250, 18))
        if ui.button("Courses…", buttons[0], name="Open", tip="Open another course, or a file"):
            app.dialog = CoursesDialog(session, ground)
        if ui.button("Goal…", buttons[1], name="Goal", enabled=self._helps):
            app.dialog = CourseRules(ground)
        sound = fault_of(course) is None
        if ui.button("Save…", buttons[2], name="Save", enabled=sound, tip="Keep it in the library"):
            app.dialog = SaveCourseDialog(ground, renames=self._helps)

    def _visitors(self, ui: Ui, row: FRect) -> None:
        """The owner of a squad clicks a watcher's name to let them help."""
        session, status = self._session, self.ground.state.status
        others = [name for name in status.visitors if name != session.welcome.name]
        x = row.right
        for name in others:
            chip = FRect(0, row.y, ui.width_of(name, 11) + 14, row.h).move_to(right=x)
            if chip.x < row.x:
                return
            tip = f"{name} is here." + " Click to let them help." * session.owns(status.bot)
            pressed = ui.button(name, chip, name=f"visitor:{name}", size=11, tip=tip)
            if pressed and session.owns(status.bot):
                session.pending.ask_aloud(Invite(status.name, name))
            x = chip.x - 4

    def _draw_population(self, ui: Ui, area: FRect) -> None:
        rows, ground = Column(area, 4), self.ground
        self._colouring = ui.choice("Colour", rows.take(24), _COLOURINGS, self._colouring)
        head = rows.take(16)
        ui.text(f"{len(ground.ranking) or 'No'} genomes", head.midleft, 11, theme.MUTED)
        ui.text("best first", head.midright, 11, theme.GOLD, anchor="midright")
        bars = rows.rest(spare=18)
        clicked = self._strip.draw(ui, bars, ground.ranking, ground.picked, self._colouring)
        if succeed := sum(ranked.succeeds for ranked in ground.ranking):
            text = f"{succeed} {'succeeds' if succeed == 1 else 'succeed'}"
            ui.text(text, rows.rest().midright, 12, theme.GOOD, bold=True, anchor="midright")
        if clicked is not None and self._helps and ground.state.placed:
            ground.pick(clicked)

    def _draw_board(self, ui: Ui, area: FRect) -> None:
        ground, board, flights, course = self.ground, self.board, self.flights, self.editor.shown
        board.fit(ui, area, course.size)
        board.draw(ui, course)
        if ground.state.version != self._version:
            self._version = ground.state.version
            flights.clear()
        star = ground.picked if self._strip.pointed is None else self._strip.pointed
        if ground.paths:
            flights.draw_paths(ground.paths)
        elif moment := ground.flights.advance(ui.seconds):
            colours = member_colours(ground.ranking, self._colouring)
            flights.draw_flights(moment, colours, star, moving=ground.pace != "stop")
        else:
            flights.clear()
        if self._helps:
            ship = self._pointed_ship(ui)
            self.editor.work(ui, ship_pointed=ship is not None)
            if ship is not None and ui.pointer.pressed:
                ground.pick(ship)
        self._draw_notice(ui, area)

    def _pointed_ship(self, ui: Ui) -> int | None:
        area, spots = self.board.area, self.flights.spots
        if self.editor.tool != "Move" or not (spots and ui.hovering(area)):
            return None
        places = {m: (area.x + x / ui.scale, area.y + y / ui.scale) for m, (x, y) in spots.items()}
        nearest = min(places, key=lambda member: math.dist(places[member], ui.pointer.at))
        if math.dist(places[nearest], ui.pointer.at) > _PICKING:
            return None
        ui.circle(places[nearest], _PICKING, theme.WHITE, 1)
        return nearest

    def _draw_notice(self, ui: Ui, area: FRect) -> None:
        text, colour = self._notice()
        if text:
            lines = ui.wrap(text, 14, area.w - 80)
            width = max(ui.width_of(line, 14) for line in lines)
            box = FRect(0, 0, width + 32, len(lines) * 19.6 + 14)
            ui.box(box := box.move_to(midtop=(area.centerx, area.y + 12)), theme.GLASS, colour, 14)
            ui.paragraph(text, (box.x + 16, box.y + 7), area.w - 80, 14, colour)

    def _notice(self) -> tuple[str, theme.Colour]:
        ground, status = self.ground, self.ground.state.status
        if self._session.link.state == "reconnecting":
            return "Trying to return to the server…", theme.BAD
        if fault := fault_of(ground.course) or status.trouble:
            return fault[0].upper() + fault[1:], theme.BAD
        if status.waiting:
            place = "next" if status.waiting == 1 else f"number {status.waiting} in the queue"
            return f"The server’s grounds are all in use. Waiting for a turn: {place}", theme.GOLD
        shown = ground.paths or (ground.pace == "watch" and self.flights.spots)
        if ground.pace != "stop" and not (shown or ground.progress.passed):
            return "Getting ready. The first time, that takes up to a minute", theme.MUTED
        if self._session.challenge:
            return "Squads are fighting a challenge in the game. Esc to watch", theme.MUTED
        if ground.progress.passed:
            return f"Passed! {status.name} takes this home", theme.GOOD
        return "", theme.TEXT

    def _advice(self) -> str:
        ground = self.ground
        if not ground.state.may_help:
            owner = ground.state.status.owner
            return f"You are watching. {owner} can click your name to let you help."
        if not self._helps:
            return "The host has locked the bots."
        if self.editor.tool != "Move":
            return TOOLS[self.editor.tool]
        if ground.paths:
            return "Each line is one of the latest flights. Green ones met the goal."
        if self.flights.spots:
            return (
                "Each ship is one genome on trial. Click one to look inside it, or move a slider."
            )
        return (
            "Draw a course with the tools on the left, or keep this one. Then press Go, or Space."
        )
