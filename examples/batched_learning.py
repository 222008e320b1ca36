"""Learn to fly the beacon course with NumPy alone: the cross-entropy method, an arena a pilot."""

import numpy as np

from neatrumble_server.api.vector_env import ArenaVectorEnv

PILOTS, ELITE, GENERATIONS = 48, 10, 8
sensors = ["beacon.dx", "beacon.dy", "self.vx", "self.vy"]
env = ArenaVectorEnv(PILOTS, course="beacon", sensors=sensors, frame="world")
rng = np.random.default_rng(0)
mean, spread = np.zeros((len(sensors), 2)), 1.0

for generation in range(GENERATIONS):
    weights = rng.normal(mean, spread, (PILOTS, *mean.shape))
    observations, _ = env.reset(seed=generation)
    returns, arrived, flying = np.zeros(PILOTS), np.zeros(PILOTS, bool), np.ones(PILOTS, bool)
    actions = np.zeros(env.action_space.shape)
    while flying.any():
        actions[:, :2] = np.einsum("ps,psa->pa", observations, weights)
        observations, rewards, terminated, truncated, infos = env.step(actions)
        # An arena begins again by itself. Only each pilot's first flight counts.
        returns += rewards * flying
        arrived |= infos["success"] & flying
        flying &= ~(terminated | truncated)
    elite = weights[np.argsort(returns)[-ELITE:]]
    mean, spread = elite.mean(0), elite.std(0)
    print(f"generation {generation}: {returns.mean():.0f} points, {arrived.mean():.0%} arrive")
