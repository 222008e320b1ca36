"""Opening and saving courses, and choosing what counts as success."""

from pathlib import Path

from msgspec.structs import replace
from pygame import FRect

from neatrumble_client.dialogs.prompts import Confirmation, RequestDialog
from neatrumble_client.render.board import draw_thumbnail
from neatrumble_client.state.course_pieces import as_own
from neatrumble_client.state.ground import GroundView
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.course_files import course_text, read_course, shipped_courses
from neatrumble_shared.courses import MAX_DESCRIPTION, MAX_NAME, Course, Goal
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import MAX_ASTEROIDS
from neatrumble_shared.util.outputs import Outputs
from neatrumble_shared.wire.limits import UNTITLED
from neatrumble_shared.wire.requests import DeleteCourse, ListCourses, SaveCourse
from neatrumble_shared.wire.results import CourseList, Done, StoredCourse
from neatrumble_shared.wire.text import plain_line

_COLUMNS = 5
_TILE = 176
_GOALS: dict[Goal, str] = {
    "reach": "Reach the beacon",
    "destroy": "Destroy all",
    "survive": "Survive",
}


class CoursesDialog(Dialog):
    title = "Courses"
    size = (820, 520)

    def __init__(self, session: Session, ground: GroundView) -> None:
        self._session, self._ground = session, ground
        self._listed = [StoredCourse(name, one, "") for name, one in shipped_courses().items()]
        self._refresh()

    def _refresh(self, _: object = None) -> None:
        def take(listing: CourseList) -> None:
            self._listed = listing.courses

        self._session.pending.ask(ListCourses(), take, self.refuse)

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        view, lines = rows.rest(spare=42), -(-len(self._listed) // _COLUMNS)
        with ui.scrolling("courses", view, lines * _TILE) as tiles:
            for first in range(0, len(self._listed), _COLUMNS):
                cells = split(line := tiles.take(_TILE), *[1] * _COLUMNS)
                for stored, cell in zip(self._listed[first:], cells, strict=False):
                    if line.colliderect(view):
                        self._tile(ui, cell, stored)
        bring, take_home, note = split(rows.rest(), 1, 1, 3.4)
        if ui.button("From a file…", bring, enabled=self._ground.state.may_help):
            self.child = FileDialog("Open a course", ".toml", self._read)
        if ui.button("To a file…", take_home, tip="Write the course that is laid out now"):
            name = f"{self._ground.course.name}.toml"
            self.child = FileDialog("Write this course", ".toml", self._write, name)
        ui.paragraph(self.trouble, (note.x + 6, note.y), note.w, 12, theme.BAD)

    def _tile(self, ui: Ui, cell: FRect, stored: StoredCourse) -> None:
        course, session = stored.course, self._session
        chosen = course == self._ground.course
        if ui.row(f"course:{stored.ref}", cell.inflate(0, -4), chosen, course.description):
            self._open(course)
        square = FRect(0, 0, 126, 126).move_to(midtop=(cell.centerx, cell.y + 8))
        draw_thumbnail(ui, square, course)
        room, x = cell.w - 8, cell.centerx
        ui.text(stored.ref, (x, square.bottom + 12), 13, bold=True, anchor="center", room=room)
        ui.text(stored.author, (x, square.bottom + 29), 11, theme.MUTED, anchor="center", room=room)
        corner = FRect(square.right - 24, square.y + 2, 22, 22)
        deletable = session.admin and course.name not in shipped_courses()
        if deletable and ui.button("×", corner, name=f"delete:{stored.ref}", tip="Delete it"):
            question = f"Delete the course {stored.ref} from the library?"
            request = DeleteCourse(stored.ref)
            self.child = Confirmation(session.pending, "Delete", question, request, self._refresh)

    def _open(self, course: Course) -> None:
        self._ground.set_course(course)
        self.close()

    def _read(self, path: Path) -> None:
        try:
            self._open(read_course(path))
        except UserError as fault:
            self.refuse(str(fault))

    def _write(self, path: Path) -> None:
        try:
            # The file dialog has asked before it gives a file that exists.
            Outputs(path, force=True).write(path, course_text(self._ground.course).encode())
            self._session.pending.toasts.tell(f"Wrote {path}")
        except UserError as fault:
            self.refuse(str(fault))


class SaveCourseDialog(RequestDialog):
    title = "Save the course"
    size = (520, 260)
    first_field = "Course name"

    def __init__(self, ground: GroundView, *, renames: bool) -> None:
        super().__init__(ground.pending, self._saved)
        self._ground, self._renames, course = ground, renames, as_own(ground.course)
        self._name = "" if course.name == UNTITLED else course.name
        self._description = course.description

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        hint = "Name, such as hairpin"
        self._name = ui.field(self.first_field, rows.take(36), self._name, hint, MAX_NAME)
        self._description = ui.field(
            "Description", rows.take(36), self._description, "Note (optional)", MAX_DESCRIPTION
        )
        note = "Everybody on this server can open it. A name that is taken gets a new version."
        ui.text(note, rows.take(20).midleft, 12, theme.MUTED)
        if self.confirmed(ui, body, "Save", bool(self._name.strip())):
            self.submit(SaveCourse(self._named()))

    def _named(self) -> Course:
        name, description = plain_line(self._name), plain_line(self._description)
        return replace(self._ground.course, name=name, description=description)

    def _saved(self, done: Done) -> None:
        self.pending.toasts.tell(done.text)
        if self._renames:
            self._ground.set_course(self._named())


class CourseRules(Dialog):
    title = "What counts as success"
    size = (480, 320)

    def __init__(self, ground: GroundView) -> None:
        self._ground = ground
        self._changes: dict[str, object] = {}  # the rest stay as a file or a helper has set them

    def draw(self, ui: Ui, body: FRect) -> None:
        rows, course = Column(body, 10), replace(self._ground.course, **self._changes)
        if (goal := ui.choice("Goal", rows.take(36), _GOALS, course.goal)) != course.goal:
            self._changes["goal"] = goal

        def stepper(label: str, value: float, low: int, high: int, step: int = 1) -> int | None:
            """Return the new value, if it was stepped."""
            text, cell = split(rows.take(30), 2.2, 1)
            ui.text(label, text.midleft)
            stepped = ui.stepper(label.split()[0], cell, round(value), low, high, step)
            return None if stepped == round(value) else stepped

        if seconds := stepper("Seconds for each flight", course.seconds, 2, 60):
            self._changes["seconds"] = float(seconds)
        if mark := stepper("Percent that must succeed", 100 * course.pass_mark, 5, 100, 5):
            self._changes["pass_mark"] = mark / 100
        if (count := stepper("Asteroids", course.asteroids, 0, MAX_ASTEROIDS)) is not None:
            self._changes["asteroids"] = count
        if self.confirmed(ui, body, "OK"):
            if course != self._ground.course:
                self._ground.set_course(as_own(course))
            self.close()
