"""Adding a bot: trained, blank, from a state machine, or of one's own design."""

from pathlib import Path

from pygame import FRect

from neatrumble_client.dialogs.designer import Designer
from neatrumble_client.dialogs.prompts import RequestDialog
from neatrumble_client.levels import SHARED_LEVELS
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_text
from neatrumble_shared.wire.limits import MAX_MACHINE_CHARACTERS, MAX_NAME
from neatrumble_shared.wire.requests import AddBot, ListExamples
from neatrumble_shared.wire.results import Names

_ACROSS = 4


class AddBotDialog(RequestDialog):
    title = "Add a bot"
    size = (620, 500)

    def __init__(self, session: Session) -> None:
        super().__init__(session.pending)
        self._name = ""
        self._examples: list[str] = []
        self._designer = Designer(self.pending, lambda _: self.close())
        self.pending.ask(ListExamples(), self._take_examples, self.refuse)

    def draw(self, ui: Ui, body: FRect) -> None:
        rows = Column(body)
        self._name = ui.field("Bot name", rows.take(34), self._name, "Name (optional)", MAX_NAME)
        name = self._name.strip() or None
        trained = {label: AddBot(name, save=ref) for ref, label in SHARED_LEVELS.items()}
        self._offer(ui, rows, "Already trained", trained | {"Like the first bots": AddBot(name)})
        blank = {
            "Blank": AddBot(name, preset="default"),
            "As in the paper": AddBot(name, preset="paper"),
        }
        cell = self._offer(ui, rows, "From random genomes", blank)
        if ui.button("Design…", cell, primary=True, tip="Choose its networks and sensors"):
            self.child = self._designer.opened(self._name)
        machines = {example: AddBot(name, example=example) for example in self._examples}
        cell = self._offer(ui, rows, "From a state machine", machines)
        if ui.button("Open a file…", cell, primary=True):
            self.child = FileDialog("Open a state machine", ".toml", self._add_machine)
        ui.paragraph(self.trouble, (body.x, rows.y + 6), body.w, 13, theme.BAD)

    def _offer(self, ui: Ui, rows: Column, heading: str, offers: dict[str, AddBot]) -> FRect:
        """Draw a button for each offer, and return the place for one more."""
        ui.heading(heading, rows.take(22, 4))
        lines = len(offers) // _ACROSS + 1
        cells = [cell for _ in range(lines) for cell in split(rows.take(32, 6), *[1] * _ACROSS)]
        for (label, request), cell in zip(offers.items(), cells, strict=False):
            if ui.button(label, cell, name=f"add:{label}", enabled=not self.waiting):
                self.submit(request)
        return cells[len(offers)]

    def _take_examples(self, examples: Names) -> None:
        self._examples = examples.names

    def _add_machine(self, path: Path) -> None:
        try:
            text = read_text(path, MAX_MACHINE_CHARACTERS)
            self.submit(AddBot(self._name.strip() or None, machine=text))
        except UserError as refusal:
            self.refuse(str(refusal))
