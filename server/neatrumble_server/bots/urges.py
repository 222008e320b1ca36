"""Tactics inside the kernel: what they sense, and how their urges change a ship's controls."""

import math

import numpy as np

from neatrumble_server.arena.state import Ship
from neatrumble_server.bots.tactics import (
    DIAL_LINKS,
    SENSE_LIMIT,
    SENSES,
    URGE_NAMES,
    URGES,
)
from neatrumble_server.compiled import Floats, inner
from neatrumble_server.neat.genome import Genome
from neatrumble_server.neat.network import Program, activate

BUTTON_THRESHOLD = 0.5
# Which way an urge fires a gun whose stick is at rest.
AT_REST = 1e-3
LEAD, FIRE, MINE = map(URGE_NAMES.index, ("lead", "fire", "mine"))
# A bot that is asked for an amount of fire gives up its longest shots first.
FIRE_ASKED, NEAR = "dial_fire.asked", [sense.sensor for sense in SENSES].index("ship1.near")
_PULLS = [(urge, *pull) for urge, each in enumerate(URGES) for pull in each.pulls]
# The senses come first. A direction's y follows its x.
TACTICS_SENSORS = tuple(
    dict.fromkeys(
        [
            *(sense.sensor for sense in SENSES),
            *(f"{direction}{axis}" for _, direction, _ in _PULLS for axis in "xy"),
            *(sensor for sensor, _, _ in DIAL_LINKS),
            FIRE_ASKED,
        ]
    )
)

_SCALES = np.array([(sense.usual, sense.spread) for sense in SENSES])
_PULL_PLACES = np.array([(urge, TACTICS_SENSORS.index(f"{way}x")) for urge, way, _ in _PULLS])
_PULL_GAINS = np.array([gain for _, _, gain in _PULLS], complex)
_DIAL_PLACES = np.array(
    [(URGE_NAMES.index(u), TACTICS_SENSORS.index(sensor)) for sensor, u, _ in DIAL_LINKS]
)
_DIAL_WEIGHTS = np.array([weight for _, _, weight in DIAL_LINKS])
_HEADING, _FIRST_URGE = TACTICS_SENSORS.index("self.hx"), 1 + len(SENSES)
_FIRE_ASKED = TACTICS_SENSORS.index(FIRE_ASKED)


def sensors_used(genome: Genome, dials: list[str]) -> tuple[str, ...]:
    """Only these need be read for a genome, and for the dials that are pushing."""
    links = genome.links[genome.links["enabled"]]
    sources, targets = set(links["source"].tolist()), set(links["target"].tolist())
    slots = tuple(f"dial_{name}." for name in dials)
    pushes = [(sensor, urge) for sensor, urge, _ in DIAL_LINKS if sensor.startswith(slots)]
    pushed = {urge for _, urge in pushes}
    used = [sense.sensor for node, sense in enumerate(SENSES, 1) if node in sources]
    for node, urge in enumerate(URGES, _FIRST_URGE):
        if node in targets or urge.name in pushed:
            used += (f"{direction}{axis}" for direction, _ in urge.pulls for axis in "xy")
    if "fire" in dials:
        used += (FIRE_ASKED, SENSES[NEAR].sensor)
    return tuple(dict.fromkeys([*used, "self.hx", "self.hy", *(sensor for sensor, _ in pushes)]))


@inner
def follow_urges(program: Program, values: Floats, sensed: Floats, ship: Ship) -> None:
    """Change the controls that the skills have set. `sensed` is in the frame of the sticks."""
    for sense in range(len(_SCALES)):
        unusual = (sensed[sense] - _SCALES[sense, 0]) / _SCALES[sense, 1]
        values[1 + sense] = min(max(unusual, -SENSE_LIMIT), SENSE_LIMIT)
    activate(program, values)
    urges = values[_FIRST_URGE:]
    for dial in range(len(_DIAL_WEIGHTS)):
        urges[_DIAL_PLACES[dial, 0]] += sensed[_DIAL_PLACES[dial, 1]] * _DIAL_WEIGHTS[dial]
    urges[FIRE] += sensed[_FIRE_ASKED] * values[1 + NEAR]
    move, aim = complex(ship.move_x, ship.move_y), complex(ship.fire_x, ship.fire_y)
    trigger = min(max(_length(aim) + urges[FIRE], 0.0), 1.0)
    for index in range(len(_PULL_GAINS)):
        urge, place = _PULL_PLACES[index, 0], _PULL_PLACES[index, 1]
        pull = urges[urge] * _PULL_GAINS[index] * complex(sensed[place], sensed[place + 1])
        if urge == LEAD:
            aim += pull
        else:
            move += pull
    aim += AT_REST * complex(sensed[_HEADING], sensed[_HEADING + 1])
    move, aim = move * (1 / max(_length(move), 1.0)), aim * (trigger / max(_length(aim), 1e-30))
    ship.move_x, ship.move_y, ship.fire_x, ship.fire_y = move.real, move.imag, aim.real, aim.imag
    ship.mine = ship.mine + urges[MINE] > BUTTON_THRESHOLD


@inner
def _length(vector: complex) -> float:
    return math.sqrt(vector.real**2 + vector.imag**2)
