"""A challenge as everybody watches it, and the question that comes before one."""

from pygame import FRect

from neatrumble_client.art.sounds import Speaker
from neatrumble_client.panels import gauges
from neatrumble_client.panels.spectator_view import SpectatorView
from neatrumble_client.state.challenge import ChallengeRound
from neatrumble_client.state.session import Session
from neatrumble_client.state.timeline import RenderState
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.requests import AnswerChallenge
from neatrumble_shared.wire.results import ChallengeBoard


class ChallengeView(SpectatorView):
    def __init__(self, ui: Ui, speaker: Speaker, round_: ChallengeRound) -> None:
        super().__init__(ui, speaker, round_)
        self.round = round_

    def draw(self, view: FRect, board: ChallengeBoard) -> RenderState | None:
        """Return None until the first frame has come."""
        ui, round_, viewpoint = self._ui, self.round, self.viewpoint
        events = round_.timeline.advance(ui.seconds)
        if (state := round_.timeline.render_state()) is None:
            return None
        self._draw_fight(view, state, events, ui.seconds)
        if viewpoint.subject(state) and not viewpoint.whole:
            gauges.draw_minimap(ui, state, round_, viewpoint)
        _draw_caption(ui, view, board)
        return state


def _draw_caption(ui: Ui, view: FRect, board: ChallengeBoard) -> None:
    if (playing := board.playing) is None:
        return
    title = playing.result or f"{playing.challenger} against {playing.rival}"
    notes = ["Best of three", *("{}:{}".format(*scores) for scores in playing.winners_first)]
    notes.append(f"{board.to_come} more to come" if board.to_come else "then the game goes on")
    note, size = " · ".join(notes), 24 if playing.result else 14
    room = min(max(ui.width_of(title, size, True), ui.width_of(note, 12)) + 2, view.w - 60)
    box = FRect(0, 0, room + 32, size + 38).move_to(midbottom=(view.centerx, view.bottom - 12))
    ui.box(box, theme.GLASS, theme.GOLD, 10)
    at = (box.centerx, box.y + 9 + size / 2)
    ui.text(title, at, size, theme.GOLD, bold=True, anchor="center", room=room)
    ui.text(note, (box.centerx, box.bottom - 14), 12, theme.MUTED, anchor="center", room=room)


def draw_offer(ui: Ui, session: Session) -> None:
    """The oldest open challenge to a squad that this person trains."""
    offer = next((o for o in session.board.offers if o.rival in session.squads), None)
    if offer is None:
        return
    rows = Column(ui.panel(FRect(12, 256, 260, 96), padding=12), 2)
    ui.text(offer.challenger, rows.take(20).midleft, 15, theme.GOLD, bold=True, room=rows.area.w)
    ui.text(f"challenges {offer.rival}", rows.take(18, 6).midleft, 13, room=rows.area.w)
    for accept, cell in zip((True, False), split(rows.take(26), 1, 1), strict=True):
        if ui.button("Accept" if accept else "Decline", cell, primary=accept):
            session.pending.ask(AnswerChallenge(offer.challenger, accept))
