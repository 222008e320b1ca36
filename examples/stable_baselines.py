"""Stable-Baselines3's PPO learns to fight hunters. First: pip install stable-baselines3."""

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from neatrumble_server.api.sb3 import ArenaVecEnv


def arenas():
    return VecMonitor(ArenaVecEnv(16, agents=5, opponents=["hunter"] * 5, seconds=30))


env = VecNormalize(arenas(), norm_obs=False)
model = PPO("MlpPolicy", env, n_steps=128, batch_size=1024, n_epochs=4, learning_rate=2e-3, seed=1)
for _ in range(5):
    model.learn(100_000, reset_num_timesteps=False)
    points, _ = evaluate_policy(model, arenas(), n_eval_episodes=80)
    print(f"{model.num_timesteps} steps: {points:.1f} points an episode")
