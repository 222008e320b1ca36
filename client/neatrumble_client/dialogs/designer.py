"""The screen for making a bot: which modules, which sensors, which selection."""

from collections.abc import Callable
from typing import Self

from pygame import FRect

from neatrumble_client.dialogs.layout_draft import CONTROLS, LayoutDraft, ModuleDraft
from neatrumble_client.dialogs.prompts import RequestDialog
from neatrumble_client.state.pending_requests import PendingRequests
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.sensors import sense_colour, sensor_meaning
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS, MAX_INPUTS, Decoder, Frame, Selection
from neatrumble_shared.sensors import (
    DIAL_SENSORS,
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
_CELL = 21


class Designer(RequestDialog):
    title = "Design a bot"
    size = (1180, 660)

    def __init__(self, pending: PendingRequests, then: Callable[[Done], None]) -> None:
        super().__init__(pending, then)
        self._name = ""
        self._design = LayoutDraft(LAYOUTS["modular"])
        self._selection: Selection = "greedy"
        self._shown = 0

    def opened(self, name: str) -> Self:
        """The design is as it was left, so that a slip on Escape loses nothing."""
        self.open, self._name = True, name or self._name
        return self

    def draw(self, ui: Ui, body: FRect) -> None:
        left, right = split(FRect(body.topleft, (body.w, body.h - 46)), 1, 2.9, gap=24)
        self._whole_bot(ui, Column(left, 6))
        jobs = self._design.jobs()
        if jobs:
            rows = Column(right)
            tabs = {i: f"Network {_NETWORKS[i]}: {' + '.join(job)}" for i, job in jobs.items()}
            shown = self._shown if self._shown in tabs else next(iter(tabs))
            self._shown = ui.choice("Network", rows.take(32), tabs, shown)
            ui.box(page := rows.rest(), theme.ROW, radius=8)
            settings, senses = split(page.inflate(-28, -20), 1, 2, gap=24)
            _settings(ui, Column(settings, 6), self._design.drafts[self._shown])
            _sensor_grid(ui, Column(senses, 4), self._design.drafts[self._shown])
        if self.confirmed(ui, body, "Add to arena"):
            self._add()

    def _add(self) -> None:
        try:
            layout = self._design.layout()
        except UserError as refusal:
            self.refuse(str(refusal))
        else:
            self.submit(
                AddBot(self._name.strip() or None, layout=layout, selection=self._selection)
            )

    def _whole_bot(self, ui: Ui, rows: Column) -> None:
        self._name = ui.field("Bot name", rows.take(34), self._name, "Name (optional)", MAX_NAME)
        ui.heading("Start from", rows.take(26, 2))
        cells = [cell for _ in range(0, len(LAYOUTS), 2) for cell in split(rows.take(28), 1, 1)]
        for (name, layout), cell in zip(LAYOUTS.items(), cells, strict=False):
            if ui.button(name.replace("-", " ").capitalize(), cell, name=f"layout:{name}"):
                self._design = LayoutDraft(layout)
        ui.heading("Which network does each job", rows.take(26, 2))
        duties = self._design.duties
        for control in CONTROLS:
            label, row = split(rows.take(28), 1, 3.6)
            ui.text(control.title(), label.midleft)
            duties[control] = ui.choice(control, row, _NETWORKS, duties[control])
        ui.heading("Which genome flies next", rows.take(26, 2))
        tips: dict[Selection, str] = {"greedy": "ε-greedy", "iterative": "Iterative"}
        self._selection = ui.choice("Selection", rows.take(28), _SELECTIONS, self._selection, tips)
        note = (
            "Each network evolves in a population of its own, from random genomes. Its first "
            "lesson adds hidden nodes, and the sensors for the dials. "
            "Fewer sensors learn sooner; more can learn further."
        )
        ui.paragraph(note, (rows.area.x, rows.y + 14), rows.area.w, 12, theme.MUTED)


def _settings(ui: Ui, rows: Column, draft: ModuleDraft) -> None:
    ui.heading("It steers with", rows.take(18, 2))
    draft.decoder = ui.choice("Decoder", rows.take(26), _DECODERS, draft.decoder)
    ui.heading("“Ahead” is toward", rows.take(18, 2))
    draft.frame = ui.choice("Frame", rows.take(26), _FRAMES, draft.frame)
    ui.heading("How many of the nearest it senses", rows.take(18, 2))
    for kind, most in KINDS.items():
        label, stepper = split(rows.take(19, 1), 1.6, 1)
        name = _KIND_LABELS.get(kind, kind + "s" * (most > 1))
        ui.text(name.capitalize(), label.midleft, 13, sense_colour(kind))
        count = draft.count(kind)
        if (wanted := ui.stepper(kind, stepper, count, 0, most)) != count:
            draft.set_count(kind, wanted)
    label, stepper = split(rows.take(22), 1.6, 1)
    ui.text("Within a radius of", label.midleft, 13)
    draft.radius = ui.stepper("radius", stepper, round(draft.radius), 50, 1000, 50)
    threats = draft.senses_threats
    if ui.toggle("Senses where shots will pass", rows.take(24), threats, _THREAT_TIP) != threats:
        draft.sense_threats(not threats)
    ui.heading("Described as", rows.take(18, 2))
    if (
        encoding := ui.choice("Encoding", rows.take(26), _ENCODINGS, draft.encoding)
    ) != draft.encoding:
        draft.encode(encoding)


def _sensor_grid(ui: Ui, rows: Column, draft: ModuleDraft) -> None:
    title = f"{len(draft.sensors)} of at most {MAX_INPUTS} sensors. Click one to switch it"
    ui.heading(title, rows.take(18))
    if len(draft.sensors) > (most := MAX_INPUTS - len(DIAL_SENSORS)):
        warning = f"With more than {most}, there is no room for the dials, which stay payments."
        ui.text(warning, rows.take(16).midleft, 12, theme.GOLD)
    slots = [slot_name(kind, rank) for kind in KINDS for rank in range(draft.count(kind))]
    with ui.scrolling(
        "sensors", rows.rest(), (len(slots) + 3 * ("hill" in slots) + 10) * (_CELL + 3)
    ) as grid:
        _sensor_rows(ui, grid, draft, slots, list(FEATURES))
        if "hill" in slots:
            grid.take(10)
            _sensor_rows(ui, grid, draft, ["hill"], list(HILL_FEATURES))
        for group_slots, features in (GROUPS["self"], GROUPS["threat"], GROUPS["range"]):
            grid.take(10)
            _sensor_rows(ui, grid, draft, group_slots, list(features))


def _sensor_rows(
    ui: Ui, grid: Column, draft: ModuleDraft, slots: list[str], features: list[str]
) -> None:
    widths = [1 + 0.3 * max(len(feature) - 4, 0) for feature in features]
    shares = (sum(widths) / 7.5, *widths)
    for feature, cell in zip(features, split(grid.take(_CELL), *shares, gap=3)[1:], strict=True):
        ui.text(feature.replace("_", " "), cell.center, 10, theme.MUTED, anchor="center")
    for slot in slots:
        label, *cells = split(grid.take(_CELL, 3), *shares, gap=3)
        ui.text(slot, label.midleft, 11, sense_colour(slot))
        for feature, cell in zip(features, cells, strict=True):
            sensor = f"{slot}.{feature}"
            idle = theme.HOVER if ui.hovering(cell) else theme.WELL
            ui.box(cell, sense_colour(slot) if sensor in draft.sensors else idle, radius=4)
            if ui.clicked(sensor, cell, f"{sensor}: {sensor_meaning(sensor)}"):
                draft.sensors ^= {sensor}
