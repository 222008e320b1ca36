"""The screen for making a bot: which modules, which sensors, which selection."""

from collections.abc import Callable, Iterable
from typing import Self

from neatrumble_client.dialogs.layout_draft import CONTROLS, LayoutDraft, ModuleDraft
from neatrumble_client.dialogs.prompts import RequestDialog
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import split
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.sensors import sense_colour, sensor_meaning
from neatrumble_shared.layouts import LAYOUTS, MAX_INPUTS, Decoder, Frame, Selection
from neatrumble_shared.sensors import (
    FEATURES,
    GROUPS,
    HILL_FEATURES,
    KINDS,
    Encoding,
    slot_name,
)
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.requests import AddBot
from neatrumble_shared.wire.results import Done

_NETWORKS: dict[int | None, str] = {0: "A", 1: "B", 2: "C", None: "Never"}
_SELECTIONS: dict[Selection, str] = {"greedy": "Mostly the best", "iterative": "Each in turn"}
_DECODERS: dict[Decoder, str] = {"stick": "Analogue stick", "directions": "Nine directions"}
_FRAMES: dict[Frame, str] = {"target": "Nearest enemy", "ship": "Own nose", "world": "East"}
_ENCODINGS: dict[Encoding, str] = {"rich": "Rich", "polar": "Polar", "cartesian": "Cartesian"}
_KIND_LABELS = {
    "ship": "enemies",
    "ally": "team-mates",
    "powerup": "power-up",
    "enemy": "enemy, however far",
}
_THREAT_TIP = "Where enemy shots will pass, in each of the next three spans of 0.3 s"
_ADVICE = (
    "Each network evolves in a population of its own, from random genomes. Its first lesson adds "
    "hidden nodes, and the sensors for the dials. Fewer sensors learn sooner; more can learn "
    "further."
)
_CELL = 21


class Designer(RequestDialog):
    title = "Design a bot"
    size = (1180, 660)

    def __init__(self, session: Session, then: Callable[[Done], None]) -> None:
        super().__init__(session, then)
        self._name = ""
        self._design = LayoutDraft(LAYOUTS["modular"])
        self._selection: Selection = "greedy"
        self._shown = 0

    def opened(self, name: str) -> Self:
        """The design is as it was left, so that a slip on Escape loses nothing."""
        self.open, self._name = True, name or self._name
        return self

    def draw(self, form: Form) -> None:
        left, right = form.columns(1, 2.9, spare=46)
        self._whole_bot(left)
        if jobs := self._design.jobs():
            tabs = {i: f"Network {_NETWORKS[i]}: {' + '.join(job)}" for i, job in jobs.items()}
            shown = self._shown if self._shown in tabs else next(iter(tabs))
            self._shown = right.row(32).choice("Network", tabs, shown)
            form.ui.box(page := right.rest(), theme.ROW, radius=8)
            settings, senses = Form(form.ui, page.inflate(-28, -16)).columns(1, 2)
            _settings(settings, self._design.drafts[self._shown])
            _sensor_grid(senses, self._design.drafts[self._shown])
        if self.confirmed(form, "Add to arena"):
            name = self._name.strip() or None
            self.submit(AddBot(name, layout=self._design.layout(), selection=self._selection))

    def _whole_bot(self, form: Form) -> None:
        self._name = form.field("Bot name", self._name, "Name (optional)", MAX_NAME)
        form.heading("Start from")
        grid = form.grid(28, len(LAYOUTS), 2)
        for name, layout in LAYOUTS.items():
            if grid.button(name.replace("-", " ").capitalize(), name=f"layout:{name}"):
                self._design = LayoutDraft(layout)
        form.heading("Which network does each job")
        duties = self._design.duties
        for control in CONTROLS:
            row = form.labelled(control.title(), 28, 1, 3.6)
            duties[control] = row.choice(control, _NETWORKS, duties[control])
        form.heading("Which genome flies next")
        tips: dict[Selection, str] = {"greedy": "ε-greedy", "iterative": "Iterative"}
        self._selection = form.choice("Selection", _SELECTIONS, self._selection, tips)
        form.take(8)
        form.note(_ADVICE, 12)


def _settings(form: Form, draft: ModuleDraft) -> None:
    form.gap, form.height = 2, 25
    form.heading("It steers with")
    draft.decoder = form.choice("Decoder", _DECODERS, draft.decoder)
    form.heading("“Ahead” is toward")
    draft.frame = form.choice("Frame", _FRAMES, draft.frame)
    form.heading("How many of the nearest it senses")
    for kind, most in KINDS.items():
        row, count = form.row(19, 1.6, 1), draft.count(kind)
        name = _KIND_LABELS.get(kind, f"{kind}s" if most > 1 else kind)
        row.text(name.capitalize(), 13, sense_colour(kind))
        if (wanted := row.stepper(kind, count, 0, most)) != count:
            draft.set_count(kind, wanted)
    row = form.labelled("Within a radius of", 22, 1.6, 1)
    draft.radius = row.stepper("radius", round(draft.radius), 50, 1000, 50)
    threats = draft.senses_threats
    if form.toggle("Senses where shots will pass", threats, _THREAT_TIP) != threats:
        draft.sense_threats(not threats)
    form.heading("Described as")
    if (encoding := form.choice("Encoding", _ENCODINGS, draft.encoding)) != draft.encoding:
        draft.encode(encoding)


def _sensor_grid(form: Form, draft: ModuleDraft) -> None:
    form.heading(f"{len(draft.sensors)} of at most {MAX_INPUTS} sensors. Click one to switch it")
    slots = [slot_name(kind, rank) for kind in KINDS for rank in range(draft.count(kind))]
    with form.scrolling("sensors") as grid:
        _sensor_rows(grid, draft, slots, FEATURES)
        if "hill" in slots:
            _sensor_rows(grid, draft, ["hill"], HILL_FEATURES)
        for group in ("self", "threat", "range"):
            _sensor_rows(grid, draft, *GROUPS[group])


def _sensor_rows(
    grid: Form, draft: ModuleDraft, slots: Iterable[str], features: Iterable[str]
) -> None:
    ui, widths = grid.ui, [1 + 0.3 * max(len(feature) - 4, 0) for feature in features]
    shares = (sum(widths) / 7.5, *widths)
    for feature, cell in zip(features, split(grid.take(_CELL), *shares, gap=3)[1:], strict=True):
        ui.text(feature.replace("_", " "), cell.center, 10, theme.MUTED, anchor="center")
    for slot in slots:
        row = Row(ui, grid.take(_CELL, 3), *shares, gap=3)
        row.text(slot, 11, sense_colour(slot))
        for feature in features:
            sensor, cell = f"{slot}.{feature}", row.take()
            idle = theme.HOVER if ui.hovering(cell) else theme.WELL
            ui.box(cell, sense_colour(slot) if sensor in draft.sensors else idle, radius=4)
            if ui.clicked(sensor, cell, f"{sensor}: {sensor_meaning(sensor)}"):
                draft.sensors ^= {sensor}
    grid.take(10)
