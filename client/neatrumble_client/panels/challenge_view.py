"""A challenge as everybody watches it, and the question that comes before one."""

from pygame import FRect

from neatrumble_client.art.sounds import Speaker
from neatrumble_client.panels import gauges, rounds, scores
from neatrumble_client.render.arena_renderer import ArenaRenderer
from neatrumble_client.render.effects import Effects
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.challenge import ChallengeRound
from neatrumble_client.state.session import Session
from neatrumble_client.state.timeline import RenderState
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.requests import AnswerChallenge
from neatrumble_shared.wire.results import ChallengeBoard


class ChallengeView:
    def __init__(self, ui: Ui, speaker: Speaker, round_: ChallengeRound) -> None:
        self.round, self.viewpoint = round_, Viewpoint(ui, round_)
        self._ui, self._kills = ui, scores.KillFeed()
        self._effects = Effects(self.viewpoint.camera, speaker)
        self._renderer = ArenaRenderer(ui, self.viewpoint.camera, self._effects)

    def draw(self, view: FRect, board: ChallengeBoard) -> RenderState | None:
        """Return None until the first frame has come."""
        ui, round_, viewpoint = self._ui, self.round, self.viewpoint
        for event in round_.timeline.advance(ui.seconds):
            self._effects.show(event, round_.seats, None)
            self._kills.note(event, round_.seats, None, ui.now)
        if (state := round_.timeline.render_state()) is None:
            return None
        viewpoint.aim(state, view)
        self._effects.advance(state, round_.seats, ui.seconds)
        self._renderer.draw(state, round_)
        if viewpoint.subject(state) and not viewpoint.whole:
            gauges.draw_minimap(ui, state, round_, viewpoint)
        self._kills.draw(ui, view)
        if (seat := scores.draw_scoreboard(ui, round_, state)) is not None:
            viewpoint.follow(seat)
        rounds.draw_round(ui, view, round_, state)
        _draw_caption(ui, view, board)
        return state

    def perform(self, action: str, state: RenderState, view: FRect) -> None:
        viewpoint = self.viewpoint
        if action == "overview":
            viewpoint.follow(None)
        elif action == "follow":
            viewpoint.follow_next(state)
        elif action == "fire" and (ship := viewpoint.nearest(list(state.ships.values()), view)):
            viewpoint.follow(ship.seat)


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
