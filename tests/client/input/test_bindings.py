import pygame

from neatrumble_client.input.bindings import ACTIONS, Bindings


def test_no_two_actions_share_a_key():
    assert len({action.scancode for action in ACTIONS.values()}) == len(ACTIONS)


def test_keys_chosen_before_an_action_existed_keep_their_meaning(monkeypatch):
    monkeypatch.setattr(Bindings, "read_layout", lambda self: None)  # it needs a display
    bindings = Bindings({"chat": pygame.KSCAN_T, "mine": pygame.KSCAN_C})
    assert [bindings.action(key) for key in (pygame.KSCAN_T, pygame.KSCAN_C)] == ["chat", "mine"]
    assert all(bindings.action(bindings.scancode(action)) == action for action in ACTIONS)
