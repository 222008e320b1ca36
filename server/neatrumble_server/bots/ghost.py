"""Ghosts: networks fitted to a person's flying. Bots spar with them, and are taught by them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from neatrumble_server.bots.brain import Brain, output_nodes
from neatrumble_server.bots.recipes import Refinement
from neatrumble_server.bots.recording import (
    MODULE,
    SAMPLE,
    SLOWEST_REACTION,
    Samples,
    answered,
    encounters,
)
from neatrumble_server.compiled import Bools, Floats
from neatrumble_server.neat.genome import BIAS, Genome, build_genome
from neatrumble_server.neat.layers import Singles
from neatrumble_server.neat.regression import fitted, outputs_of
from neatrumble_server.neat.widening import widened
from neatrumble_shared.layouts import Layout
from neatrumble_shared.rules import DECISION_SECONDS, FIRE_THRESHOLD
from neatrumble_shared.wire.limits import LEAST_SECONDS_IN_SIGHT

Sticks = NDArray[np.complexfloating]

# Own velocity and heading follow from the last controls, so a fit would lean on them and learn
# only to carry on as it was going. Nobody hears the rhythm.
_IGNORED = ("self.vx", "self.vy", "self.hx", "self.hy", "self.rhythm")
_HEEDED = np.array([name not in _IGNORED for name in MODULE.sensors])
_DECAY = 0.01
# Two minutes are too few to weigh every sense, so the fit is freest with those that people fly by.
_SALIENT = (BIAS, "ship1.", "enemy.", "centre.", "wall1.", "asteroid1.", "self.shield")
_LEEWAY = np.array([50 if name.startswith(_SALIENT) else 1 for name in (BIAS, *MODULE.inputs)], "f")
_HELD_OUT = 8  # one second in so many is not fitted, and measures the likeness
_MOST_VIGOUR = 3.0
_SECOND = round(1 / DECISION_SECONDS)
_SAME_COURSE, _SAME_AIM, _AT_REST = np.radians(45), np.radians(15), 0.3


class Actions(NamedTuple):
    """Controls in the frame of the senses, a row for each moment."""

    move: Sticks
    fire: Sticks
    mine: Bools

    @classmethod
    def of(cls, x: Singles) -> "Actions":
        """From a network's outputs."""
        return cls(x[:, 0] + 1j * x[:, 1], x[:, 2] + 1j * x[:, 3], x[:, 4] > 0.5)

    @property
    def firing(self) -> Bools:
        return abs(self.fire) > FIRE_THRESHOLD


class Ghost(NamedTuple):
    brain: Brain
    likeness: float  # to a part of the recording that it was not shown
    reaction: float  # seconds by which the person's moves followed what they saw


def fit_ghost(packed: bytes) -> Ghost | None:
    """Fit what `Recording.packed` gave. Return None if the ship has hardly met an enemy."""
    samples = np.frombuffer(packed, SAMPLE)
    rows, in_sight = np.flatnonzero(answered(samples)), np.flatnonzero(encounters(samples))
    if len(in_sight) * DECISION_SECONDS < LEAST_SECONDS_IN_SIGHT:
        return None
    move_lag, fire_lag = _reactions(samples, in_sight)
    # Buttons are under the hand that moves.
    move, _, mine = _actions(samples, rows, move_lag)
    shown = Actions(move, _actions(samples, rows, fire_lag).fire, mine)
    inputs, rng = _inputs(samples[rows]), np.random.default_rng(0)
    held_out = np.arange(len(rows)) // _SECOND % _HELD_OUT == 1
    genome = fitted(_blank(), inputs[~held_out], targets_of(shown)[~held_out], _DECAY, rng, _LEEWAY)
    genome = invigorated(genome, outputs_of(genome, inputs), shown)
    brain = Brain(Layout((MODULE,)), (genome,))
    likeness = float(agreement(ghost_actions(brain, samples[rows]), shown)[held_out].mean())
    return Ghost(brain, likeness, (move_lag - 1) * DECISION_SECONDS)


def ghost_actions(ghost: Brain, samples: Samples) -> Actions:
    """What a ghost would do at these moments."""
    return Actions.of(outputs_of(ghost.genomes[0], _inputs(samples)))


def agreement(a: Actions, b: Actions) -> Floats:
    """By moment, whether two pilots do the same: half for moving, half for weapons."""

    def alike(first: Sticks, second: Sticks, least: float, angle: float) -> Bools:
        one, other = abs(first) > least, abs(second) > least
        return np.where(one & other, abs(np.angle(first * second.conj())) < angle, one == other)

    moves = alike(a.move, b.move, _AT_REST, _SAME_COURSE)
    weapons = alike(a.fire, b.fire, FIRE_THRESHOLD, _SAME_AIM) & (a.mine == b.mine)
    return np.asarray(moves / 2 + weapons / 2)


def _inputs(samples: Samples) -> Singles:
    return np.column_stack([np.ones(len(samples)), samples["senses"] * _HEEDED]).astype("f")


def _actions(samples: Samples, rows: NDArray[np.intp], lag: int) -> Actions:
    """What was done so many decisions after each row, in the frame of that row."""
    later, ahead = samples[rows + lag], samples["ahead"][rows]
    move, fire = (
        later[stick] / ahead / np.maximum(abs(later[stick]), 1) for stick in ("move", "fire")
    )
    return Actions(move, fire, later["mine"])


def targets_of(shown: Actions) -> Singles:
    move, aim = shown.move, shown.firing * np.exp(1j * np.angle(shown.fire))
    return np.column_stack([move.real, move.imag, aim.real, aim.imag, shown.mine]).astype("f")


def _reactions(samples: Samples, rows: NDArray[np.intp]) -> tuple[int, int]:
    """For each stick, after how many decisions the senses best foretell it, by a linear fit.

    Paired with the senses that it answered, a late control teaches a prompt one.
    """
    inputs = _inputs(samples[rows]).astype(float)
    gram = inputs.T @ inputs + _DECAY * len(inputs) * np.eye(inputs.shape[1])
    projection = np.linalg.solve(gram, inputs.T)
    errors = []
    for lag in range(1, SLOWEST_REACTION + 1):
        targets = targets_of(_actions(samples, rows, lag))[:, :4]
        errors.append(((inputs @ (projection @ targets) - targets) ** 2).sum(0))
    move, fire = 1 + np.reshape(errors, (-1, 2, 2)).sum(2).argmin(0)
    return int(move), int(fire)


@cache
def _blank() -> Genome:
    bare = build_genome(MODULE.inputs, output_nodes(MODULE), ())
    return widened(bare, Refinement().hidden, 0, _IGNORED)


def invigorated(genome: Genome, guess: Singles, shown: Actions) -> Genome:
    """A regression averages, which would make a timid ghost: restore the person's vigour."""
    moving = abs(shown.move).mean() / max(np.hypot(*guess[:, 0:2].T).mean(), 1e-6)
    firing = FIRE_THRESHOLD / _cut(np.hypot(*guess[:, 2:4].T), shown.firing.mean())
    # However brief a press, the recording shows the whole reload that follows it.
    mining = 0.5 / _cut(sliding_window_view(guess[:, 4], _SECOND).max(1), shown.mine.mean())
    gains = np.ones(len(genome.nodes))
    gains[genome.first_output : genome.first_hidden] = np.repeat(
        [min(moving, _MOST_VIGOUR), firing, mining], [2, 2, 1]
    )
    links = genome.copy_links()
    links["weight"][:] *= gains[links["target"]]
    return Genome(genome.inputs, genome.outputs, genome.nodes, links)


def _cut(guesses: Floats, share: float) -> float:
    """The level that this share of the guesses exceed, kept where a trigger can sensibly be."""
    return float(np.clip(np.quantile(guesses, 1 - share), 0.15, 0.5))
