from types import SimpleNamespace

from neatrumble_client.dialogs.lineage import generations


def test_near_relatives_stand_to_the_right_of_all_their_parents():
    parents = {
        "far": "",
        "a": ["far"],
        "b": "a",
        "c": "b",
        "mix": "bc",
        "child": ["mix"],
        "uncle": "b",
    }
    family = [SimpleNamespace(ref=ref, parents=list(elders)) for ref, elders in parents.items()]
    assert generations(family, "mix") == [["a"], ["b"], ["c"], ["mix"], ["child"]]
