"""Running a machine beside its network, on the inputs most likely to tell them apart."""

import math
import random
from typing import NamedTuple

from neatrumble_server.knowledge.advice import Box, narrowed
from neatrumble_server.knowledge.compiler import next_state
from neatrumble_server.knowledge.machine import Machine
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import Network

# A machine that ends in a state would otherwise be tested in no other.
_JUMP_CHANCE = 0.5


class Verdict(NamedTuple):
    steps: int
    disagreements: int
    on_threshold: int  # steps in which an input equalled a constant that it is compared with
    contested: int  # steps in which rules with different targets applied together


def compare(machine: Machine, genome: Genome, steps: int, seed: int) -> Verdict:
    """The genome may have more inputs than the machine reads. They get random values."""
    rng, network, names = random.Random(seed), Network(genome), machine.names
    constants: dict[str, list[float]] = {name: [] for name in machine.variables}
    for rule in machine.rules:
        for test in rule.comparisons:
            constants[test.variable].append(test.constant)
    variables = genome.inputs[: -len(names)]
    state = machine.start
    disagreements = on_threshold = contested = 0
    for _ in range(steps):
        if rng.random() < _JUMP_CHANCE:
            state = rng.choice(names)
        box = _aim(machine, state, rng)
        values = {name: _draw(*box[name], constants[name], rng) for name in box}
        senses = [values[name] if name in values else rng.random() for name in variables]
        outputs = network([*senses, *(name == state for name in names)])
        chosen = names[next_state(outputs[: len(names)], names.index(state))]
        on_threshold += any(values[name] in constants[name] for name in values)
        contested += len({rule.target for rule in machine.rules if rule.applies(state, values)}) > 1
        state = machine.step(state, values)
        disagreements += chosen != state
    return Verdict(steps, disagreements, on_threshold, contested)


def _aim(machine: Machine, state: str, rng: random.Random) -> Box:
    """Chance seldom meets a long condition, so steer into up to two of the state's rules."""
    box: Box = machine.variables
    rules = [rule for rule in machine.rules if state in rule.sources]
    for rule in rng.sample(rules, min(rng.randrange(3), len(rules))):
        box = narrowed(box, rule.comparisons) or box
    return box


def _draw(low: float, high: float, constants: list[float], rng: random.Random) -> float:
    """Half of the values are a threshold, an end of the box, or the very next number."""
    if rng.random() < 0.5:
        return rng.uniform(low, high)
    edge = rng.choice([low, high, *constants])
    return math.nextafter(edge, rng.choice((-math.inf, edge, edge, math.inf)))
