"""The test fight: a button, a rival, and the answer in words."""

from neatrumble_client.levels import LEVELS
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.form import Form
from neatrumble_shared.wire.requests import TestFight, Undo
from neatrumble_shared.wire.results import Tested

_TIP = "Quietly fight the rival, and these same bots as they were before the last change"


class TestFights:
    def __init__(self, session: Session) -> None:
        self._session, self._rival, self._waiting = session, "starter", False
        self._answer: tuple[TestFight, Tested] | None = None

    def height(self, bot: str | None, squad: str | None) -> float:
        return 84 if self._shown(bot, squad) else 28

    def _shown(self, bot: str | None, squad: str | None) -> Tested | None:
        asked, tested = self._answer or (None, None)
        return tested if asked and (asked.bot, asked.squad) == (bot, squad) else None

    def draw(self, form: Form, bot: str | None, squad: str | None, last: str | None) -> None:
        """`last` is the step that Undo would take back."""
        session, row = self._session, form.row(28, 1, 1.6)
        label = "Fighting…" if self._waiting else "Test fight"
        if row.button(label, name="Test fight", enabled=not self._waiting, tip=_TIP):
            self._ask(TestFight(bot, squad, self._rival))
        others = {one.name: one.name for one in session.roster.squads if one.name != squad}
        rivals = {ref: f"against {name}" for ref, name in (LEVELS | others).items()}
        self._rival = row.cycler(
            "Rival", rivals, self._rival if self._rival in rivals else "starter"
        )
        if tested := self._shown(bot, squad):
            row = form.row(50, 4, 1)
            sign = tested.change_verdict if tested.change else tested.verdict
            ink = (theme.BAD, theme.TEXT, theme.GOOD)[sign + 1]
            Form(form.ui, row.take()).note(tested.text, 12, ink)
            if tested.change and tested.change == last:
                row.cells = [row.cells[0].inflate(0, -22)]
                if row.button("Undo it", primary=sign < 0, enabled=session.may_change_bots):
                    session.pending.ask(Undo(squad))

    def _ask(self, request: TestFight) -> None:
        def answered(tested: Tested) -> None:
            self._answer, self._waiting = (request, tested), False

        def refused(reason: str) -> None:
            self._waiting = False
            self._session.pending.toasts.warn(reason)

        self._answer, self._waiting = None, True
        self._session.pending.ask(request, answered, refused)
