import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from neatrumble_server.api import UserError, train
from neatrumble_server.api.env import ArenaEnv
from neatrumble_shared.rewards import TERM_NAMES, TERMS

SENSES = ["ship1.seen", "centre.dx", "centre.dy"]


def hold_centre(observation):
    seen, *centre = observation
    return [*centre, seen, 0, 0]


def episode(env, policy, seed=0):
    observations, _ = env.reset(seed=seed)
    total = 0.0
    while env.agents:
        actions = {agent: policy(observations[agent]) for agent in env.agents}
        observations, rewards, _, _, infos = env.step(actions)
        total += rewards["agent_0"]
    return total, infos["agent_0"]


@pytest.mark.filterwarnings("error")
def test_pettingzoos_api_test_passes():
    parallel_api_test(ArenaEnv(3), num_cycles=500)


def test_pettingzoos_seed_test_passes():
    parallel_seed_test(ArenaEnv)


def test_observations_stay_in_their_space_through_deaths():
    env = ArenaEnv(4, ["ace"] * 8, seconds=30)
    env.reset(seed=3)
    dead = 0
    while env.agents:
        observations, _, _, _, infos = env.step(dict.fromkeys(env.agents, (1, 0, 1, 0, 1)))
        for agent, observation in observations.items():
            assert observation in env.observation_space(agent)
            assert observation.any() == infos[agent]["alive"]
            dead += not infos[agent]["alive"]
    assert dead > 0


def test_actions_are_in_the_frame_of_the_senses():
    env = ArenaEnv(1, ["hunter"] * 15, sensors=SENSES, rewards={"death": 0, "shield_hit": 0})
    total, info = episode(env, hold_centre)
    backward_total, backward = episode(
        env, lambda senses: np.multiply(hold_centre(senses), [1, 1, -1, 1, 1])
    )
    assert info["kills"] > backward["kills"]
    assert total > backward_total + 10


def test_rewards_are_the_sliders_times_the_tallies():
    silent = dict.fromkeys(TERM_NAMES, 0.0)
    env = ArenaEnv(1, ["hunter"] * 8, sensors=SENSES, rewards=silent | {"death": -0.5})
    total, info = episode(env, hold_centre)
    assert total == -0.5 * TERMS[TERM_NAMES.index("death")].scale * info["deaths"] < 0


def test_seeds_differ_and_an_unseeded_reset_goes_on_from_the_last():
    first, second = ArenaEnv(), ArenaEnv()
    seeded = first.reset(seed=1)[0]["agent_0"]
    assert (seeded != second.reset(seed=2)[0]["agent_0"]).any()
    second.reset(seed=1)
    following = first.reset()[0]["agent_0"]
    assert (following == second.reset()[0]["agent_0"]).all()
    assert (following != seeded).any()


def test_agents_meet_a_save_by_name_or_as_an_object():
    save = train("rival", arena_hours=0.3)
    by_name, by_object = (
        episode(ArenaEnv(1, [rival] * 9, sensors=SENSES, seconds=20), hold_centre)
        for rival in ("Rival@1", save)
    )
    assert by_name == by_object
    assert by_name != episode(ArenaEnv(1, ["turret"] * 9, sensors=SENSES, seconds=20), hold_centre)


def test_team_mates_are_not_enemies():
    env = ArenaEnv(12, [], sensors=["ship1.seen", "ally1.seen"], teams=True)
    enemies, allies = np.sum(list(env.reset(seed=0)[0].values()), 0)
    assert enemies == 0 < allies


def test_a_picture_shows_the_ships():
    env = ArenaEnv(render_mode="rgb_array")
    env.reset(seed=0)
    picture = env.render()
    assert (picture.shape, picture.dtype) == ((600, 600, 3), np.uint8)
    assert len(np.unique(picture.reshape(-1, 3), axis=0)) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": 0}, "at least one agent"),
        ({"agents": 63}, "64 ships"),
        ({"sensors": ["ship1.neer"]}, "did you mean"),
        ({"frame": "wrold"}, "did you mean 'world'"),
        ({"opponents": ["nobody"]}, "nobody"),
        ({"seconds": float("nan")}, "seconds"),
        ({"rewards": {"kill": 3}}, "between"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        ArenaEnv(**options)


def test_bad_steps_are_refused():
    env = ArenaEnv()
    with pytest.raises(UserError, match="reset"):
        env.step({})
    env.reset()
    for actions in ({"agent_0": [0, 0]}, {"agent_0": [np.nan] * 5}, {"agent_9": [0] * 5}):
        with pytest.raises(UserError):
            env.step(actions)
