"""Ghosts: small pilots fitted to what a person sensed and did, for bots to spar against."""

import numpy as np

from neatrumble_server.arena.senses import bind_sensors, new_sensor_buffers, read_sensors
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
_SOURCES = (BIAS, *_SENSORS)
# The weights into fixed hidden nodes, where the fit may bend: habits change with range, and with
# nobody in sight people roam in their own way.
_ROAMING = ("asteroid1.px", "asteroid1.py", "wall1.px", "wall1.py", "centre.x", "centre.y")
_BENDS = (
    *({"ship1.near": 1.0, BIAS: -near} for near in (0.1, 0.2, 0.35, 0.5, 0.7)),
    *({sensor: sign, "ship1.seen": -4.0} for sensor in _ROAMING for sign in (-4.0, 4.0)),
)
_RIDGE = 1e-3
_DECISIONS_A_SECOND = TICK_RATE // TICKS_PER_DECISION
_REMEMBERED = 120 * _DECISIONS_A_SECOND
_ENOUGH_IN_SIGHT = 5 * _DECISIONS_A_SECOND


class Recording:
    """The last two minutes of one ship's senses and controls."""

    def __init__(self) -> None:
        self._sensing = new_sensor_buffers(1)
        bind_sensors(self._sensing, 0, _SENSORS, _MODULE.frame, _MODULE.radius)
        self._rows = np.zeros((_REMEMBERED, len(_SENSORS) + 7))
        self._count = 0
        self._sensed: Floats | None = None

    def sample(self, arena: Arena, seat: int) -> None:
        """Pair the controls with the senses of the sample before, which they answer."""
        ship, view = arena.ships[seat], self._sensing.views[0]
        if not ship.alive:
            self._sensed = None
            return
        if self._sensed is not None:
            self._sensed[-5:] = (ship.move_x, ship.move_y, ship.fire_x, ship.fire_y, ship.mine)
            self._rows[self._count % _REMEMBERED] = self._sensed
            self._count += 1
        self._sensed = np.zeros(self._rows.shape[1])
        read_sensors(arena, seat, self._sensing, 0, self._sensed)
        self._sensed[-7:-5] = (view.ahead_x, view.ahead_y)

    def samples(self) -> Floats:
        """A row holds the senses, the frame's x axis, the two sticks and the mine button."""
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
    sources = np.column_stack([np.ones(len(senses)), senses])
    bends = np.array([[bend.get(source, 0.0) for bend in _BENDS] for source in _SOURCES])
    features = np.column_stack([sources, np.maximum(sources @ bends, 0)])
    targets = np.column_stack([move.real, move.imag, aim.real, aim.imag, mining])
    gram = features.T @ features + _RIDGE * len(features) * np.eye(features.shape[1])
    fitted = np.linalg.solve(gram, features.T @ targets)
    # A regression averages, which would make a timid ghost: restore the person's vigour.
    guess = features @ fitted
    fitted[:, 0:2] *= min(abs(move).mean() / max(np.hypot(*guess[:, 0:2].T).mean(), 1e-6), 3.0)
    fitted[:, 2:4] *= FIRE_THRESHOLD / _cut(np.hypot(*guess[:, 2:4].T), firing.mean())
    fitted[:, 4] *= 0.5 / _cut(guess[:, 4], mining.mean())
    return _as_brain(fitted)


def _as_brain(fitted: Floats) -> Brain:
    hidden = [NodeSpec(f"bend{index}", RELU, depth=0.5) for index in range(len(_BENDS))]
    links = [
        (source, node.name, weight)
        for node, bend in zip(hidden, _BENDS, strict=True)
        for source, weight in bend.items()
    ]
    for source, row in zip((*_SOURCES, *(node.name for node in hidden)), fitted, strict=True):
        links += [(source, *pair) for pair in zip(_MODULE.outputs, row.tolist(), strict=True)]
    genome = build_genome(_SENSORS, output_nodes(_MODULE), links, hidden)
    return Brain(Layout((_MODULE,)), (genome,))


def _cut(guesses: Floats, share: float) -> float:
    """The level that this share of the guesses exceed, kept where a trigger can sensibly be."""
    return float(np.clip(np.quantile(guesses, 1 - share), 0.05, 0.5))
