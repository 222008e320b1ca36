"""The way to the training ground: take a bot or a squad there, or visit somebody else's."""

from pygame import FRect

from neatrumble_client.render.board import draw_thumbnail
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.requests import AddBot, Adopt, ListGrounds
from neatrumble_shared.wire.results import Done, GroundList, GroundListing

_REFRESH_SECONDS = 1.0
_ROW, _GROUND_ROW = 32, 60
_WELCOME = (
    "Lay out a course, and watch a whole population evolve to fly it. The game goes on meanwhile, "
    "and the bot keeps what it learns."
)


class GroundsDialog(Dialog):
    title = "Training ground"
    size = (720, 480)

    def __init__(self, session: Session) -> None:
        self._session = session
        self._grounds: list[GroundListing] = []
        self._asked = -_REFRESH_SECONDS

    def draw(self, ui: Ui, body: FRect) -> None:
        if ui.now - self._asked > _REFRESH_SECONDS:
            self._asked = ui.now
            self._session.pending.ask(ListGrounds(), self._take, self.refuse)
        rows = Column(body)
        ui.paragraph(_WELCOME, rows.take(44).topleft, body.w, 14, theme.MUTED)
        left, right = split(rows.rest(spare=26), 1, 1.25, gap=20)
        self._trainees(ui, Column(left, 6))
        self._in_use(ui, Column(right, 6))
        ui.text(self.trouble, rows.rest().midleft, 12, theme.BAD, room=body.w)

    def _take(self, listing: GroundList) -> None:
        self._grounds = [g for g in listing.grounds if g.status.visitors or g.status.pace != "stop"]

    def _trainees(self, ui: Ui, rows: Column) -> None:
        session = self._session
        ui.heading("Take a bot there", rows.take(16))
        tip = "Random genomes that know nothing: the best way to see evolution. It will be yours."
        enabled = session.may_change_bots and not self.waiting
        if ui.button("A new blank bot", rows.take(40), primary=True, enabled=enabled, tip=tip):
            self.waiting = True
            session.pending.ask(AddBot(preset="default"), self._adopt, self.refuse)
        ships = list(session.seats.bots.values())
        squads = {ship.squad: ship for ship in reversed(ships) if ship.squad in session.squads}
        choices = [(ship.name, str(squad), "your squad") for squad, ship in squads.items()]
        choices += [(ship.name, ship.name, "everybody’s") for ship in ships if not ship.squad]
        with ui.scrolling("trainees", rows.rest(), len(choices) * _ROW) as listing:
            for bot, label, note in choices:
                if ui.row(f"trainee:{label}", row := listing.take(_ROW)):
                    self._visit(bot)
                ui.text(label, (row.x + 10, row.centery), 14, room=row.w - 110)
                ui.text(note, (row.right - 10, row.centery), 12, theme.MUTED, anchor="midright")

    def _in_use(self, ui: Ui, rows: Column) -> None:
        ui.heading("Or watch, and help", rows.take(16))
        ui.box(view := rows.rest(), theme.WELL)
        if not self._grounds:
            ui.text("Nobody is training now", view.center, 13, theme.FAINT, anchor="center")
        height = len(self._grounds) * _GROUND_ROW
        with ui.scrolling("grounds", view.inflate(-8, -8), height) as listing:
            for ground in self._grounds:
                row, status = listing.take(_GROUND_ROW), ground.status
                if ui.row(f"ground:{status.name}", row):
                    self._visit(status.bot)
                draw_thumbnail(ui, FRect(row.x + 5, row.y + 5, 50, 50), status.course)
                x, room = row.x + 64, row.w - 70
                title = f"{status.name} · {status.course.name}"
                ui.text(title, (x, row.y + 20), 14, bold=True, room=room)
                facts = " · ".join(filter(None, (ground.summary, ", ".join(status.visitors))))
                ui.text(facts, (x, row.y + 40), 12, theme.MUTED, room=room)

    def _adopt(self, added: Done) -> None:
        self._session.pending.ask(Adopt(added.text))  # if refused, it is trained as everybody's
        self._visit(added.text)

    def _visit(self, bot: str) -> None:
        self._session.visit_ground(bot, self.close, self.refuse)
