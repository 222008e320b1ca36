"""A team of three agents of your own meets scripted pilots and a save, through PettingZoo."""

from neatrumble_server.api.env import ArenaEnv

sensors = ["ship1.seen", "centre.dx", "centre.dy"]
env = ArenaEnv(3, ["hunter", "hunter", "starter-easy"], sensors=sensors, teams=True, seconds=120)


def policy(observation):
    """The nearest enemy lies straight ahead, along x: circle it and fire, or seek the centre."""
    seen, centre_x, centre_y = observation
    return [0.5, 1, 1, 0, 0] if seen else [centre_x, centre_y, 0, 0, 0]


observations, infos = env.reset(seed=1)
earned = dict.fromkeys(env.agents, 0.0)
while env.agents:
    actions = {agent: policy(observations[agent]) for agent in env.agents}
    observations, rewards, terminations, truncations, infos = env.step(actions)
    for agent, reward in rewards.items():
        earned[agent] += reward

for agent, info in infos.items():
    print(f"{agent}: {earned[agent]:.0f} points, {info['kills']} kills, {info['deaths']} deaths")
