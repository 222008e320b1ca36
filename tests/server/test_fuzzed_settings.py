"""Recipes, servers' settings and studies: any text is read, or refused in one line."""

import msgspec
from hypothesis import given, settings

from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.experiments import reeder
from neatrumble_server.experiments.variations import varied
from neatrumble_server.host.settings import load_settings
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.toml import parse_toml
from tests.support.typing_slips import mangled

RECIPE = """credit = "own"
archive = false
epsilon = 0.5
[[layout.modules]]
name = "pilot"
controls = ["move", "shoot"]
sensors = ["ship1.near"]
[schooling]
opponents = ["ace"]
[breeding]
size = 20
mutation.add_node = 0.1"""
SETTINGS = """name = "club"
from = "starter"
certificate = "tls.pem"
preset = "paper"
partners = ["ace"]
recipe.layout = "single"
[rewards]
speed = 0.5
[practice]
share = 0.5"""
STUDY = """bots = 4
rewards.kill = 1
[setups.one]
like = "single greedy"
recipe.epsilon = 0.5
[sweep]
evaluations = [5, 6]
recipe.layout = ["single", "modular"]"""


def read_or_refused(read):
    try:
        return read()
    except UserError as refusal:
        message = str(refusal)
        assert message.isprintable() and len(message) < 500 and "my.toml" in message
        return None


def applied(change, base, text):
    with parse_toml(text, "my.toml").located() as table:
        return change(base, table)


def test_the_samples_are_sound(tmp_path):
    assert applied(changed, Recipe(), RECIPE).breeding.size == 20
    assert len(applied(varied, reeder.STUDY, STUDY).setups) == 4
    (tmp_path / "my.toml").write_text(SETTINGS)
    assert load_settings(tmp_path / "my.toml", {}).practice.share == 0.5


@settings(max_examples=300)
@given(mangled(RECIPE))
def test_a_recipe_that_is_read_can_be_stored(text):
    if recipe := read_or_refused(lambda: applied(changed, Recipe(), text)):
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(recipe), type=Recipe) == recipe


@settings(max_examples=200)
@given(text=mangled(SETTINGS))
def test_settings(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "my.toml"
    path.write_text(text, "utf-8")
    read_or_refused(lambda: load_settings(path, {}))


@settings(max_examples=200)
@given(mangled(STUDY))
def test_a_study(text):
    read_or_refused(lambda: applied(varied, reeder.STUDY, text))
