import math

import pygame
import pytest
from pygame.event import Event

from neatrumble_client.dialogs.settings import SettingsDialog
from neatrumble_client.input.bindings import ACTIONS
from neatrumble_client.input.sticks import Sticks
from neatrumble_client.screens.menu import MenuScreen
from neatrumble_shared.controls import NEUTRAL, Controls
from tests.support.simulated_user import key_down, key_up, mouse

AIM = (30.0, 40.0)


@pytest.fixture
def sticks(user):
    return Sticks(user.app.bindings)


def axis(number, share):
    return Event(pygame.CONTROLLERAXISMOTION, axis=number, value=round(share * 32767))


def test_keys_fly_by_position_whatever_they_type(sticks):
    sticks.take([key_down(pygame.KSCAN_W, pygame.K_z), key_down(pygame.KSCAN_D)], True)
    assert sticks.controls(AIM)[:2] == pytest.approx((math.sqrt(0.5), -math.sqrt(0.5)))


def test_mouse_fires_toward_the_pointer_but_not_from_a_panel(sticks):
    click = mouse(pygame.MOUSEBUTTONDOWN, (0, 0))
    sticks.take([click], mouse_in_arena=False)
    assert sticks.controls(AIM) == NEUTRAL
    sticks.take([click], mouse_in_arena=True)
    assert sticks.controls(AIM) == Controls(fire_x=0.6, fire_y=0.8)


def test_tap_between_two_ticks_counts_once(sticks):
    sticks.take([key_down(pygame.KSCAN_SPACE), key_up(pygame.KSCAN_SPACE)], True)
    assert sticks.controls(AIM).mine
    sticks.tick_done()
    assert not sticks.controls(AIM).mine


def test_gamepad_flies_fires_and_ignores_drift(sticks):
    sticks.take([axis(pygame.CONTROLLER_AXIS_LEFTX, 0.15)], False)
    assert sticks.controls(AIM) == NEUTRAL
    shoulder = Event(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_RIGHTSHOULDER)
    moves = [axis(pygame.CONTROLLER_AXIS_LEFTX, 0.6), axis(pygame.CONTROLLER_AXIS_RIGHTY, -1)]
    sticks.take([*moves, shoulder], False)
    assert sticks.controls(AIM) == pytest.approx((0.5, 0, 0, -1, True), abs=1e-3)


@pytest.mark.parametrize("loss", [pygame.WINDOWFOCUSLOST, pygame.CONTROLLERDEVICEREMOVED])
def test_everything_goes_neutral_when_the_focus_or_the_gamepad_is_lost(sticks, loss):
    held = [key_down(pygame.KSCAN_A), axis(pygame.CONTROLLER_AXIS_RIGHTX, 1)]
    sticks.take([*held, Event(loss)], True)
    assert sticks.controls(AIM) == NEUTRAL


def test_rebinding_swaps_with_the_action_that_had_the_key(user, sticks):
    user.app.show(MenuScreen([], False))
    user.app.dialog = SettingsDialog(user.app)
    user.click("key:up")
    user.press("e")
    bindings = user.app.bindings
    assert (bindings.label("up"), bindings.label("praise")) == ("E", "W")
    assert len({bindings.scancode(action) for action in ACTIONS}) == len(ACTIONS)
    sticks.take([key_down(pygame.KSCAN_E)], True)
    assert sticks.controls(AIM) == Controls(move_y=-1)
    user.click("key:up")
    user.press("escape")
    assert user.app.dialog and bindings.label("up") == "E"
    user.click("Reset the keys")
    assert bindings.label("up") == "W"
