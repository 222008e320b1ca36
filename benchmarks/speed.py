"""Our speed beside neat-python's, in one run; how it scales; and what `train` costs in memory."""

import subprocess
import sys
import tempfile
import time

import neat
import numba
import numpy as np
import psutil

from neatrumble_server.bots.factory import blank_bot, clone_bot
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.experiments.peer import configure
from neatrumble_server.library.library import Library
from neatrumble_server.neat.founders import random_genomes
from neatrumble_server.neat.genes import SIGMOID
from neatrumble_server.neat.genome import NodeSpec
from neatrumble_server.neat.network import Network, activate
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding
from neatrumble_shared.rules import TICK_RATE

INPUTS, OUTPUTS, SIZE = 18, 9, 150
ACTIVATIONS_A_SECOND = 300
RNG = np.random.default_rng(0)
SIGNALS = RNG.uniform(-1, 1, (1000, INPUTS))
SERVER = [sys.executable, "-c", "from neatrumble_server.cli.main import main; main()"]


def rate(work, seconds=2.0):
    """`work` returns how many things it did. Its first call, which compiles, is not timed."""
    work()
    done, start = 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        done += work()
    return done / (time.perf_counter() - start)


def our_genomes():
    outputs = [NodeSpec(f"out{index}", SIGMOID) for index in range(OUTPUTS)]
    return random_genomes([f"in{index}" for index in range(INPUTS)], outputs, SIZE, 1.0, RNG)


@numba.njit
def run_network(program, values, signals):
    for row in range(len(signals)):
        for index in range(INPUTS):
            values[1 + index] = signals[row, index]
        activate(program, values)
    return len(signals)


def activations():
    config, signals = configure(INPUTS, OUTPUTS, SIZE), SIGNALS.tolist()
    genome = next(iter(neat.Population(config, seed=0).population.values()))
    theirs, ours = neat.nn.FeedForwardNetwork.create(genome, config), Network(our_genomes()[0])
    return (
        rate(lambda: run_network(ours.program, ours.values, SIGNALS)),
        rate(lambda: len([theirs.activate(signal) for signal in signals])),
    )


def births():
    """Choosing parents, crossing, mutating and placing in a species, under random fitness."""
    ours, fitness = Population(our_genomes(), Breeding(SIZE)), RNG.random(SIZE)
    theirs = neat.Population(configure(INPUTS, OUTPUTS, SIZE), seed=0)

    def our_generation():
        for _ in range(SIZE):
            fitness[ours.evolve(fitness, RNG)] = RNG.random()
        return SIZE

    def judge(genomes, config):
        for _, genome in genomes:
            genome.fitness = RNG.random()

    def their_generation():
        theirs.run(judge, 1)
        return len(theirs.population)

    return rate(our_generation), rate(their_generation)


def arena_speed(match):
    """Simulated seconds for each real one."""
    return rate(lambda: match.step(20 * TICK_RATE) or 20)


def evolving(bots):
    match = Match(len(bots), seed=0, watched=False)
    for bot in bots:
        match.add_bot(bot)
    return match


def training(workers, hours):
    """Return the wall-clock seconds and the peak megabytes of the whole command."""
    with tempfile.TemporaryDirectory() as folder:
        words = f"train x --arena-hours {hours} --workers {workers} --seed 0".split()
        start, peak = time.perf_counter(), 0
        command = [*SERVER, *words, "--db", f"sqlite:///{folder}/library.db"]
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                peak = max(peak, run.memory_info().rss)
                time.sleep(0.2)
        assert run.returncode == 0
        return time.perf_counter() - start, peak / 1e6


def main():
    with Library() as library:
        [starter] = library.load("starter").bots

    def starters(count):
        return evolving([clone_bot(starter, f"bot {seed}", seed) for seed in range(count)])

    papers = evolving([blank_bot(f"bot {seed}", *PRESETS["paper"], seed) for seed in range(10)])
    activated = activations()
    networks_alone = activated[1] / ACTIVATIONS_A_SECOND
    for label, (ours, theirs) in {
        "activations a second, 18 by 9": activated,
        "children a second": births(),
        "times real time, ten paper bots": (arena_speed(papers), networks_alone),
        "times real time, ten starters": (arena_speed(starters(10)), networks_alone),
    }.items():
        print(f"{label}: {ours:,.0f}; neat-python {theirs:,.0f}; ratio {ours / theirs:.1f}")
    for count in (10, 16, 32, 64):
        print(f"{count} starters: {1e6 / TICK_RATE / arena_speed(starters(count)):.1f} µs a tick")
    training(1, 1)
    (one, megabytes), (two, _) = training(1, 64), training(2, 64)
    print(f"train, 64 arena-hours: {one:.1f} s on one core, in {megabytes:.0f} MB;", end=" ")
    print(f"{two:.1f} s on two; ratio {one / two:.2f}")


if __name__ == "__main__":
    main()
