"""The processor time to reach a duel ratio of 2 against `hunter`, beside Stable-Baselines3's PPO.

    pip install stable-baselines3
    python -m benchmarks.peer_ppo

The peer has its default settings and one thread. It flies five agents of an `ArenaVecEnv`
against five hunters alone, with the default senses and sliders, and its rewards normalised. Neither
side's time includes the duels that test it.
"""

import argparse
import time

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from neatrumble_server.api.sb3 import ArenaVecEnv
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.training.duels import SHIPS_A_SIDE, duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train

GOAL, TEST_MINUTES = 2.0, 9
STEPS_BETWEEN_TESTS = 5 * 2048 * SHIPS_A_SIDE


def arenas(count, seconds):
    return ArenaVecEnv(count, SHIPS_A_SIDE, ["hunter"] * SHIPS_A_SIDE, seconds=seconds)


def peer_ratio(model, seed):
    env, over = arenas(TEST_MINUTES // 3, 180), [False]
    env.seed(seed)
    seen = env.reset()
    while not over[0]:
        seen, _, over, infos = env.step(model.predict(seen, deterministic=True)[0])
    beaten = sum(info["opponents_lost"] for info in infos[::SHIPS_A_SIDE])
    return beaten / max(sum(info["lost"] for info in infos), 1) * (beaten >= 2 * TEST_MINUTES)


def ours(seed):
    list(train(blank_bot("warm", *PRESETS["default"], seed), 0.2, InlineExecutor()))
    bot = blank_bot("ours", *PRESETS["default"], seed)
    for _ in train(bot, 1000, InlineExecutor()):
        yield lambda: (d := duel([bot.champion], ["hunter"], TEST_MINUTES, seed)).ratio * d.engaged


def theirs(seed):
    model = PPO("MlpPolicy", VecNormalize(arenas(1, 60), norm_obs=False), seed=seed, device="cpu")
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
