"""A blackjack machine, its network, and the policy table that each of them amounts to."""

from dataclasses import replace

import numpy as np

from neatrumble_server.compiled import Bools, Floats, lean_kernel
from neatrumble_server.experiments.cards import OPEN_CARDS, TOTALS, blank_policy
from neatrumble_server.knowledge.compiler import STATE_THRESHOLD, compile_machine
from neatrumble_server.knowledge.machine import Machine
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import Network, Program, activate
from neatrumble_shared.errors import UserError

_RANGES = {"hand": (2, 21), "dealer": (2, 11)}
_CELLS = [(total, card) for card in OPEN_CARDS for total in TOTALS]


def _normalised(variable: str, value: float) -> float:
    """Networks see −1 to 1, where one size of nudge suits both a slope and a threshold."""
    low, high = _RANGES[variable]
    return (2 * value - low - high) / (high - low)


_INPUTS = np.array([(_normalised("hand", t), _normalised("dealer", c)) for t, c in _CELLS])


def check_blackjack(machine: Machine) -> None:
    if set(machine.names) != {"hit", "stand"}:
        raise UserError('a blackjack machine has just two states: states = ["hit", "stand"]')
    for name in machine.variables:
        if name not in _RANGES:
            raise UserError(f"a blackjack machine reads only hand and dealer, not {name}")


def machine_policy(machine: Machine) -> Bools:
    policy = blank_policy()
    for drawn, state in enumerate((machine.start, "hit")):
        for total, card in _CELLS:
            following = machine.step(state, {"hand": total, "dealer": card})
            policy[drawn, card, total] = following == "stand"
    return policy


def blackjack_genome(machine: Machine) -> Genome:
    """The network has both inputs, even if the machine reads only one."""
    rules = tuple(
        rule._replace(
            comparisons=tuple(
                test._replace(constant=_normalised(test.variable, test.constant))
                for test in rule.comparisons
            )
        )
        for rule in machine.rules
    )
    # With no ends to the ranges, even a threshold such as `hand >= 21` is free to move.
    variables = dict.fromkeys(_RANGES, (-np.inf, np.inf))
    return compile_machine(replace(machine, variables=variables, rules=rules))


def network_policy(genome: Genome) -> Bools:
    """A network without recurrent links has no memory, so it runs once for each cell."""
    network, policy = Network(genome), blank_policy()
    hit = genome.outputs.index("next.hit")
    for drawn, state in enumerate((0, hit)):
        cells = policy[drawn, OPEN_CARDS.start :, TOTALS.start : TOTALS.stop]
        if drawn and hit == 0:
            policy[1] = policy[0]
        else:
            _tabulate(network.program, network.values, _INPUTS, state, hit, cells)
    return policy


@lean_kernel
def _tabulate(
    program: Program,
    values: Floats,
    inputs: Floats,
    state: int,
    hit: int,
    stands: Bools,
) -> None:
    """The values are the bias, hand, dealer, two states, and then two outputs."""
    cards, totals = stands.shape
    values[3], values[4] = state == 0, state == 1
    for card in range(cards):
        for total in range(totals):
            cell = card * totals + total
            values[1], values[2] = inputs[cell, 0], inputs[cell, 1]
            activate(program, values)
            highest = int(values[6] > values[5])
            following = highest if values[5 + highest] > STATE_THRESHOLD else state
            stands[card, total] = following != hit
