"""Advice: a rule is picked from two menus, and the rules that were given show their fate."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from neatrumble_client.ui.form import Form
from neatrumble_client.ui.table import Table
from neatrumble_shared.advice import ACTIONS, ALWAYS, CONDITIONS, Rule
from neatrumble_shared.wire.results import Advised

_PIN_TIP = "Evolution may tune or drop a rule, unless it is pinned"
# Takes a rule and whether it is pinned, or None to withdraw it.
Advise = Callable[[str, bool | None], None]


class AdviceMenus:
    def __init__(self, *, may_pin: bool = True) -> None:
        self._may_pin = may_pin
        self._rule, self._pinned = Rule(ALWAYS, ACTIONS[0]), False

    def draw(self, form: Form, given: Iterable[Advised], advise: Advise, enabled: bool) -> None:
        """`given` has a rule once for each bot that has it."""
        form.heading("When")
        condition = _menu(form, CONDITIONS, self._rule.condition, 3)
        form.heading("Do")
        self._rule = Rule(condition, _menu(form, ACTIONS, self._rule.action, 2))
        row = form.row(30, 3.4, *[1] * self._may_pin)
        if row.button(f"Advise: {self._rule}", name="Advise", primary=True, enabled=enabled):
            advise(str(self._rule), self._pinned)
        self._pinned = self._may_pin and row.toggle("Pin", self._pinned, _PIN_TIP)
        rules: dict[str, list[Advised]] = {}
        for one in given:
            rules.setdefault(one.rule, []).append(one)
        for rule, row in Table(
            form, "advice", list(rules)[::-1], 40, (5, 1.1, 1.6), "No advice yet"
        ):
            fates = Counter(one.fate for one in rules[rule])
            told = [
                f"{fate} in {count}" if len(fates) > 1 else fate for fate, count in fates.items()
            ]
            row.titled(rule, f"{rules[rule][-1].who} · {', '.join(told)}", 13)
            row.cells = [cell.inflate(0, -14) for cell in row.cells]
            pinned = "pinned" in fates
            if not self._may_pin:
                row.take()
            elif row.button(
                "Pin", name=f"Pin {rule}", selected=pinned, enabled=enabled, tip=_PIN_TIP
            ):
                advise(rule, not pinned)
            if row.button("Withdraw", name=f"Withdraw {rule}", enabled=enabled, size=12):
                advise(rule, None)


def _menu(form: Form, options: tuple[str, ...], chosen: str, across: int) -> str:
    area = form.take(26 * math.ceil(len(options) / across) - 4)
    grid = Form(form.ui, area, 4).grid(22, len(options), across, 4)
    pressed = [one for one in options if grid.button(one, selected=one == chosen, size=11)]
    return pressed[0] if pressed else chosen
