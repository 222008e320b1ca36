"""Stable-Baselines3's PPO learns to fight hunters, and becomes a bot.

First: pip install stable-baselines3 onnx onnxscript
"""

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from neatrumble_server.api import duel, import_network
from neatrumble_server.api.env import ArenaEnv
from neatrumble_server.api.sb3 import ArenaVecEnv


def arenas():
    return VecMonitor(ArenaVecEnv(16, agents=5, opponents=["hunter"] * 5, seconds=30))


env = VecNormalize(arenas(), norm_obs=False)
model = PPO("MlpPolicy", env, n_steps=128, batch_size=1024, n_epochs=4, learning_rate=2e-3, seed=1)
for _ in range(5):
    model.learn(100_000, reset_num_timesteps=False)
    points, _ = evaluate_policy(model, arenas(), n_eval_episodes=80)
    print(f"{model.num_timesteps} steps: {points:.1f} points an episode")


class Actor(torch.nn.Module):
    def __init__(self, policy):
        super().__init__()
        self.policy = policy

    def forward(self, observation):
        return self.policy(observation, deterministic=True)


sensors = ArenaEnv().sensors
torch.onnx.export(Actor(model.policy), (torch.zeros(1, len(sensors)),), "ppo.onnx")
save = import_network("ppo.onnx", sensors=sensors)
print(f"{save.ref} against hunter: {duel(save, 'hunter').ratio:.2f}")
