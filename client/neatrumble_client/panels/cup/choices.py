"""The dialogs in which a step in the cup gets its sliders and advice, or a squad its head start."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from neatrumble_client.dialogs.prompts import RequestDialog
from neatrumble_client.panels.advice import AdviceMenus
from neatrumble_client.panels.training import position_of, value_at
from neatrumble_client.state.session import Session
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.files import FileDialog
from neatrumble_client.ui.form import Form
from neatrumble_client.ui.signed_slider import SignedSliders, draw_value
from neatrumble_shared.cups import Plan
from neatrumble_shared.rewards import DEFAULT_REWARDS, TERMS
from neatrumble_shared.util.files import read_text
from neatrumble_shared.wire.limits import MAX_MACHINE_CHARACTERS
from neatrumble_shared.wire.requests import BeginInCup, ListExamples
from neatrumble_shared.wire.results import Advised, CupStep, Names

_TERMS = [term for term in TERMS if term.name not in ("beacon", "guard")]


@dataclass
class Draft:
    plan: Plan


class SlidersDialog(Dialog):
    title = "Sliders, from the next step on"

    def __init__(self, draft: Draft, step: CupStep) -> None:
        self._draft, self._step = draft, step
        self._sliders = SignedSliders(self._move, 0.0, value_at, position_of)

    def _move(self, changes: dict[str, float]) -> None:
        self._draft.plan = replace(self._draft.plan, rewards=self._draft.plan.rewards | changes)

    def draw(self, form: Form) -> None:
        values = DEFAULT_REWARDS | self._step.rewards | self._draft.plan.rewards
        for term in _TERMS:
            row = form.labelled(term.label, 22, 2, 4, 1)
            form.ui.hovering(row.last, term.meaning)
            track = row.take().inflate(-12, -13)
            value = self._sliders.draw(form.ui, track, term.name, values[term.name], True)
            draw_value(form.ui, row.take().midleft, value)
        if self.confirmed(form, "Done"):
            self.close()


class AdviceDialog(Dialog):
    title, size = "Advice, from the next step on", (460, 560)

    def __init__(self, draft: Draft, step: CupStep) -> None:
        self._draft, self._step, self._menus = draft, step, AdviceMenus(may_pin=False)

    def _advise(self, rule: str, pinned: bool | None) -> None:
        plan, given = self._draft.plan, pinned is not None
        advice, withdrawn = (
            [r for r in each if r != rule] for each in (plan.advice, plan.withdrawn)
        )
        has_it = any(one.rule == rule for one in self._step.advice)
        advice, withdrawn = advice + [rule] * given, withdrawn + [rule] * (has_it and not given)
        self._draft.plan = replace(plan, advice=tuple(advice), withdrawn=tuple(withdrawn))

    def draw(self, form: Form) -> None:
        plan = self._draft.plan
        given = [one for one in self._step.advice if one.rule not in plan.advice + plan.withdrawn]
        given += (Advised(rule, "You", "from the next step") for rule in plan.advice)
        self._menus.draw(Form(form.ui, form.rest(44), 6), given, self._advise, True)
        if self.confirmed(form, "Done"):
            self.close()


class BeginningDialog(RequestDialog):
    title, size = "A head start", (560, 0)

    def __init__(self, session: Session, price: float) -> None:
        super().__init__(session)
        self._price = price

    def draw(self, form: Form) -> None:
        form.note(
            f"For {self._price:g} arena-hours, your squad begins anew with some knowledge.", 14
        )
        form.heading("From a state machine")
        names = (self.pending.latest(ListExamples()) or Names([])).names
        grid, free = form.grid(32, len(names) + 1, 3), not self.waiting
        for name in names:
            if grid.button(name, name=f"begin:{name}", enabled=free):
                self.submit(BeginInCup(example=name))
        if grid.button("Open a file…", enabled=free):
            self.child = FileDialog("Open a state machine", ".toml", self._from_file)
        form.heading("By showing")
        if form.button(
            "As I flew in the last two minutes", enabled=free and bool(self.session.own)
        ):
            self.submit(BeginInCup())

    def _from_file(self, path: Path) -> None:
        self.submit(BeginInCup(read_text(path, MAX_MACHINE_CHARACTERS)))
