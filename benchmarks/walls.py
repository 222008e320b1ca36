"""What walls cost: the arena's speed on each map, as a share of that in the open.

    python -m benchmarks.walls [--rounds 15]

Ten `starter` bots fly, and then ten scripts. Maps take turns, and the figure is the median ratio of
processor time, so a busy computer does not spoil it. `maze` is no shipped map: it has the most
walls that a map may have.
"""

import argparse
import statistics
import tempfile
import time

from neatrumble_server.api.saves import pilots_of
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.map_files import shipped_maps
from neatrumble_shared.maps import OPEN, Map
from neatrumble_shared.scenarios import Scenario
from tests.support.maps import tangle

SECONDS = 180


def cost(pilots, map, seed):
    rollout = Rollout(pilots, SECONDS, seed, scenario=Scenario(map=map))
    start = time.process_time()
    fly(rollout)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    maps = [*shipped_maps().values(), Map("maze", walls=tangle(0, size=OPEN.size).walls)]
    with tempfile.TemporaryDirectory() as folder:
        starter = pilots_of("starter", f"sqlite:///{folder}/library.sqlite")[0]
    crews = {
        "starter": [starter] * 10,
        "scripts": ["ace", "veteran"] * 5,
    }
    for crew, pilots in crews.items():
        costs = [[cost(pilots, map, seed) for map in maps] for seed in range(rounds + 1)][1:]
        speed = SECONDS / statistics.median(row[0] for row in costs)
        print(f"{crew}: {speed:,.0f} times real time in the open")
        for index, map in enumerate(maps[1:], start=1):
            print(f"  {map.name:10}{statistics.median(row[0] / row[index] for row in costs):.2f}")


if __name__ == "__main__":
    main()
