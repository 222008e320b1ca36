"""Every squad on one screen, and any one of them large. After the close, with its plan."""

from pygame import FRect

from neatrumble_client.art.palette import COLOURS
from neatrumble_client.dialogs.prompts import Confirmation, RequestDialog
from neatrumble_client.render.clips import draw_clip
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.charts import curve
from neatrumble_client.ui.form import Form, Row
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import CupEntrant, CupStatus, TableRow


def colour_of(entrant: CupEntrant) -> theme.Colour:
    return COLOURS[entrant.colour % len(COLOURS)]


def draw_flight(form: Form, side: float, session: Session, entrant: CupEntrant) -> None:
    every = 1.5 if entrant.training is not None else 6.0
    found = session.pending.latest(requests.WatchEntrant(entrant.name), every)
    square = FRect(0, 0, side, side).move_to(center=form.take(side).center)
    draw_clip(
        form.ui, square, found.clips[0] if found and found.clips else None, colour_of(entrant)
    )


def draw_strength(form: Form, area: FRect, cup: CupStatus, entrant: CupEntrant) -> None:
    points = [point for point in entrant.curve if point[1]]
    curve(form.ui, area, points, (0, cup.budget), colour_of(entrant), level=1.0)


class Desk:
    def __init__(self, dialog: RequestDialog) -> None:
        self._dialog = dialog
        self._session, self._chosen, self._course = dialog.session, "", ""

    def draw(self, form: Form, cup: CupStatus) -> None:
        tiles, large = form.columns(2, 1)
        if cup.phase == "closing":
            tiles.text("Every squad is meeting every other…", 18, theme.GOLD, bold=True)
        elif cup.table:
            medal = f" You have won a {cup.medal} medal." if cup.medal else ""
            tiles.text(f"{cup.table[0].name} wins.{medal}", 18, theme.GOLD, bold=True)
        elif self._session.admin:
            self._give_course(tiles.row(30, 1.2, 2, 1.2, 2), cup)
        if not cup.entrants:
            tiles.note("Nobody has entered yet.", 15)
            return
        across = 2 if len(cup.entrants) <= 8 else 4
        rows = -(-len(cup.entrants) // across)
        height = min((tiles.area.bottom - tiles.y) / rows - tiles.gap, 170)
        grid = tiles.grid(height, len(cup.entrants), across)
        for place, (entrant, result) in enumerate(cup.ranked, start=1):
            self._tile(Row(form.ui, grid.take()), cup, entrant, result, place)
        chosen = next((one for one in cup.entrants if one.name == self._chosen), cup.ranked[0][0])
        self._chosen = chosen.name
        self._large(large, cup, chosen)

    def _give_course(self, row: Row, cup: CupStatus) -> None:
        if listed := self._session.pending.latest(requests.ListCourses()):
            courses = {one.ref: one.ref for one in listed.courses}
            row.text("A course for all", 13, theme.MUTED)
            shown = self._course if self._course in courses else next(iter(courses))
            self._course = row.cycler("Given", courses, shown)
            if row.button("Give it"):
                self._session.pending.ask(requests.GiveCourse(self._course))
            row.text(f"They have {cup.course}" if cup.course else "", 13, theme.GOLD)

    def _tile(
        self, tile: Row, cup: CupStatus, entrant: CupEntrant, result: TableRow | None, place: int
    ) -> None:
        tile.ui.box(tile.area, theme.ROW)
        if tile.clicked(f"Entrant {entrant.name}", entrant.name == self._chosen):
            self._chosen = entrant.name
        form = Form(tile.ui, tile.area.inflate(-14, -10), 2)
        form.text(f"{place}. " * bool(result) + entrant.name, 14, colour_of(entrant), bold=True)
        state = f"{entrant.spent:g} of {cup.budget:g} h" + ", training" * (
            entrant.training is not None
        )
        if result:
            state = f"{result.points} points, rounds {result.rounds_won}:{result.rounds_lost}"
        form.text(f"{entrant.owner} · {state}", 11, theme.MUTED)
        if entrant.curve and form.area.bottom - form.y > 30:
            draw_strength(form, form.rest(), cup, entrant)
        else:
            tile.ui.meter(form.take(6), entrant.spent / cup.budget, colour_of(entrant))

    def _large(self, form: Form, cup: CupStatus, entrant: CupEntrant) -> None:
        form.titled(entrant.name, ", ".join([entrant.owner, *entrant.trainers]), 18)
        if cup.phase == "over":
            form.heading("Strength, by hours spent")
            draw_strength(form, form.take(150), cup, entrant)
            form.text(f"Saved as {entrant.save}", 12, theme.MUTED)
            form.heading("Its plan")
            with form.scrolling("plan") as rows:
                for step in entrant.steps[1:]:
                    ink = theme.TEXT if step in entrant.line else theme.FAINT
                    rows.note(f"{step.number}. {step.plan}", 14, ink)
        elif self._session.admin:
            draw_flight(form, form.area.w, self._session, entrant)
            if form.row(26, 1).button("Take it out of the cup…"):
                question = f"{entrant.name} leaves the cup, and all its training is lost."
                request = requests.RemoveEntrant(entrant.name)
                self._dialog.child = Confirmation(self._session, "Remove", question, request)
            form.heading("Strength, by hours spent")
            draw_strength(form, form.rest(), cup, entrant)
        else:
            form.note("Plans are secret until the cup is over.")
