"""neat-python evolves a network in our environment, and it becomes a bot."""

import tempfile
from pathlib import Path

import neat
from neat.export import export_network_json

from neatrumble_server.api import duel, import_network
from neatrumble_server.api.env import ArenaEnv

SENSORS = ["ship1.seen", "ship1.near", "ship1.vy", "wall1.px", "wall1.py", "self.hx", "self.hy"]
env = ArenaEnv(1, ["hunter", "turret"], sensors=SENSORS, seconds=15)


def evaluate(genomes, config):
    for _, genome in genomes:
        network, genome.fitness = neat.nn.FeedForwardNetwork.create(genome, config), 0.0
        observations, _ = env.reset(seed=1)
        while env.agents:
            action = network.activate(observations["agent_0"].tolist())
            observations, rewards, *_ = env.step({"agent_0": action})
            genome.fitness += rewards["agent_0"]


parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
config = neat.Config(*parts, str(Path(__file__).with_suffix(".ini")))
winner = neat.Population(config, seed=1).run(evaluate, 6)
network = neat.nn.FeedForwardNetwork.create(winner, config)

with tempfile.TemporaryDirectory() as folder:
    export_network_json(network, str(file := Path(folder) / "winner.json"))
    save = import_network(file, "evolved-elsewhere", sensors=SENSORS)
print(f"{save.ref} against turret: {duel(save, 'turret', minutes=6).ratio:.2f}")
