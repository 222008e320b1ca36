"""neat-python, the peer that our NEAT is measured beside."""

import configparser
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import neat


def _number_gene(name: str, mean: float, spread: float, rate: float) -> dict[str, object]:
    values = {
        "init_type": "gaussian",
        "init_mean": mean,
        "init_stdev": spread,
        "mutate_rate": rate,
        "mutate_power": 0.5,
        "replace_rate": 0.1 if rate else 0.0,
        "min_value": -30,
        "max_value": 30,
    }
    return {f"{name}_{key}": value for key, value in values.items()}


def _fixed_gene(name: str, choice: str) -> dict[str, object]:
    return {f"{name}_default": choice, f"{name}_options": choice, f"{name}_mutate_rate": 0}


def configure(inputs: int, outputs: int, size: int) -> Any:
    """The values are those that neat-python's authors chose for their XOR example."""
    sections: dict[str, dict[str, Any]] = {
        "NEAT": {
            "pop_size": size,
            "fitness_criterion": "max",
            "fitness_threshold": 0,
            "no_fitness_termination": True,
            "reset_on_extinction": True,
        },
        "DefaultGenome": {
            "num_inputs": inputs,
            "num_outputs": outputs,
            "num_hidden": 0,
            "feed_forward": True,
            "initial_connection": "full_direct",
            "compatibility_disjoint_coefficient": 1.0,
            "compatibility_weight_coefficient": 0.5,
            **dict.fromkeys(("conn_add_prob", "conn_delete_prob"), 0.5),
            **dict.fromkeys(("node_add_prob", "node_delete_prob"), 0.2),
            "enabled_default": True,
            "enabled_mutate_rate": 0.01,
            **_number_gene("weight", 0, 1, 0.8),
            **_number_gene("bias", 0, 1, 0.7),
            **_number_gene("response", 1, 0, 0),
            **_fixed_gene("activation", "sigmoid"),
            **_fixed_gene("aggregation", "sum"),
        },
        "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
        "DefaultStagnation": {
            "species_fitness_func": "max",
            "max_stagnation": 20,
            "species_elitism": 2,
        },
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
    }
    parser = configparser.ConfigParser()
    parser.read_dict(sections)
    parts = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "neat.ini")
        with path.open("w", encoding="utf-8") as file:
            parser.write(file)
        return neat.Config(neat.DefaultGenome, *parts, str(path))


def candidates(config: Any, seed: int) -> Iterator[tuple[Any, Any]]:
    """Each new genome with its network. Set its fitness before asking for the next.

    Elites keep their fitness and are not judged again, which spares the peer some evaluations.
    """
    population = neat.Population(config, seed=seed)
    while True:
        for genome in population.population.values():
            if genome.fitness is None:
                yield genome, neat.nn.FeedForwardNetwork.create(genome, config)
        population.run(lambda genomes, config: None, 1)
