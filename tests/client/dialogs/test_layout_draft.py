import pytest

from neatrumble_client.dialogs.layout_draft import LayoutDraft
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import LAYOUTS
from neatrumble_shared.sensors import THREAT_SENSORS


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_untouched_draft_is_the_layout_that_it_began_from(layout):
    for made, module in zip(LayoutDraft(layout).layout().modules, layout.modules, strict=True):
        assert (made.name, made.outputs, made.frame) == (module.name, module.outputs, module.frame)
        assert set(made.sensors) == set(module.sensors)


def test_counts_and_encodings_choose_the_sensors():
    draft = LayoutDraft(LAYOUTS["paper-single"]).drafts[0]
    for kind, count in {"ship": 1, "asteroid": 0, "shot": 0, "powerup": 0, "wall": 1}.items():
        draft.set_count(kind, count)
    assert draft.sensors == {"ship1.distance", "ship1.angle", "wall1.distance", "wall1.angle"}
    draft.encode("cartesian")
    assert draft.sensors == {"ship1.x", "ship1.y", "wall1.x", "wall1.y"}


def test_threat_senses_are_switched_together():
    draft = LayoutDraft(LAYOUTS["single"]).drafts[0]
    before = set(draft.sensors)
    draft.sense_threats(False)
    assert not draft.senses_threats and before - draft.sensors == set(THREAT_SENSORS)
    draft.sense_threats(True)
    assert draft.senses_threats and draft.sensors == before


def test_design_without_jobs_or_senses_is_refused():
    design = LayoutDraft(LAYOUTS["single"])
    design.drafts[0].sensors.clear()
    with pytest.raises(UserError, match="sensors"):
        design.layout()
    design.duties = dict.fromkeys(design.duties)
    with pytest.raises(UserError, match="at least one job"):
        design.layout()
