from neatrumble_client.input.bindings import ACTIONS


def test_no_two_actions_share_a_key():
    assert len({action.scancode for action in ACTIONS.values()}) == len(ACTIONS)
