"""A replay's picture without its controls, for the window and for clips."""

from collections import Counter

from pygame import FRect

from neatrumble_client.art.sounds import Speaker
from neatrumble_client.panels import rounds, scores
from neatrumble_client.render.arena_renderer import ArenaRenderer
from neatrumble_client.render.effects import Effects
from neatrumble_client.render.viewpoint import Viewpoint
from neatrumble_client.state.playback import Playback
from neatrumble_client.state.timeline import RenderState
from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import Ui


class ReplayView:
    def __init__(self, ui: Ui, speaker: Speaker, playback: Playback) -> None:
        self.viewpoint = Viewpoint(ui, playback)
        self._ui, self._speaker, self._playback = ui, speaker, playback
        self._clear()

    def seek(self, seconds: float) -> None:
        self._playback.seek(seconds)
        self._clear()

    def draw(self, view: FRect) -> RenderState:
        ui, playback = self._ui, self._playback
        seconds = ui.seconds * playback.speed * (not playback.paused)
        for event in playback.advance(ui.seconds):
            self._effects.show(event, playback.seats, None)
            self._kills.note(event, playback.seats, None, ui.now)
        state = playback.render_state()
        followed = self.viewpoint.followed
        self.viewpoint.aim(state, view)
        self.viewpoint.followed = followed  # it may not have joined yet, or be sought again
        self._effects.advance(state, playback.seats, seconds)
        self._renderer.draw(state, playback)
        self._kills.draw(ui, view)
        rounds.draw_round(ui, view, playback, state)
        self._draw_title(view)
        return state

    def _clear(self) -> None:
        """Sparks and kills belong to the moment that is left."""
        camera, sizes = self.viewpoint.camera, self._playback.replay.header.sizes
        self._effects = Effects(camera, self._speaker, sizes)
        self._renderer = ArenaRenderer(self._ui, camera, self._effects)
        self._kills = scores.KillFeed()

    def _draw_title(self, view: FRect) -> None:
        ui, playback, replay = self._ui, self._playback, self._playback.replay
        lost = Counter(kill.lost_by for kill in replay.kills if kill.frame <= playback.frame)
        sides = {pilot.side: pilot.squad for pilot in replay.pilots.values() if pilot.side}
        notes = [playback.caption, *(f"{name} lost {lost[side]}" for side, name in sides.items())]
        if playback.ended and replay.header.result:
            notes = [replay.header.result]
        title, note = replay.header.title, " · ".join(filter(None, notes))
        free = (view.w - 440) / 2 - 40 if playback.roster.teams else 440  # beside the teams' scores
        room = min(max(ui.width_of(title, 14, True), ui.width_of(note, 12)) + 2, free)
        box = FRect(0, 0, room + 24, 42 if note else 28).move_to(topright=(view.right - 12, 12))
        ui.box(box, theme.GLASS, theme.EDGE, 10)
        ui.text(title, (box.x + 12, box.y + 13), 14, bold=True, room=room)
        ui.text(note, (box.x + 12, box.y + 30), 12, theme.MUTED, room=room)
