"""The processor time to reach a duel ratio of 2 against `hunter`, beside Stable-Baselines3's PPO.

    pip install stable-baselines3
    python -m benchmarks.peer_ppo

The peer has its default settings and one thread. It flies five agents of the PettingZoo environment
against five hunters alone, with the default senses and sliders, and its rewards normalised. Neither
side's time includes the duels that test it.
"""

import argparse
import time

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from neatrumble_server.api.env import ArenaEnv
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.training.duels import SHIPS_A_SIDE, duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train

GOAL, TEST_MINUTES = 2.0, 9
STEPS_BETWEEN_TESTS = 5 * 2048 * SHIPS_A_SIDE


def arena(seconds):
    return ArenaEnv(SHIPS_A_SIDE, ["hunter"] * SHIPS_A_SIDE, seconds=seconds)


class Agents(VecEnv):
    """Each agent of one arena as an environment of its own."""

    def __init__(self, seed):
        self._env = arena(60)
        self._env.reset(seed)
        spaces = self._env.observation_space("agent_0"), self._env.action_space("agent_0")
        super().__init__(SHIPS_A_SIDE, *spaces)

    def reset(self):
        return np.array([*self._env.reset()[0].values()])

    def step_async(self, actions):
        self._actions = dict(zip(self._env.agents, actions, strict=True))

    def step_wait(self):
        seen, rewards, _, over, _ = (np.array([*d.values()]) for d in self._env.step(self._actions))
        ends = [{"terminal_observation": row, "TimeLimit.truncated": True} for row in seen]
        return (self.reset(), rewards, over, ends) if over[0] else (seen, rewards, over, [{}] * 5)

    def get_attr(self, name, indices=None):
        return [getattr(self._env, name)] * self.num_envs

    close = set_attr = env_method = env_is_wrapped = lambda *_: None


def peer_ratio(model, seed):
    env, losses = arena(180), np.zeros(2)
    for turn in range(TEST_MINUTES // 3):
        seen, _ = env.reset(seed + turn)
        ships = env._match.arena.ships
        ships["side"][SHIPS_A_SIDE:] = 1
        while env.agents:
            actions, _ = model.predict(np.array([*seen.values()]), deterministic=True)
            seen, *_ = env.step(dict(zip(env.agents, actions, strict=True)))
        losses += ships["lost"].reshape(2, -1).sum(1)
    return losses[1] / max(losses[0], 1) * (losses[1] >= 2 * TEST_MINUTES)


def ours(seed):
    list(train(blank_bot("warm", *PRESETS["default"], seed), 0.2, InlineExecutor()))
    bot = blank_bot("ours", *PRESETS["default"], seed)
    for _ in train(bot, 1000, InlineExecutor()):
        yield lambda: (d := duel([bot.champion], ["hunter"], TEST_MINUTES, seed)).ratio * d.engaged


def theirs(seed):
    model = PPO("MlpPolicy", VecNormalize(Agents(seed), norm_obs=False), seed=seed, device="cpu")
    while True:
        model.learn(STEPS_BETWEEN_TESTS, reset_num_timesteps=False)
        yield lambda: peer_ratio(model, seed)


def race(name, tests, patience):
    spent = ratio = 0.0
    while ratio < GOAL and spent < patience:
        began = time.process_time()
        test = next(tests)
        spent += time.process_time() - began
        ratio = test()
        print(f"{name}: {ratio:.2f} after {spent:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--patience", type=float, default=300, help="seconds for each side")
    options = parser.parse_args()
    torch.set_num_threads(1)
    race("neatrumble", ours(options.seed), options.patience)
    race("Stable-Baselines3", theirs(options.seed), options.patience)
