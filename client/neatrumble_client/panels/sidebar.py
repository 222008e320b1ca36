"""The buttons along the top, and whichever side panel is open under them."""

from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.panels.arena import ArenaPanel
from neatrumble_client.panels.inspector import InspectorPanel
from neatrumble_client.panels.squads import SquadsPanel
from neatrumble_client.panels.training import TrainingPanel
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.form import Form, Row

WIDTH = 420
_MARGIN = 10
_BUTTONS = ("train", "inspect", "squads", "cup", "courses", "arena", "library", "menu")


class Sidebar:
    def __init__(self, app: App, session: Session, viewpoint: Viewpoint) -> None:
        self._app = app
        self.inspector = InspectorPanel(session, viewpoint)
        self.training = TrainingPanel(session)
        self.panels: dict[str, TrainingPanel | InspectorPanel | SquadsPanel | ArenaPanel] = {
            "train": self.training,
            "squads": SquadsPanel(app, session, self._train),
            "inspect": self.inspector,
            "arena": ArenaPanel(app, session),
        }
        self.open: str | None = "train"

    @property
    def bot(self) -> str | None:
        """The bot that the open panel is about."""
        return self.panels[self.open].bot if self.open else None

    def _train(self, squad: str) -> None:
        self.open = "train"
        self.training.choose_squad(squad)

    def view(self) -> FRect:
        """The part of the window that is left to the arena."""
        area = self._app.ui.area
        return FRect(0, 0, area.w - (WIDTH + _MARGIN if self.open else 0), area.h)

    def draw(self) -> list[str]:
        """Return the actions whose buttons were pressed."""
        ui, pressed = self._app.ui, []
        bar = FRect(ui.area.right - WIDTH - _MARGIN, _MARGIN, WIDTH, 38)
        row = Row(ui, bar, *[1] * len(_BUTTONS), gap=3)
        for action in _BUTTONS:
            if row.button("", name=action.title(), selected=action == self.open):
                pressed.append(action)
            key = "Esc" if action == "menu" else self._app.bindings.label(action)
            ui.text(action.title(), row.last.move(0, -6).center, 11, bold=True, anchor="center")
            ui.text(key, row.last.move(0, 9).center, 10, theme.MUTED, anchor="center", room=70)
        if self.open:
            frame = FRect(bar.x, bar.bottom + 6, WIDTH, ui.area.h - bar.bottom - 6 - _MARGIN)
            self.panels[self.open].draw(Form(ui, ui.panel(frame), 6, 27))
        return pressed
