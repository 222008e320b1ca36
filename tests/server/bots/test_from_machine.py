import numpy as np
import pytest

from neatrumble_server.bots.from_machine import (
    arena_examples,
    bot_from_file,
    machine_brain,
)
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.recipes import PRESETS, Recipe
from neatrumble_server.bots.simulation import last_thoughts
from neatrumble_server.knowledge.checking import compare
from neatrumble_server.knowledge.files import load_machine
from neatrumble_server.knowledge.machine import MAX_COMPARISONS, MAX_RULES, MAX_VARIABLES
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.neat.network import Network
from neatrumble_server.training.duels import duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train
from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import MAX_STATES
from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.rules import TICKS_PER_DECISION
from neatrumble_shared.sensors import SENSORS
from tests.support.machines import machine_of


def clamped(stick):
    return stick / max(abs(stick), 1)


def test_only_machines_that_fly_are_offered():
    assert {"chaser", "duellist", "sentry"} <= arena_examples().keys()
    assert "blackjack-simple" not in arena_examples()


def test_the_duellist_is_as_large_as_the_thesis_planned_and_beats_hunter():
    machine = load_machine("duellist")
    assert len(machine.states) >= 5
    assert len(machine.rules) >= 15
    assert duel([machine_brain(machine)], ["hunter"], 15).ratio > 1


@pytest.mark.parametrize("name", ["duellist", "sentry", "hero"])
def test_a_ship_takes_the_transitions_and_holds_the_sticks_of_its_file(name):
    machine = load_machine(name)
    brain = machine_brain(machine)
    match = Match(10, 1, watched=False)
    for pilot in (brain, *["ace", "hunter", "miner"] * 3):  # aces all circle the same way
        match.add_pilot(pilot)
    ship, sensors = match.arena.ships[0], brain.layout.modules[0].sensors
    state, visited = machine.start, set()
    for _ in range(3000):
        flying = bool(ship.alive)
        match.step(1)
        [thought], view = (
            last_thoughts(match.buffers, 0, tactics=False),
            match.buffers.sensing.views[0],
        )
        values = dict(zip(sensors, thought.values[1:], strict=False))
        state = machine.step(state, values) if flying else machine.start
        assert machine.names[thought.state] == state
        if flying:
            held, ahead = machine.states[thought.state], complex(view.ahead_x, view.ahead_y)
            move, fire = complex(*held.move), complex(*held.fire)
            assert complex(ship.move_x, ship.move_y) == pytest.approx(clamped(move) * ahead)
            assert complex(ship.fire_x, ship.fire_y) == pytest.approx(clamped(fire) * ahead)
            assert ship.mine == held.mine
            visited.add(state)
        match.step(TICKS_PER_DECISION - 1)
    assert len(visited) >= 4


@pytest.mark.parametrize("preset", PRESETS)
def test_the_first_champion_is_the_exact_machine_and_without_skills_the_others_differ(preset):
    bot = bot_from_file("d", "duellist", *PRESETS[preset], 0)
    exact = machine_brain(load_machine("duellist"))
    assert bot.champion.layout == exact.layout
    assert bot.champion.genomes[0].digest == exact.genomes[0].digest
    digests = {genome.digest for genome in bot.populations[0].population.genomes}
    assert bool(bot.skills) == (preset == "default")
    assert len(digests) == (1 if bot.skills else bot.recipe.breeding.size)


def test_evolution_takes_up_senses_and_actions_that_the_machine_never_used():
    bot = bot_from_file(
        "c", "chaser", PRESETS["evolution"].recipe, DEFAULT_REWARDS | {"mine": 1.0}, 0
    )

    def reactions():
        (genome,) = bot.champion.genomes
        inputs = np.array([name == "ship1.vy" for name in genome.inputs], float)
        change = Network(genome)(inputs) - Network(genome)(0 * inputs)
        match = Match(4, 0)
        for _ in range(4):
            match.add_pilot(bot.champion)
        match.step(1200)
        return bool(change.any()), bool(match.arena.ships["mine_reload"].any())

    assert reactions() == (False, False)
    list(train(bot, 2, InlineExecutor()))
    assert reactions() == (True, True)


def test_a_machine_bot_breeds_in_a_live_match():
    bot, match = bot_from_file("d", "duellist", Recipe(), DEFAULT_REWARDS, 0), Match(4, 0)
    match.add_bot(bot)
    match.add_pilot("hunter")
    match.step(60 * 120)
    assert bot.births > 0


def test_a_machine_at_every_limit_flies_even_if_its_rules_all_compete():
    names = [f"s{number}" for number in range(MAX_STATES)]
    sensors = list(SENSORS)[-MAX_VARIABLES:]
    tests = [f"{sensors[n % len(sensors)]} > {n / 1000}" for n in range(MAX_COMPARISONS)]
    rules = [
        (names[n % len(names)], names[n % 31], " and ".join(tests[n::MAX_RULES]))
        for n in range(MAX_RULES)
    ]
    head = f"states = {names}\nsticks.s0.move = [1, 0]\n"
    for each in (rules, [("*", *rule[1:]) for rule in rules]):
        machine = machine_of(*each, head=head)
        assert compare(machine, machine_brain(machine).genomes[0], 100, 0).disagreements == 0


def test_machines_that_cannot_fly_are_refused_with_the_reason():
    with pytest.raises(UserError, match="hand is no sensor"):
        bot_from_file("b", "blackjack-simple", Recipe(), DEFAULT_REWARDS, 0)
    with pytest.raises(UserError, match="no state sets a stick"):
        machine_brain(parse_machine('states = ["idle"]'))
