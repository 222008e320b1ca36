"""Networks out and in: our JSON, ONNX, and neat-python's export."""

import json
import runpy
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from neatrumble_server import api
from neatrumble_server.api.env import ArenaEnv
from neatrumble_server.bots.advice import Advice
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.library.library import Library
from neatrumble_server.networks.form import write_form
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.errors import UserError
from tests.support.bots import starter
from tests.support.saves import small_bot

EXAMPLES = Path(__file__).parents[3] / "examples"
SMALL = {
    "format": "neatrumble network",
    "version": 1,
    "skills": [
        {
            "module": {"name": "pilot", "controls": ["shoot"], "sensors": ["ship1.near"]},
            "nodes": [{"name": "close", "activation": "step"}],
            "links": [
                {"from": "ship1.near", "to": "close", "weight": 1},
                {"from": "close", "to": "shoot.x", "weight": 0.75},
            ],
        }
    ],
}


def flight(bot):
    return fly(Rollout([bot.champion, "ace"] * 3, 20, 1)).tallies.tolist()


def imported(tmp_path, text, **options):
    (path := tmp_path / "net.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return api.import_network(path, **options)


def styled():
    bot = starter()
    bot.steer({"speed": -0.4, "kill": 0.5})
    bot.set_advice((Advice(parse_rule("when the enemy is weak, lay mines"), "Ann"),))
    return bot


@pytest.mark.parametrize(
    "make",
    [
        styled,
        lambda: small_bot(3, growth=30),
        lambda: blank_bot("paper", *PRESETS["paper"], 1),
        lambda: bot_from_file("machine", "duellist.toml", *PRESETS["default"], 1),
    ],
    ids=["skills and tactics", "recurrent", "paper", "machine"],
)
def test_a_champion_comes_back_from_a_windows_editor_and_flies_the_same(tmp_path, make):
    bot = make()
    [back] = imported(tmp_path, write_form(bot))._bots
    assert np.allclose(flight(back), flight(bot))


def test_our_onnx_comes_back_unless_its_graph_was_edited(tmp_path):
    with Library() as library:
        library.save("styled", [styled()])
    (path := tmp_path / "out.ONNX").write_bytes(api.load("styled").policy().to_onnx())
    assert np.allclose(flight(api.import_network(path)._bots[0]), flight(styled()))
    model = onnx.load(path, format="protobuf")
    model.graph.node[-1].name = "edited"
    path.write_bytes(model.SerializeToString())
    with pytest.raises(UserError, match="was edited"):
        api.import_network(path)


def test_a_file_that_was_written_by_hand_may_be_in_any_case(tmp_path):
    for text in (json.dumps(SMALL), json.dumps(SMALL).upper().replace('"CLOSE"', '" Close "')):
        policy = imported(tmp_path, text).policy()
        assert policy([[0.2, 1, 0], [0, 1, 0]])[:, 2].tolist() == [0.75, 0]


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('"to": "close"', '"to": "clsoe"', "did you mean 'close'"),
        ('"step"', '"sine"', "activation of close"),
        ('["ship1.near"]', '["ship1.naer"]', "unknown sensor"),
        ('"from": "ship1.near"', '"from": "shoot.x"', "is in a loop"),
        ('"weight": 1}', '"weight": NaN}', "weight must be a number"),
        ('"weight": 1}', '"weight": 1, "weight": 2}', "given twice"),
        ('"version": 1', '"version": 2', "newer neatrumble"),
        ('"version": 1', '"version": "2"', "newer neatrumble"),
        ("]}]}", "]}]", "not valid JSON.*line 1"),
    ],
)
def test_a_mistake_is_named_in_one_line_and_nothing_is_saved(tmp_path, old, new, why):
    with pytest.raises(UserError, match=rf"\A[^\n]*{why}[^\n]*\Z"):
        imported(tmp_path, json.dumps(SMALL).replace(old, new))
    with Library() as library:
        assert not library.has("net")


def observations(sensors):
    env = ArenaEnv(4, sensors=sensors, seconds=8)
    seen, rows = env.reset(seed=1)[0], []
    while env.agents:
        seen = env.step({agent: env.action_space(agent).sample() for agent in env.agents})[0]
        rows += [row for row in seen.values() if row.any()]
    return np.array(rows)


def as_flown(actions):
    """As the environment takes them."""
    sticks = np.array(actions)[:, :4].reshape(-1, 2, 2)
    sticks = sticks / np.maximum(np.linalg.norm(sticks, axis=2, keepdims=True), 1)
    return np.column_stack([sticks.reshape(-1, 4), np.array(actions)[:, 4] > 0.5])


def mlp(path, inputs, activation, head="out", last=()):
    rng, nodes, constants, value = np.random.default_rng(1), [], [], "flat"
    nodes.append(helper.make_node("Flatten", ["obs"], ["flat"]))
    for name, width in (("one", 64), ("two", 64), (head, 5)):
        for part, shape in (("weight", (width, inputs)), ("bias", (width,))):
            numbers = rng.normal(0, 0.3, shape).astype("f")
            constants.append(numpy_helper.from_array(numbers, f"{name}.{part}"))
        operands = [value, f"{name}.weight", f"{name}.bias"]
        nodes.append(helper.make_node("Gemm", operands, [value := name], transB=1))
        for kind in last if width == 5 else [activation]:
            nodes.append(helper.make_node(kind, [value], [value := f"{name} {kind}"]))
        size, inputs = constants[0].dims[1], width
    ends = [
        helper.make_tensor_value_info(n, TensorProto.FLOAT, ["n", w])
        for n, w in (("obs", size), (value, 5))
    ]
    graph = helper.make_graph(nodes, "mlp", ends[:1], ends[1:], constants)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )
    return path


@pytest.mark.parametrize(
    ("activation", "head", "last"),
    [("Tanh", "action_net", ()), ("Relu", "out", ()), ("Sigmoid", "out", ["Tanh"])],
)
def test_an_onnx_model_gives_the_same_actions_and_goes_on_learning(
    tmp_path, activation, head, last
):
    sensors = ArenaEnv().sensors
    path, seen = (
        mlp(tmp_path / "mlp.onnx", len(sensors), activation, head, last),
        observations(sensors),
    )
    [actions] = onnxruntime.InferenceSession(path).run(None, {"obs": seen})
    save = api.import_network(path, sensors=sensors)
    wanted = as_flown(actions.clip(-1, 1) if head == "action_net" else actions)
    assert abs(save.policy()(seen) - wanted).max() < 1e-4
    assert api.train("on", start=save, arena_hours=0.15).digest != save.digest


def test_an_onnx_model_that_cannot_be_imported_is_refused_by_its_part(tmp_path):
    path = mlp(tmp_path / "mlp.onnx", 2, "Elu")
    for sensors, why in (
        (None, "name its 2 sensors"),
        (["self.hx"], "2 inputs, but 1 sensors"),
        (["self.hx", "self.hy"], "its Elu node 'two Elu'"),
    ):
        with pytest.raises(UserError, match=why):
            api.import_network(path, sensors=sensors)
    path.write_bytes(b"no model")
    with pytest.raises(UserError, match="not a whole ONNX model"):
        api.import_network(path)


def test_neat_pythons_winner_gives_the_same_actions(tmp_path):
    from neat.export import export_network_json

    example = runpy.run_path(str(EXAMPLES / "neat_python.py"))
    seen, network = observations(example["SENSORS"]), example["network"]
    wanted = as_flown([network.activate(row.tolist()) for row in seen])
    assert abs(example["save"].policy()(seen) - wanted).max() < 1e-4
    text = export_network_json(network)
    for old, new in (('"tanh"', '"gauss"'), ('"sum"', '"max"'), ('"feedforward"', '"ctrnn"')):
        with pytest.raises(UserError, match=new.strip('"')):
            imported(tmp_path, text.replace(old, new), sensors=example["SENSORS"])


def test_the_example_edits_a_champion_and_draws_it(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / "edit_and_draw.py"))
    assert "when it is outnumbered, lay mines" in capfd.readouterr().out
    assert (tmp_path / "layer.png").read_bytes().startswith(b"\x89PNG")
