import re
import textwrap
from pathlib import Path

import pytest

from neatrumble_server.bots.from_machine import machine_brain
from neatrumble_server.knowledge.advice import advice
from neatrumble_server.knowledge.files import examples
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.training.duels import duel
from neatrumble_shared.errors import UserError

GUIDE = (Path(__file__).parents[3] / "docs" / "machines.md").read_text("utf-8")
WASP = textwrap.dedent(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])


def test_the_guides_machine_is_sound_and_fights():
    machine = parse_machine(WASP)
    assert advice(machine) == []
    assert duel([machine_brain(machine)], ["hunter"], 30).engaged


def test_the_guide_shows_a_real_refusal_and_names_every_example():
    with pytest.raises(UserError) as refusal:
        parse_machine(WASP.replace("ship1.distance", "ship1.distanse"), "wasp.toml")
    assert f"error: {refusal.value}" in GUIDE
    assert all(f"`{name}`" in GUIDE for name in examples())
