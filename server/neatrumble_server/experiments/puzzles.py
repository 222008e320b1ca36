"""NEAT's classic benchmarks: evolve one network until it solves a puzzle, and count the tries."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from neatrumble_server.experiments import peer
from neatrumble_server.experiments.study import Bars, Curves, Result, Study
from neatrumble_server.neat.founders import random_genomes
from neatrumble_server.neat.genes import SIGMOID
from neatrumble_server.neat.genome import NodeSpec
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.population import Population
from neatrumble_server.neat.settings import Breeding, Size

Respond = Callable[[Any], Any]  # a network: its inputs to its outputs
Judge = Callable[[Respond], "Verdict"]


class Verdict(NamedTuple):
    fitness: float
    solved: bool


class Search(Struct, frozen=True, forbid_unknown_fields=True):
    """neat-python takes only the population's size from `breeding`."""

    engine: Literal["neatrumble", "neat-python"] = "neatrumble"
    max_evaluations: Annotated[int, Meta(ge=1, le=10_000_000)] = 45_000
    first_weights: Size = 1.0
    breeding: Breeding = Breeding(size=150)


class _Try(NamedTuple):
    verdict: Verdict
    hidden_nodes: int
    links: int


def _ours(search: Search, inputs: Sequence[str], judge: Judge, seed: int) -> Iterator[_Try]:
    rng, size = np.random.default_rng(seed), search.breeding.size
    founders = random_genomes(inputs, [NodeSpec("out", SIGMOID)], size, search.first_weights, rng)
    population, fitness = Population(founders, search.breeding), np.full(size, np.nan)
    untried = iter(range(size))
    while True:
        slot = next(untried, None)
        slot = population.evolve(fitness, rng) if slot is None else slot
        assert slot is not None
        genome = population.genomes[slot]
        verdict = judge(Network(genome))
        fitness[slot] = verdict.fitness
        links = int(genome.links["enabled"].sum())
        yield _Try(verdict, len(genome.nodes) - genome.first_hidden, links)


def _theirs(search: Search, inputs: Sequence[str], judge: Judge, seed: int) -> Iterator[_Try]:
    config = peer.configure(len(inputs), 1, search.breeding.size)
    for genome, network in peer.candidates(config, seed):
        verdict = judge(network.activate)
        genome.fitness = verdict.fitness
        nodes, links = genome.size()
        yield _Try(verdict, nodes - 1, links)


def solve(search: Search, inputs: Sequence[str], judge: Judge, seed: int) -> Result:
    """An evaluation is one new network judged. A run that fails counts all that it spent."""
    engine = _ours if search.engine == "neatrumble" else _theirs
    best, curve = -np.inf, []
    tries = islice(engine(search, inputs, judge, seed), search.max_evaluations)
    for count, latest in enumerate(tries, start=1):
        best = max(best, latest.verdict.fitness)
        over = latest.verdict.solved or count == search.max_evaluations
        if over or count == 1 or count % search.breeding.size == 0:
            curve.append({"evaluations": count, "best_fitness": best})
        if over:
            break
    measures: dict[str, float] = {"solved": latest.verdict.solved, "evaluations": count}
    if latest.verdict.solved:
        measures |= {"hidden_nodes": latest.hidden_nodes, "links": latest.links}
    return Result(measures, curve)


def puzzle_study(
    name: str,
    title: str,
    ours: Search,
    run: Callable[[Any, int], Result],
    published_evaluations: int,
    published_runs: int,
) -> Study[Any]:
    published = {
        "source": "Stanley and Miikkulainen 2002",
        "evaluations": published_evaluations,
        "runs": published_runs,
        "failures": 0,
    }
    marks = {"published NEAT": published_evaluations}
    return Study(
        name,
        {"neatrumble": ours, "neat-python": replace(ours, engine="neat-python")},
        run,
        runs=30,
        pictures=(
            Bars("evaluations", "evaluations", title, marks),
            Curves("fitness", "evaluations", "best_fitness", title),
        ),
        shown=("solved", "evaluations", "hidden_nodes", "links"),
        conclude=lambda results: {"published": published},
    )
