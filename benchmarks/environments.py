"""Agent-steps for a second of one core, with ten agents an arena acting at random.

    python -m benchmarks.environments [--beside OTHER_CHECKOUT]

Episodes last a minute, and their resets count. With --beside, another version's `ArenaEnv` is timed
in the same run.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

AGENTS, STEPS = 10, 1801


def rate(step, arenas, prepare=lambda actions: actions):
    drawn = np.random.default_rng(0).uniform(-1, 1, (64, arenas * AGENTS, 5)).astype(np.float32)
    actions = [prepare(each) for each in drawn]
    step(actions[0])  # compiles
    began = time.process_time()
    for count in range(STEPS):
        step(actions[count % len(actions)])
    return STEPS * arenas * AGENTS / (time.process_time() - began)


def pettingzoo_rate():
    from neatrumble_server.api.env import ArenaEnv

    env = ArenaEnv(AGENTS, [])
    env.reset(seed=0)

    def step(actions):
        env.step(actions)
        if not env.agents:
            env.reset()

    return rate(step, 1, lambda rows: dict(zip(env.possible_agents, rows, strict=True)))


def batched_rate(arenas):
    from neatrumble_server.api.vector_env import ArenaVectorEnv

    env = ArenaVectorEnv(arenas, AGENTS, [])
    env.reset(seed=0)
    return rate(env.step, arenas)


def rate_of(checkout):
    folders = [
        *(checkout / name for name in ("shared", "server", "migrations")),
        Path(__file__).parent,
    ]
    path = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    script = "from environments import pettingzoo_rate; print(pettingzoo_rate())"
    return float(subprocess.check_output([sys.executable, "-c", script], env=os.environ | path))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--arenas", type=int, default=32)
    parser.add_argument("--beside", type=Path)
    options = parser.parse_args()
    if options.beside and not (options.beside / "server" / "neatrumble_server").is_dir():
        parser.error(f"{options.beside} is not a checkout")
    batched, singles = batched_rate(options.arenas), {"ArenaEnv": pettingzoo_rate()}
    if options.beside:
        singles[f"ArenaEnv of {options.beside}"] = rate_of(options.beside)
    print(f"ArenaVectorEnv, {options.arenas} arenas: {batched:,.0f}")
    for name, single in singles.items():
        print(f"{name}: {single:,.0f}; the batch makes {batched / single:.1f} times as many")
