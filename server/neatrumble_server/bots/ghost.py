"""Ghosts: small pilots fitted to what a person sensed and did, for bots to spar against."""

import numpy as np

from neatrumble_server.arena.senses import focus, new_eyes, read_sensors
from neatrumble_server.arena.state import Arena
from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.compiled import Floats
from neatrumble_server.neat.genes import RELU
from neatrumble_server.neat.genome import BIAS, NodeSpec, build_genome
from neatrumble_shared.layouts import Layout, Module
from neatrumble_shared.rules import FIRE_THRESHOLD, TICK_RATE, TICKS_PER_DECISION

# Own velocity and heading are left out: they follow from the last controls, so a fit would lean
# on them and learn only to carry on as it was going.
_SENSORS = (
    *("ship1.seen", "ship1.near", "ship1.vx", "ship1.vy", "asteroid1.px", "asteroid1.py"),
    *("wall1.px", "wall1.py", "centre.x", "centre.y", "shot1.px", "shot1.py", "self.shield"),
)
_MODULE = Module("ghost", ("move", "shoot", "mine"), _SENSORS)
# Habits change with range, so the fit may bend at these values of `ship1.near`.
_BENDS = (0.1, 0.2, 0.35, 0.5, 0.7)
_RIDGE = 1e-3
_DECISIONS_A_SECOND = TICK_RATE // TICKS_PER_DECISION
_REMEMBERED = 120 * _DECISIONS_A_SECOND
_ENOUGH_IN_SIGHT = 5 * _DECISIONS_A_SECOND


class Recording:
    """The last two minutes of one ship's senses and controls."""

    def __init__(self) -> None:
        self._eyes = new_eyes(1)
        focus(self._eyes, 0, _SENSORS, _MODULE.frame, _MODULE.radius)
        self._rows = np.zeros((_REMEMBERED, len(_SENSORS) + 7))
        self._count = 0

    def sample(self, arena: Arena, seat: int) -> None:
        ship = arena.ships[seat]
        if ship.alive:
            row, view = self._rows[self._count % _REMEMBERED], self._eyes.views[0]
            read_sensors(arena, seat, self._eyes, 0, row)
            sticks = (ship.move_x, ship.move_y, ship.fire_x, ship.fire_y)
            row[len(_SENSORS) :] = (view.ahead_x, view.ahead_y, *sticks, ship.mine)
            self._count += 1

    def samples(self) -> Floats:
        return self._rows[: self._count].copy()


def fit_ghost(samples: Floats) -> Brain | None:
    """Fit a pilot by ridge regression. Return None if its ship has hardly met an enemy."""
    senses, done = samples[:, : len(_SENSORS)], samples[:, len(_SENSORS) :]
    if senses[:, 0].sum() < _ENOUGH_IN_SIGHT:
        return None
    ahead, move, fire = (done[:, k] + 1j * done[:, k + 1] for k in (0, 2, 4))
    move, fire = move / ahead, fire / ahead
    firing, mining = abs(fire) > FIRE_THRESHOLD, done[:, 6] > 0
    aim = firing * np.exp(1j * np.angle(fire))
    bends = np.maximum(senses[:, 1:2] - np.array(_BENDS), 0)
    features = np.column_stack([np.ones(len(senses)), senses, bends])
    targets = np.column_stack([move.real, move.imag, aim.real, aim.imag, mining])
    gram = features.T @ features + _RIDGE * len(features) * np.eye(features.shape[1])
    fitted = np.linalg.solve(gram, features.T @ targets)
    # A regression averages, which would make a timid ghost: restore the person's vigour.
    guess = features @ fitted
    fitted[:, 0:2] *= min(abs(move).mean() / max(np.hypot(*guess[:, 0:2].T).mean(), 1e-6), 3.0)
    fitted[:, 2:4] *= FIRE_THRESHOLD / _cut(np.hypot(*guess[:, 2:4].T), firing.mean())
    fitted[:, 4] *= 0.5 / _cut(guess[:, 4], mining.mean())
    hidden = [NodeSpec(f"near>{bend}", RELU, depth=0.5) for bend in _BENDS]
    links = [(BIAS, node.name, -bend) for node, bend in zip(hidden, _BENDS, strict=True)]
    links += [("ship1.near", node.name, 1.0) for node in hidden]
    for source, row in zip((BIAS, *_SENSORS, *(n.name for n in hidden)), fitted, strict=True):
        links += [(source, *pair) for pair in zip(_MODULE.outputs, row.tolist(), strict=True)]
    genome = build_genome(_SENSORS, output_nodes(_MODULE), links, hidden)
    return Brain(Layout((_MODULE,)), (genome,))


def _cut(guesses: Floats, share: float) -> float:
    """The level that this share of the guesses exceed, kept where a trigger can sensibly be."""
    return float(np.clip(np.quantile(guesses, 1 - share), 0.05, 0.5))
