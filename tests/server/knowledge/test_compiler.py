from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

from neatrumble_server.knowledge.checking import compare
from neatrumble_server.knowledge.compiler import Plasticity, compile_machine, next_state, perturbed
from neatrumble_server.knowledge.files import examples
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.neat.crossover import cross
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.mutation import mutate
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.settings import Mutation
from tests.support.machines import machine_of, machines, telling_values


def network_step(network, machine, state, values):
    outputs = network([*values, *(name == state for name in machine.names)])
    return machine.names[next_state(outputs, machine.names.index(state))]


@settings(max_examples=200)
@given(machines())
def test_network_agrees_in_every_state_on_and_beside_every_threshold(machine):
    network = Network(Genome.from_bytes(compile_machine(machine).to_bytes()))
    for values in product(*(telling_values(machine, name) for name in machine.variables)):
        named = dict(zip(machine.variables, values, strict=True))
        for state in machine.names:
            assert network_step(network, machine, state, values) == machine.step(state, named)


@pytest.mark.parametrize(
    ("sign", "expected"), [("<", "baa"), ("<=", "bba"), (">", "aab"), (">=", "abb")]
)
def test_each_sign_means_what_it_says(sign, expected):
    machine = machine_of(("a", "b", f"x {sign} 0.3"))
    network = Network(compile_machine(machine))
    around = (np.nextafter(0.3, 0), 0.3, np.nextafter(0.3, 1))
    assert "".join(network_step(network, machine, "a", (x, 0)) for x in around) == expected


def test_the_first_rule_in_the_file_wins():
    machine = machine_of(("*", "c", "x > 8"), ("a", "a", "x > 6"), ("*", "b", "x > 2"))
    network = Network(compile_machine(machine))
    assert [network_step(network, machine, "a", (x, 0)) for x in (9, 7, 3, 1)] == list("caba")
    assert [network_step(network, machine, "c", (x, 0)) for x in (9, 7, 3, 1)] == list("cbbc")


@pytest.mark.parametrize("name", examples())
def test_examples_match_their_networks(name):
    machine = parse_machine(examples()[name])
    verdict = compare(machine, compile_machine(machine), 1000, 0)
    assert verdict.disagreements == 0
    assert verdict.on_threshold > 50


def test_comparing_notices_a_loose_sign_and_a_wrong_order():
    rules = [("a", "b", "x >= 3.3"), ("a", "c", "y > 0.99 and x > 9.9")]
    machine = machine_of(*rules)
    loose = machine_of(("a", "b", "x > 3.3"), rules[1])
    for wrong in (loose, replace(machine, rules=machine.rules[::-1])):
        verdict = compare(machine, compile_machine(wrong), 1000, 0)
        assert verdict.disagreements > 0
        assert verdict.contested > 0


def test_mutation_moves_a_threshold_usefully_and_leaves_stiff_logic_whole():
    machine = machine_of(("a", "b", "y > 0.2"), ("a", "c", "y <= 0.2"))
    genome = compile_machine(machine, plasticity=Plasticity(thresholds=0.5, logic=0.02))
    grid, switches = np.linspace(-1, 1, 101), []
    for seed in range(40):
        child = mutate(genome, Mutation(weights=1.0, least_nudge=0.2, most_nudge=0.2), seed)
        states = [network_step(Network(child), machine, "a", (0, y)) for y in grid]
        assert states == sorted(states, reverse=True)
        assert set(states) == {"b", "c"}
        switches.append(grid[states.index("b")])
    assert 0.05 < np.std(switches) < 0.2


def test_a_test_at_the_end_of_a_range_survives_perturbation():
    machine = machine_of(("a", "b", "x > 0"))
    rng = np.random.default_rng(0)
    for _ in range(20):
        network = Network(perturbed(compile_machine(machine), 0.1, rng))
        assert [network_step(network, machine, "a", (x, 0)) for x in (0, 1e-9)] == ["a", "b"]


def test_compiled_genomes_stay_valid_through_long_breeding():
    first = genome = compile_machine(parse_machine(examples()["duellist"]))
    growing = Mutation(add_node=0.3, node_limit=100)
    for seed in range(500):
        genome = mutate(cross(genome, [first], False, seed), growing, seed)
    assert len(genome.nodes) > len(first.nodes)
    assert Genome.from_bytes(genome.to_bytes()).digest == genome.digest
