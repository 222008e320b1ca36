"""Tactics do what their sentences say, and their species go by how they fly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from neatrumble_server.arena.tally import (
    ALIVE,
    APPROACH,
    COLUMNS,
    DAMAGE,
    HILL,
    MINES_LAID,
    SECONDS,
)
from neatrumble_server.bots.description import evolved
from neatrumble_server.bots.fitness import behaviour
from neatrumble_server.bots.match import Match
from neatrumble_server.bots.scored_population import Child
from neatrumble_server.bots.tactics import NO_TACTICS, URGE_NAMES, pruned, scope, sentences
from neatrumble_server.neat.genes import LINEAR, RELU
from neatrumble_server.neat.genome import Genome, NodeSpec, build_genome
from neatrumble_server.neat.mutation import BIAS_LINK, NO_LINK
from neatrumble_server.neat.network import Network
from neatrumble_server.neat.sums import genes_of, weighted_sum
from neatrumble_server.training.rollouts import Rollout, fly
from neatrumble_shared.scenarios import Scenario
from tests.support.bots import skilled_bot, starter, tactics
from tests.support.brains import tangled_tactics
from tests.support.habits import actions_in_sight


def rates(*links):
    brain, teams = starter().brain((tactics(*links),)), ({"team": 1, "owner": 0}, {"team": 2})
    hill = Scenario(goal="hill").endless()
    flown = Rollout([brain, "hunter"] * 5, 90, 1, None, True, "plenty", hill, teams)
    return behaviour(fly(flown).tallies[::2].sum(0))


@pytest.mark.parametrize(
    "urge",
    [
        "approach",
        "speed",
        "powerup",
        "asteroid",
        "together",
        "guard",
        "hill",
        "beacon",
        "fire",
        "mine",
    ],
)
def test_an_urge_moves_the_behaviour_of_its_name(urge):
    less, more = (rates(("bias", urge, weight))[urge] for weight in (-2.5, 2.5))
    assert more > 1.3 * less


def test_circling_goes_the_way_that_its_sentence_says():
    genome = tactics(("bias", "circle", -3.0))
    assert sentences(genome) == ["circle clockwise"]
    assert actions_in_sight(starter().brain((genome,))).move.imag.mean() < -0.4


def test_tactics_that_ask_for_nothing_change_no_control():
    controls = []
    for genome in (NO_TACTICS, tactics(("bias", "circle", 0.0))):
        match = Match(10, 1, watched=False)
        for _ in range(10):
            match.add_pilot(starter().brain((genome,)))
        match.step(9)
        controls.append([match.arena.ships[name] for name in ("move_x", "move_y", "fire_x")])
    assert np.array(controls[0]) == approx(np.array(controls[1]), abs=0.02)


def test_genes_read_as_sentences_with_the_strongest_first():
    links = [("bias", "powerup", 0.7), ("self.shield", "low", -2.0), ("low", "approach", -1.0)]
    outputs = [NodeSpec(name, LINEAR) for name in URGE_NAMES]
    genome = build_genome(NO_TACTICS.inputs, outputs, links, [NodeSpec("low", RELU, 0.5)])
    assert sentences(genome) == ["when the shield is low, back off", "go for power-ups"]


@given(st.integers(0, 10**6))
def test_a_sum_is_a_sound_genome_that_acts_as_its_parts_do_together(seed):
    tangled, plain = tangled_tactics(seed), tactics(("bias", "mine", 1.0))
    total = Genome.from_bytes(weighted_sum([tangled, plain], [0.5, -2]).to_bytes())
    sensed = np.random.default_rng(seed).normal(0, 0.5, len(plain.inputs))
    parts = [Network(genome)(sensed) for genome in (tangled, plain)]
    assert Network(total)(sensed) == approx(0.5 * parts[0] - 2 * parts[1], abs=1e-4)
    assert all(sentence.split()[1] != "," for sentence in sentences(total))


def test_pruning_drops_weak_genes_but_not_those_that_were_taught():
    taught = tactics(("bias", "circle", 0.3))
    genome = tactics(("bias", "circle", 0.1), ("bias", "mine", 0.2), ("bias", "fire", -1.0))
    assert sentences(pruned(genome, taught)) == ["hold fire", "circle anticlockwise"]


def flight(mines=0.0, damage=0.0):
    tally = np.zeros(len(COLUMNS))
    tally[[SECONDS, ALIVE, APPROACH, MINES_LAID, DAMAGE]] = 120, 120, 20, 60 * mines, damage
    return tally


def test_a_member_that_flies_unlike_the_rest_founds_a_species_which_is_protected():
    bot, rng = skilled_bot(), np.random.default_rng(0)
    bot.refound((NO_TACTICS,), flight(damage=50))
    [scored] = bot.populations
    scored.put(0, Child(tactics(("bias", "mine", 1.0)), 0), flight(mines=0.8))
    for child in scored.breed(rng, 200):
        scored.admit(child._replace(species=0), flight(rng.uniform(0, 0.1), 50))
    found = evolved(bot).species
    assert [(species.name, species.size) for species in found][1:] == [("mine-layer", 1)]
    assert found[1].behaviour["mine"] == approx(0.8)


def test_species_that_come_to_fly_alike_merge():
    bot = skilled_bot()
    bot.refound((NO_TACTICS,), flight())
    [scored] = bot.populations
    scored.put(0, Child(NO_TACTICS, 0), flight(mines=0.5))
    assert len(scored.by_species()) == 2
    for _ in range(3):
        scored.credit(scored.population.ids[0], flight(), live=True)
    assert len(scored.by_species()) == 1


def test_the_live_game_flies_each_species_but_not_one_that_is_far_worse():
    bot = skilled_bot(birth_seconds=3600, episode_seconds=1, memory_seconds=1e6)
    bot.refound((NO_TACTICS,), flight(damage=600))
    [scored] = bot.populations
    for slot, (mines, damage) in enumerate([(0.5, 580), (1.0, 0)]):
        scored.put(slot, Child(NO_TACTICS, 0), 100 * flight(mines, damage))
    scored.practice[2:] *= 1000
    match = Match(4, 1, watched=False)
    runner, flown = match.runners[match.add_bot(bot)], []
    for _ in range(40):
        match.step(60)
        flown.append(min(scored.slot_of(runner.members[0]), 2))
    assert set(flown) == {0, 2}


def test_mutation_leaves_alone_the_urges_that_mean_nothing_here():
    bot, hill = skilled_bot(), NO_TACTICS.nodes["id"][-len(URGE_NAMES) + URGE_NAMES.index("hill")]

    def tries_the_hill():
        children = bot.populations[0].breed(bot.rng, 100)
        return any(target == hill for child in children for _, target in genes_of(child.genome))

    assert not tries_the_hill()
    bot.populations[0].practice[:, HILL] = 1
    assert tries_the_hill()


def test_an_urge_can_evolve_while_any_member_meets_its_object():
    records, hill = np.array([flight()] * 40), URGE_NAMES.index("hill")
    assert scope(records, ())[hill] == NO_LINK
    records[7, HILL] = 3  # the others have survived by keeping off it
    assert scope(records, ())[hill] == BIAS_LINK and scope(records, {hill})[hill] == NO_LINK
