"""Tactics: a small genome that turns a few senses into urges, which are added to the controls.

The lists are short, and every gene has a meaning, so that evolution is quick and can be read.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neatrumble_server.arena.tally import APPROACH, BEACONED, GUARD, HILL, TOGETHER
from neatrumble_server.compiled import Floats, Ints
from neatrumble_server.neat.genes import LINEAR, named_id
from neatrumble_server.neat.genome import Genome, NodeSpec, build_genome
from neatrumble_server.neat.mutation import ANY_LINK, BIAS_LINK, NO_LINK
from neatrumble_server.neat.sums import weighted_sum
from neatrumble_shared.advice import CONDITIONS
from neatrumble_shared.layouts import Control


class Sense(NamedTuple):
    """A genome reads how far a sensor is from its usual value, in units of its usual spread."""

    sensor: str
    usual: float
    spread: float
    high: str
    low: str


SENSES = (
    Sense("ship1.near", 0.2, 0.2, "the enemy is near", "the enemy is far"),
    Sense("self.shield", 0.7, 0.5, "the shield is full", "the shield is low"),
    Sense("ship1.shield", 0.5, 0.7, "the enemy is strong", "the enemy is weak"),
    Sense("ship2.near", 0.03, 0.2, "it is outnumbered", "it has one enemy at most"),
    Sense("threat1.level", 0.3, 0.6, "it is under fire", "it is not under fire"),
)
SENSE_LIMIT = 4.0


class Urge(NamedTuple):
    name: str
    more: str
    less: str
    # The directions that it adds to a stick: a pair of sensors less its x or y, and a gain.
    # An imaginary gain turns the direction to the right.
    pulls: tuple[tuple[str, complex], ...] = ()
    control: Control = "move"


URGES = (
    Urge("approach", "close in", "back off", (("enemy.d", 1),)),
    Urge("circle", "circle anticlockwise", "circle clockwise", (("ship1.d", 1j),)),
    Urge("second", "go for a second enemy", "avoid a second enemy", (("ship2.d", 1),)),
    Urge("follow", "fly the enemy's way", "fly against the enemy's way", (("ship1.v", 1.5),)),
    Urge("speed", "speed up", "slow down", (("self.v", 2), ("self.h", 0.02))),
    Urge("powerup", "go for power-ups", "avoid power-ups", (("powerup.d", 2),)),
    Urge("asteroid", "ram asteroids", "avoid asteroids", (("asteroid1.p", 4),)),
    Urge("wall", "hug walls", "keep off walls", (("wall1.p", 3), ("wall2.p", 3))),
    Urge("together", "keep with team-mates", "spread out", (("ally1.d", 1),)),
    Urge("guard", "keep with its owner", "leave its owner", (("owner.d", 1),)),
    Urge("hill", "go for the hill", "keep off the hill", (("hill.way_", 1.5),)),
    Urge("beacon", "go to the beacon", "avoid the beacon", (("beacon.d", 1),)),
    Urge("lead", "aim further ahead", "aim further behind", (("ship1.v", 0.15),), "shoot"),
    Urge("fire", "fire more", "hold fire", control="shoot"),
    Urge("mine", "lay mines", "lay no mines", control="mine"),
)
URGE_NAMES = tuple(urge.name for urge in URGES)
# Evolution gives conditions to these alone. With more to try, it finds less.
_CONDITIONAL = ("approach", "fire", "mine")
# These urges mean nothing while a column of the tallies stays 0, as when there is no hill, or
# on a course no enemy.
_NEEDS = {"together": TOGETHER, "guard": GUARD, "hill": HILL, "beacon": BEACONED}
_NEEDS |= dict.fromkeys(
    ("approach", "circle", "second", "follow", "powerup", "lead", "fire", "mine"), APPROACH
)
# A dial is a link from its controller's push to an urge: the sensor, the urge and the weight.
DIAL_LINKS = (
    ("dial_speed.push", "speed", 8.0),
    ("dial_approach.push", "approach", 10.0),
    ("dial_approach.push", "speed", -4.0),  # or it would overshoot, and fly into fire
    ("dial_approach.gap", "fire", -0.75),  # or nobody would live to arrive
    ("dial_fire.push", "fire", 6.0),
    ("dial_mine.push", "mine", 6.0),
    ("dial_beacon.push", "beacon", 16.0),
)
# The skills' stick counts up to this length, so that an urge can always outweigh it.
MOVE_LIMIT = 3.0
_WEAKEST_GENE = 0.45
MAX_TACTICS_LINKS = 256  # a sum of many such genomes still fits in one
# By id: the nodes that detect the conditions of advice.
GATES = {named_id(f"hidden:{condition}"): condition for condition in CONDITIONS}

NO_TACTICS = build_genome(
    [sense.sensor for sense in SENSES], [NodeSpec(name, LINEAR) for name in URGE_NAMES], ()
)


@lru_cache(maxsize=256)
def pruned(genome: Genome, taught: Genome) -> Genome:
    """Without the weak genes that evolution has added, most of which are only luck."""
    evolved = weighted_sum([genome, taught], [1, -1], least=_WEAKEST_GENE)
    return weighted_sum([evolved, taught], [1, 1])


def scope(records: Floats, pinned: Collection[int]) -> Ints:
    """By urge: the links that mutation may change, in a population with these tallies."""
    met = records.max(0) > 0  # by any member: if it is punished, few that meet it survive
    links = [ANY_LINK if name in _CONDITIONAL else BIAS_LINK for name in URGE_NAMES]
    links = [NO_LINK if urge in pinned else link for urge, link in enumerate(links)]
    return np.where(
        [name not in _NEEDS or met[_NEEDS[name]] for name in URGE_NAMES], links, NO_LINK
    )


def sentences(genome: Genome) -> list[str]:
    """The links into the urges, the strongest first."""
    said = []
    for link in genome.links[genome.links["enabled"]]:
        if link.target >= genome.first_hidden:
            continue
        urge, source, weight = URGES[link.target - genome.first_output], link.source, link.weight
        text = urge.more if weight > 0 else urge.less
        if source:
            conditions, gain = _conditions(genome, source, 1.0)
            text, weight = f"when {' and '.join(conditions)}, {text}", weight * gain
        if weight:
            said.append((-abs(weight), text))
    return list(dict.fromkeys(text for _, text in sorted(said)))


def _conditions(genome: Genome, node: int, sign: float) -> tuple[list[str], float]:
    """What makes a node high, or with a negative sign low, and how strongly it then answers."""
    if node < genome.first_output:
        return [SENSES[node - 1].high if sign > 0 else SENSES[node - 1].low], 1.0
    if condition := GATES.get(int(genome.nodes["id"][node])):
        return [condition], 1.0
    links = genome.links[genome.links["enabled"] & ~genome.recurrent]
    links = links[(links["target"] == node) & (links["source"] > 0)]
    most, conditions = abs(links["weight"]).max(initial=0.0), []
    for link in sorted(links, key=lambda link: -abs(link.weight))[:2]:
        if abs(link.weight) >= most / 2:
            conditions += _conditions(genome, link.source, sign * link.weight)[0]
    return list(dict.fromkeys(conditions)), float(most)
