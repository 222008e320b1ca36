"""Sound, window and keys."""

import pygame
from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.input.bindings import ACTIONS
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.dialog import Dialog
from neatrumble_client.ui.widgets import Ui

_PAD_HELP = (
    "Left stick flies, right stick fires, right shoulder or trigger lays a mine. "
    "A praises, B scolds, X places the beacon, Y shows the sliders."
)


class SettingsDialog(Dialog):
    title = "Settings"
    size = (980, 540)

    def __init__(self, app: App) -> None:
        self._app = app
        self._rebinding: str | None = None

    def draw(self, ui: Ui, body: FRect) -> None:
        general, keys = split(body, 1, 2.2, gap=32)
        self._general(ui, Column(general))
        self._keys(ui, Column(keys))

    def _general(self, ui: Ui, rows: Column) -> None:
        app, preferences = self._app, self._app.preferences
        ui.heading("Sound" if app.speaker.present else "Sound: no audio device", rows.take(18))
        label, slider = split(rows.take(26), 1, 3)
        ui.text("Volume", label.midleft, 13)
        preferences.volume = ui.slider("Volume", slider, preferences.volume)
        if ui.pointer.released and slider.collidepoint(ui.pointer.pressed_at):
            app.speaker.play("pickup")
        preferences.muted = ui.toggle("Mute", rows.take(26), preferences.muted)
        ui.heading("Picture", rows.take(30, 2))
        full = preferences.fullscreen
        if ui.toggle("Full screen (F11)", rows.take(26), full) != full:
            app.set_fullscreen(not full)
        preferences.shake = ui.toggle("Shake when hit", rows.take(26), preferences.shake)
        preferences.kill_cam = ui.toggle(
            "See each death again", rows.take(26), preferences.kill_cam
        )
        ui.heading("Gamepad" if app.pads else "Gamepad: none plugged in", rows.take(30, 2))
        ui.paragraph(_PAD_HELP, (rows.area.x, rows.y), rows.area.w, 12, theme.MUTED)

    def _keys(self, ui: Ui, rows: Column) -> None:
        bindings = self._app.bindings
        for event in ui.events:
            if self._rebinding and event.type == pygame.KEYDOWN:
                if event.key not in (pygame.K_ESCAPE, pygame.K_F11):
                    bindings.bind(self._rebinding, event.scancode)
                self._rebinding = None
        ui.heading("Keys: click one, then press the new key", rows.take(18))
        lines = [split(rows.take(26, 6), 1, 1, gap=28) for _ in range(0, len(ACTIONS), 2)]
        cells = [line[side] for side in (0, 1) for line in lines]
        for (name, action), cell in zip(ACTIONS.items(), cells, strict=False):
            label, button = split(cell, 1.8, 1)
            ui.text(action.label, label.midleft, 13)
            waiting = name == self._rebinding
            key = "Press a key" if waiting else bindings.label(name)
            if ui.button(key, button, name=f"key:{name}", selected=waiting):
                self._rebinding = name
        if ui.button("Reset the keys", split(rows.take(28), 3, 1)[1]):
            bindings.reset()
        self.takes_escape = self._rebinding is not None
