"""One's own squad in the cup: choosing its next step, watching it train, and going back."""

from msgspec.structs import replace

from neatrumble_client.dialogs.prompts import Prompt, RequestDialog
from neatrumble_client.levels import LEVELS
from neatrumble_client.panels.cup.choices import AdviceDialog, BeginningDialog, Draft, SlidersDialog
from neatrumble_client.panels.cup.desk import draw_flight, draw_strength
from neatrumble_client.ui import theme
from neatrumble_client.ui.form import Form
from neatrumble_client.ui.table import Table
from neatrumble_shared import cups
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import CupEntrant, CupStatus

_OPPONENTS = {
    "turret": ("Turret", "Stands still and shoots"),
    "miner": ("Miner", "Backs away, laying mines"),
    "hunter": ("Hunter", "Chases and shoots straight"),
    "orbiter": ("Orbiter", "Circles at a distance, firing"),
    "ace": ("Ace", "Circles and leads its shots"),
    "veteran": ("Veteran", "Dodges too"),
    **{ref: (label, "The trained bots of that level") for ref, label in LEVELS.items()},
    cups.OWN: ("Itself", "Your squad as it is now"),
}
_HOURS = {0.5: "½ h", 1.0: "1 h", 2.0: "2 h", 4.0: "4 h", cups.MAX_BUDGET: "The rest"}


class StepsPage:
    def __init__(self, dialog: RequestDialog) -> None:
        self._dialog, self._session = dialog, dialog.session
        self._rival = ""
        self._draft, self._after = Draft(cups.Plan(2.0, ("turret",))), (0, 0, 0)

    def draw(self, form: Form, cup: CupStatus, own: CupEntrant) -> None:
        if self._after != (now := (cup.number, own.at, len(own.steps))):
            plan, self._after = self._draft.plan, now
            self._draft.plan = cups.Plan(plan.arena_hours, plan.against, plan.course)
        choose, watch, steps = form.columns(1, 1, 1)
        self._choose(choose, cup, own)
        watch.heading("2. Watch it train")
        draw_flight(watch, watch.area.w, self._session, own)
        if own.training is not None:
            form.ui.meter(watch.take(8), own.training, theme.GOLD)
            watch.text("Test fight…" if own.training == 1 else "Training…", 14, theme.GOLD)
        else:
            told = own.steps[own.at].tested or "It knows what it was born with, and no more."
            watch.note(own.trouble or told, 15, theme.BAD if own.trouble else theme.TEXT)
        self._history(steps, cup, own)

    def _choose(self, form: Form, cup: CupStatus, own: CupEntrant) -> None:
        dialog, draft, left = self._dialog, self._draft, round(cup.budget - own.spent, 2)
        form.heading("1. Choose whom it meets: one, or up to five")
        grid = form.grid(28, len(_OPPONENTS), 4)
        for name, (label, tip) in _OPPONENTS.items():
            if grid.button(label, selected=name in draft.plan.against, tip=tip):
                self._toggle(name)
        self._others(form, cup, own)
        form.heading("For how long, and with what")
        hours = form.choice("Hours", _HOURS, draft.plan.arena_hours)
        draft.plan, row = replace(draft.plan, arena_hours=hours), form.row(28, 1, 1, 1.3)
        if row.button("Sliders…"):
            dialog.child = SlidersDialog(draft, own.steps[own.at])
        if row.button("Advice…"):
            dialog.child = AdviceDialog(draft, own.steps[own.at])
        price = cup.budget * cups.HEAD_START_SHARE
        if row.button("A head start…", enabled=cup.start == cups.BLANK and left >= price):
            dialog.child = BeginningDialog(self._session, price)
        form.take(8)
        if left < cups.LEAST_STEP:
            then = "Press Close, and fight." if self._session.admin else "Wait for the close."
            form.note(
                f"The budget is spent. {then} The marked step is the one that fights.",
                15,
                theme.GOLD,
            )
            return
        plan = replace(draft.plan, arena_hours=min(hours, left))
        ready = own.training is None and bool(plan.against or plan.course)
        if form.row(44).button("Train", name="Train!", primary=True, enabled=ready, size=18):
            dialog.pending.ask(requests.TrainInCup(plan))
        form.note(str(plan) if plan.against or plan.course else "", 14, theme.TEXT)

    def _toggle(self, name: str) -> None:
        chosen = self._draft.plan.against
        against = tuple(one for one in chosen if one != name) + (name,) * (name not in chosen)
        self._draft.plan = replace(
            self._draft.plan, against=against[-cups.MAX_OPPONENTS :], course=None
        )

    def _others(self, form: Form, cup: CupStatus, own: CupEntrant) -> None:
        plan, listed = self._draft.plan, self._dialog.pending.latest(requests.ListCourses())
        squads = [one.name for one in cup.entrants if one is not own]
        squads += (f"step {step.number}" for step in own.steps)
        row = form.row(28, 3, 1)
        shown = self._rival if self._rival in squads else squads[0]
        self._rival = row.cycler("Cup rival", {name: name for name in squads}, shown)
        if row.button(
            "Meet",
            selected=self._rival in plan.against,
            tip="A rival as it last flew, or an earlier step of yours",
        ):
            self._toggle(self._rival)
        courses = {"": "or a course"}
        if cup.course:
            courses[cups.TEACHERS_COURSE] = f"{cup.course}, from the teacher"
        courses |= {one.ref: one.ref for one in (listed.courses if listed else ())}
        shown = plan.course or "" if plan.course in courses else ""
        if (course := form.cycler("Cup course", courses, shown)) != shown:
            self._draft.plan = replace(plan, against=(), course=course or None)

    def _history(self, form: Form, cup: CupStatus, own: CupEntrant) -> None:
        form.heading(f"3. {own.name} has {cup.budget - own.spent:g} of {cup.budget:g} hours left")
        form.ui.meter(form.take(8), 1 - own.spent / cup.budget, theme.ACCENT)
        form.heading("Strength, by hours spent")
        draw_strength(form, form.take(130), cup, own)
        for step, row in Table(form, "steps", own.steps[::-1], 42, (3, 1), spare=36):
            chosen, row.cells[1] = step.number == own.at, row.cells[1].inflate(0, -14)
            row.titled(f"Step {step.number}", step.plan)
            label, free = "This one" if chosen else "Go back", own.training is None
            if row.button(label, name=f"Back to {step.number}", selected=chosen, enabled=free):
                self._dialog.pending.ask(requests.GoBackInCup(step.number))
        friends = f"With {', '.join(own.trainers)}. " if own.trainers else ""
        if form.button(f"{friends}Invite a friend…", name="Invite a friend"):
            self._dialog.child = Prompt(self._session, "Whom, by name?", requests.InviteToCup)
