"""Bots that start as a state machine, and evolve from there."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from neatrumble_server.bots.archive import Champion
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.factory import found_bot, in_line
from neatrumble_server.bots.growth import hand_over
from neatrumble_server.bots.match import trial
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.knowledge.compiler import Plasticity, compile_machine, perturbed
from neatrumble_server.knowledge.files import examples, load_machine, summary
from neatrumble_server.knowledge.machine import Machine
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import RICH_SENSORS, Layout, Module, State
from neatrumble_shared.sensors import SENSORS

# Thresholds drift. The logic keeps its meaning, so that a state's name stays true.
_PLASTICITY = Plasticity(thresholds=0.15, logic=0.02)
# Aim is delicate: the thesis's 0.1 on every weight is the most that any founder gets.
_SPREADS = (0.01, 0.1)


def is_machine_file(source: str) -> bool:
    """Whether a `--from` argument means a machine rather than a save."""
    return source.strip().lower().endswith(".toml")


def arena_examples() -> dict[str, str]:
    """A line about each shipped machine that can fly, by name."""
    texts = examples().items()
    return {name: summary(text) for name, text in texts if not grounded(parse_machine(text))}


def grounded(machine: Machine) -> str | None:
    """Why a machine cannot fly a ship, if it cannot."""
    for name in machine.variables:
        if name not in SENSORS:
            return f"its input {name} is no sensor; read sensors, such as ship1.distance, instead"
    if all(state == State(state.name) for state in machine.states):
        return f"no state sets a stick; add [sticks] and {machine.start} = {{ move = [1, 0] }}"
    return None


def machine_brain(machine: Machine) -> Brain:
    """The exact machine. It also has the default senses and analogue sticks, as yet unused."""
    if reason := grounded(machine):
        raise UserError(f"this machine cannot fly a ship: {reason}")
    module = Module(
        "pilot",
        ("move", "shoot", "mine"),
        tuple(dict.fromkeys((*RICH_SENSORS, *machine.variables))),
        "states",
        machine.frame,
        machine.radius,
        machine.states,
    )
    actions = output_nodes(module)[len(machine.states) :]
    genome = compile_machine(machine, module.sensors, actions, _PLASTICITY, _linked)
    return Brain(Layout((module,)), (genome,))


def _linked(source: str, action: str) -> bool:
    """A blank bot's first links. With links from the states too, a bot learned half as well."""
    return not source.startswith("state.") and in_line(source, action)


def machine_bot(
    name: str, machine: Machine, recipe: Recipe, rewards: Mapping[str, float], seed: int
) -> Bot:
    """The machine replaces the recipe's layout, and is the bot's skills.

    Under a recipe without them, the machine and perturbed copies of it are the first generation.
    """
    brain = machine_brain(machine)
    (exact,) = brain.genomes
    rng = np.random.default_rng([seed, 1])
    spreads = np.geomspace(*_SPREADS, recipe.breeding.size - 1).tolist()
    founders = [exact, *(perturbed(exact, spread, rng) for spread in spreads)]
    bot = found_bot(name, replace(recipe, layout=brain.layout), rewards, seed, [founders])
    bot.crown(Champion(brain.genomes, trial(brain, recipe, seed), bot.rewards))
    if recipe.refinement.share > 0:
        hand_over(bot)
    return bot


def bot_from_file(
    name: str, source: str | Path, recipe: Recipe, rewards: Mapping[str, float], seed: int
) -> Bot:
    """`source` is a path on this computer, or an example's name. Never take it from a client."""
    return machine_bot(name, load_machine(source), recipe, rewards, seed)
