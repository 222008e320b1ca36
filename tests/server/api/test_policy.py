import json
from functools import cache
from importlib.util import find_spec

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from typer.testing import CliRunner

from neatrumble_server.api import Policy, UserError, duel, load
from neatrumble_server.api.env import ArenaEnv
from neatrumble_server.api.stepping import observe, steer
from neatrumble_server.api.vector_env import ArenaVectorEnv
from neatrumble_server.arena.state import BRAIN
from neatrumble_server.bots.from_machine import bot_from_file
from neatrumble_server.bots.growth import make_ready
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.simulation import advance, install
from neatrumble_server.cli.main import app
from neatrumble_server.training.courses.course_arena import take_test
from neatrumble_shared.course_files import shipped_courses
from neatrumble_shared.layouts import LAYOUTS, RICH_SENSORS, Module, State
from neatrumble_shared.sensors import DIAL_SENSORS, HILL_SENSORS, RANGE_SENSORS, SENSORS
from tests.support.brains import tangled_brain, tangled_tactics

STATES = (State("a", (1, 0)), State("b", (0, -1), (1, 0)), State("c", fire=(0.3, 1), mine=True))
GROWN = (*RICH_SENSORS, *DIAL_SENSORS, *RANGE_SENSORS, *HILL_SENSORS)


def starter_with_dials_turned():
    bot = load("starter")._bots[0]
    make_ready(bot)
    bot.steer({"speed": -0.6, "fire": 0.4})
    assert max(bot.champion.goals) >= 0
    return bot.champion


BRAINS = {
    "starter": lambda: load("starter")._bots[0].champion,
    "dials": starter_with_dials_turned,
    "machine": lambda: bot_from_file("m", "duellist.toml", *PRESETS["default"], 0).champion,
    "recurrent": lambda: tangled_brain(
        Module("all", ("move", "shoot", "mine"), GROWN, safety=True), goals=(0.2, 0.7, -1, 0, 1)
    ),
    "paper": lambda: tangled_brain(*LAYOUTS["paper-modular"].modules),
    "three frames": lambda: tangled_brain(
        Module("move", ("move",), GROWN, "states", "target", 250, STATES),
        Module("shoot", ("shoot",), RICH_SENSORS, "states", "world", states=STATES, safety=True),
        Module("mine", ("mine",), ("ship1.near", "ship1.angle"), frame="ship", radius=900),
    ),
    "tactics": lambda: tangled_brain(
        Module("move", ("move",), RICH_SENSORS, frame="ship"),
        Module("shoot", ("shoot",), RICH_SENSORS, radius=300),
        goals=(0.6, 0.4, 0.5, 0.3, -1),
        tactics=tangled_tactics(),
    ),
    "wide": lambda: tangled_brain(
        Module("move", ("move",), tuple(SENSORS)[:150]),
        Module("shoot", ("shoot",), tuple(SENSORS)[-150:]),
    ),
}
brain_named = cache(lambda name: BRAINS[name]())


def runtime_for(data):
    """Where onnxruntime has no wheel, ONNX's own slow one stands in."""
    if not find_spec("onnxruntime"):
        return ReferenceEvaluator(data)
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(data, options)


def env_for(policy, *arguments, kind=ArenaEnv, **options):
    return kind(*arguments, sensors=policy.sensors, frame=policy.frame, **options)


@pytest.mark.parametrize("name", BRAINS)
def test_a_policy_sets_the_sticks_as_its_brain_does_in_the_game(name):
    """The brain flies the agent's ship, and the policy is shown each moment at which it decides."""
    brain = brain_named(name)
    policy = Policy(name, brain)
    env = env_for(policy, 1, ["ace"] * 14, map="pillars", mode="hill", rewards={"beacon": 0.1})
    env.reset(seed=2)
    batch = env._batch
    arena, buffers, channel = (
        batch._episodes[0].arena,
        batch._episodes[0]._buffers,
        batch._channels[0],
    )
    advance(arena, buffers, 3)  # to seat 0's turn
    arena.ships[0].pilot = BRAIN
    install(arena, buffers, [0], brain)
    lives, sticks = [], ["move_x", "move_y", "fire_x", "fire_y", "mine"]
    for decision in range(300):
        if decision % 100 == 60:
            arena.ships[0].alive, arena.ships[0].respawn_wait = False, 10
        # Its dials' amounts move on just before it decides, so they are not copied.
        before = arena._replace(
            **{
                part: getattr(arena, part).copy()
                for part in ("worlds", "ships", "asteroids", "shots")
            }
        )
        advance(arena, buffers, 1)
        observe(before, batch._observer, channel)
        channel.actions[:] = policy(channel.observations)
        steer(before, channel)
        lives.append(before.ships[0].alive)
        if lives[-1]:
            assert before.ships[sticks][0].item() == pytest.approx(
                arena.ships[sticks][0].item(), abs=1e-3
            )
        advance(arena, buffers, 3)
    assert 60 < sum(lives) < 300


@pytest.mark.parametrize("name", BRAINS)
def test_onnxruntime_gives_a_policys_actions(name):
    policy = Policy(name, brain_named(name))
    data = policy.to_onnx()
    onnx.checker.check_model(data, full_check=True)
    session, model = runtime_for(data), onnx.load_from_string(data)
    described = {entry.key: entry.value for entry in model.metadata_props}
    sensors, frame = json.loads(described["sensors"]), described["frame"]
    env = ArenaVectorEnv(1, 6, ["ace"] * 10, sensors=sensors, frame=frame, map="pillars")
    seen, _ = env.reset(seed=1)
    memory = np.zeros((6, model.graph.input[1].type.tensor_type.shape.dim[1].dim_value))
    for _ in range(400):
        actions, memory = session.run(None, {"observation": seen, "memory": memory})
        own = policy(seen)
        assert own in env.action_space
        assert abs(actions - own).max() < 1e-5
        seen, *_, infos = env.step(own)
    assert infos["deaths"].any() or name in ("starter", "dials")  # which may be too good to die


def test_a_policy_scores_as_its_save_does_in_a_duel():
    save = load(f"starter/{load('starter').policy().name}")
    policy = save.policy()
    env = env_for(policy, 10, 5, ["hunter"] * 5, kind=ArenaVectorEnv, seconds=180)
    (seen, _), over = env.reset(seed=0), [False]
    while not over[0]:
        seen, _, _, over, infos = env.step(policy(seen))
    result = duel(save, "hunter", minutes=30)
    for flown, lost in (
        (infos["lost"].sum(), result.a_lost),
        (infos["opponents_lost"][::5].sum(), result.b_lost),
    ):
        assert abs(flown - lost) < 4 * np.sqrt(flown + lost)
    assert result.b_lost > 150


def test_a_policy_flies_a_course_as_its_bot_does():
    brain, course = brain_named("dials"), shipped_courses()["turret"]
    policy = Policy("dials", brain)
    env = env_for(policy, 100, course="turret", kind=ArenaVectorEnv)
    (seen, _), flying, successes = env.reset(seed=0), np.ones(100, bool), 0
    while flying.any():
        seen, _, terminated, truncated, infos = env.step(policy(seen))
        successes += (infos["success"] & flying).sum()
        flying &= ~(terminated | truncated)
    assert successes / 100 == pytest.approx(take_test(brain, course, 0).success, abs=0.22)
    assert successes > 0


def test_each_agent_has_its_own_memory_until_it_is_reset():
    policy = Policy("p", brain_named("recurrent"))
    seen = env_for(policy).reset(seed=0)[0]["agent_0"]
    first, second = policy(seen), policy(seen)
    assert first.shape == (5,) and (first != second).any()
    assert (policy({"a": seen})["a"] == first).all()
    assert np.array_equal([*policy({"b": seen, "a": seen}).values()], [first, second])
    policy([seen, seen])
    policy.reset([False, True])
    assert np.array_equal(policy([seen, seen]), [second, first])
    policy.reset()
    assert (policy({"a": seen})["a"] == first).all()


@pytest.mark.parametrize("wrong", [[0.0] * 3, "text", None, {"a": [1], "b": [1, 2]}])
def test_another_environments_observations_are_refused(wrong):
    with pytest.raises(UserError, match=r"sensors=policy\.sensors"):
        Policy("p", brain_named("paper"))(wrong)


def test_the_command_exports_a_champion_and_spares_other_files(tmp_path):
    file, policy = tmp_path / "Bot.ONNX", load("starter").policy()
    result = CliRunner().invoke(app, ["library", "export", "starter", str(file)])
    assert f"/{policy.name} to" in result.output
    assert file.read_bytes() == policy.to_onnx()
    refused = CliRunner().invoke(app, ["library", "export", "starter-easy", str(file)])
    assert "--force" in str(refused.exception)


def test_an_agent_has_one_observation():
    """A second row had no memory of its own, and was written past the end of the others'."""
    policy = Policy("p", brain_named("recurrent"))
    with pytest.raises(UserError, match="one for each agent"):
        policy({"a": np.zeros((2, len(policy.sensors)))})


@pytest.mark.parametrize("kind", [bool, int, np.float32])
def test_a_mask_of_numbers_is_no_list_of_rows(kind):
    policy = Policy("p", brain_named("recurrent"))
    seen = np.ones((3, len(policy.sensors)))
    first = policy(seen)
    policy.reset(np.array([0, 0, 1], kind))
    assert (policy(seen) == first).all(1).tolist() == [False, False, True]
    for wrong in ([True], [0, 1, 2], {"agent_0": True}):
        with pytest.raises(UserError, match="each of the 3 rows"):
            policy.reset(wrong)


def test_a_policy_is_no_opponent():
    with pytest.raises(UserError, match=r"a list of Saves or names .*imitate.* not \[<Policy"):
        ArenaEnv(1, [Policy("p", brain_named("paper"))])
